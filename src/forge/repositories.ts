import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Account } from "../accounts/accounts.ts";
import { accountIdNamed } from "../accounts/names.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { initBare } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { scratchFolder } from "../store/blobs.ts";
import type { Preparation } from "../store/changes.ts";
import type { Bit, Db } from "../store/database.ts";
import { loadMany } from "../store/query.ts";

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
  /** For a fork of a private repository that has been deleted, who owned that. */
  deletedParentOwnerId: number | null;
  isArchived: Bit;
  isMirror: Bit;
  /** Those that it allows, with commas between them. */
  mergeMethods: string;
  deletesMergedBranches: Bit;
  /** Pull requests are among them, as on GitHub. */
  openIssues: number;
  forks: number;
  createdAt: number;
  pushedAt: number | null;
};

export const SELECT_REPOSITORIES = `
  SELECT repositories.*, accounts.name AS owner, accounts.kind AS ownerKind,
         accounts.name || '/' || repositories.name AS fullName,
         EXISTS (SELECT 1 FROM mirrors WHERE mirrors.repositoryId = repositories.id) AS isMirror,
         (SELECT count(*) FROM repositories AS fork WHERE fork.forkOfId = repositories.id AND fork.deletedAt IS NULL) AS forks
  FROM repositories JOIN accounts ON accounts.id = repositories.ownerId AND repositories.deletedAt IS NULL`;

const OWNER_ID = accountIdNamed("$owner");

/** By its address, or else by one that it used to have. */
export function findRepository(db: Db, owner: string, name: string): Repository | undefined {
  const former = `SELECT repositoryId FROM former_names WHERE ownerId = ${OWNER_ID} AND name = $name`;
  return (
    currentlyNamed(db, owner, name) ??
    db.get(`${SELECT_REPOSITORIES} WHERE repositories.id = (${former})`, { owner, name })
  );
}

function currentlyNamed(db: Db, owner: string, name: string): Repository | undefined {
  return db.get(`${SELECT_REPOSITORIES} WHERE ownerId = ${OWNER_ID} AND repositories.name = $name`, { owner, name });
}

/** For an address that a repository has taken. It does not go back to the earlier one if this one is deleted. */
export function forgetFormerName(db: Db, ownerId: number, name: string): void {
  db.run("DELETE FROM former_names WHERE ownerId = $ownerId AND name = $name", { ownerId, name });
}

export function repositoryById(db: Db, id: number): Repository | undefined {
  return db.get(`${SELECT_REPOSITORIES} WHERE repositories.id = $id`, { id });
}

export function repositoriesById(db: Db, ids: number[]): Map<number, Repository> {
  return loadMany(db, SELECT_REPOSITORIES, "repositories.id", ids);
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

/** `holder` is a repository that may have the name already. */
export function requireFreeName(db: Db, owner: string, name: string, holder?: Repository): void {
  if (!/^[\w.-]{1,100}$/.test(name) || /^\.+$|\.git$/i.test(name)) {
    const advice = 'Use up to 100 letters, digits, ".", "-" and "_", and do not end it in ".git".';
    refuse("invalid", `${quote(name)} is not a valid repository name. ${advice}`);
  }
  const existing = currentlyNamed(db, owner, name);
  if (existing && existing.id !== holder?.id) refuse("conflict", `${existing.fullName} already exists.`);
}

export type NewRepository = { name: string; isPrivate: boolean; description?: string };

export function insertRepository(app: App, owner: Account, details: NewRepository): number {
  const { name, isPrivate, description = "" } = details;
  requireFreeName(app.db, owner.name, name);
  forgetFormerName(app.db, owner.id, name);
  return app.db.insert("repositories", { ownerId: owner.id, name, isPrivate, description, createdAt: app.now() });
}

/** `directory` is made aside, where it can be filled, so that nobody sees or pushes to half of a repository. */
export type RepositoryDraft = { directory: string; create: (details: NewRepository) => Repository };

export async function draftRepository(
  { app, held }: Preparation,
  owner: Account,
  name: string,
): Promise<RepositoryDraft> {
  requireFreeName(app.db, owner.name, name);
  const directory = join(scratchFolder(app), randomUUID());
  held.defer(() => rm(directory, { recursive: true, force: true }));
  await Promise.all([initBare(directory), mkdir(join(app.folder, "repositories"), { recursive: true })]);
  const create = (details: NewRepository): Repository => {
    const id = insertRepository(app, owner, details);
    app.db.afterCommit(() => renameSync(directory, gitDirectory(app, { id })));
    return requireRepository(app.db, id);
  };
  return { directory, create };
}

export function requireMayBePublic(db: Db, repository: Repository): void {
  const parent = repositoryById(db, repository.forkOfId ?? 0);
  if (parent?.isPrivate) {
    refuse("conflict", `A fork of a private repository stays private. Make ${parent.fullName} public first.`);
  }
  if (repository.deletedParentOwnerId !== null) {
    refuse("conflict", "A fork of a private repository stays private, even once that has been deleted.");
  }
}

export function updateRepository(db: Db, repository: Repository, changes: Omit<NewRepository, "name">): void {
  if (!changes.isPrivate) requireMayBePublic(db, repository);
  db.transaction(() => {
    // What was forked while it was public belongs to those who forked it.
    if (changes.isPrivate && !repository.isPrivate) {
      // Their pull requests stop following them, or they could go on starting runs on what is now private.
      db.run(
        `UPDATE pulls SET headRepositoryId = NULL
         WHERE headRepositoryId IN (SELECT id FROM repositories WHERE forkOfId = $id)
           AND issueId IN (SELECT id FROM issues WHERE repositoryId = $id)`,
        { id: repository.id },
      );
      db.update("repositories", { forkOfId: repository.id }, { forkOfId: null });
    }
    db.update("repositories", { id: repository.id }, changes);
  });
}

export function setArchived(db: Db, { id }: Repository, isArchived: boolean): void {
  db.update("repositories", { id }, { isArchived });
}
