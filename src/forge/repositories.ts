import { join } from "node:path";
import type { Account } from "../accounts/accounts.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { initBare } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";

export type Repository = {
  id: number;
  ownerId: number;
  owner: string;
  ownerKind: Account["kind"];
  name: string;
  /** `owner/name` */
  fullName: string;
  description: string;
  isPrivate: Bit;
  defaultBranch: string;
  forkOfId: number | null;
  isArchived: Bit;
  createdAt: number;
  pushedAt: number | null;
};

export const SELECT_REPOSITORIES = `
  SELECT repositories.*, accounts.name AS owner, accounts.kind AS ownerKind,
         accounts.name || '/' || repositories.name AS fullName
  FROM repositories JOIN accounts ON accounts.id = repositories.ownerId`;

export function findRepository(db: Db, owner: string, name: string): Repository | undefined {
  return db.get(`${SELECT_REPOSITORIES} WHERE accounts.name = $owner AND repositories.name = $name`, { owner, name });
}

export function repositoryById(db: Db, id: number): Repository | undefined {
  return db.get(`${SELECT_REPOSITORIES} WHERE repositories.id = $id`, { id });
}

export function requireRepository(db: Db, id: number): Repository {
  return repositoryById(db, id) ?? refuse("not_found", "The repository no longer exists.");
}

/** Most recently pushed first. */
export function allRepositories(db: Db): Repository[] {
  return db.all(
    `${SELECT_REPOSITORIES} ORDER BY coalesce(pushedAt, repositories.createdAt) DESC, repositories.id DESC`,
  );
}

/** Named by id, so that a rename moves nothing and no name ever reaches the file system. */
export function gitDirectory(app: App, { id }: Pick<Repository, "id">): string {
  return join(app.folder, "repositories", `${id}.git`);
}

export function checkRepositoryName(name: string): void {
  if (/^[\w.-]{1,100}$/.test(name) && !/^\.+$|\.git$/i.test(name)) return;
  refuse("invalid", `${quote(name)} is not a valid repository name. Use up to 100 letters, digits, ".", "-" and "_".`);
}

export type NewRepository = { name: string; isPrivate: boolean; description?: string };

export async function createRepository(app: App, owner: Account, details: NewRepository): Promise<Repository> {
  const { name, isPrivate, description = "" } = details;
  checkRepositoryName(name);
  if (findRepository(app.db, owner.name, name)) refuse("conflict", `${owner.name}/${name} already exists.`);
  const id = app.db.insert("repositories", { ownerId: owner.id, name, isPrivate, description, createdAt: app.now() });
  try {
    await initBare(gitDirectory(app, { id }));
  } catch (error) {
    app.db.run("DELETE FROM repositories WHERE id = $id", { id });
    throw error;
  }
  return requireRepository(app.db, id);
}

export function updateRepository(db: Db, { id }: Repository, changes: Omit<NewRepository, "name">): Repository {
  db.update("repositories", { id }, changes);
  return requireRepository(db, id);
}
