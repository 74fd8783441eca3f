// Comparing a repository with a branch of one of its forks, which copies nothing from either to the other.

import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Actor } from "../accounts/actor.ts";
import { accountIdNamed } from "../accounts/names.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { initBare } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { scratchFolder } from "../store/blobs.ts";
import type { Db } from "../store/database.ts";
import { can } from "./access.ts";
import { gitDirectory, type Repository, repositoryById, SELECT_REPOSITORIES } from "./repositories.ts";

/** Reads `ref`, `owner:ref` or `owner:repository:ref`. The owner is this repository's, or that of a fork of it. */
export function locateRevision(
  db: Db,
  actor: Actor,
  base: Repository,
  label: string,
): { holder: Repository; ref: string } {
  const [, owner, name, ref = ""] = /^(?:([^:]*):(?:([^:]*):)?)?(.*)$/s.exec(label) ?? [];
  if (owner === undefined) return { holder: base, ref };
  const sql = `${SELECT_REPOSITORIES} WHERE $id IN (repositories.id, forkOfId) AND ownerId = ${accountIdNamed("$owner")}
               AND repositories.name = coalesce($name, repositories.name) ORDER BY repositories.id`;
  const named = db.all<Repository>(sql, { id: base.id, owner, name: name ?? null });
  const holder = named.find((each) => can(db, actor, each, "repository:read"));
  return {
    holder: holder ?? refuse("not_found", `${quote(owner)} has no fork of ${base.fullName} that you can see.`),
    ref,
  };
}

/** A git directory, for as long as `held` lasts, that has the objects of both. */
export async function directoryOfBoth(
  app: App,
  held: AsyncDisposableStack,
  base: Repository,
  other: Repository,
): Promise<string> {
  if (other.id === base.id) return gitDirectory(app, base);
  const directory = join(scratchFolder(app), randomUUID());
  held.defer(() => rm(directory, { recursive: true, force: true }));
  await initBare(directory);
  const stores = [base, other].map((repository) => resolve(gitDirectory(app, repository), "objects"));
  await writeFile(join(directory, "objects/info/alternates"), stores.join("\n"));
  return directory;
}

/** The repository that this one was forked from, if the actor can propose this one's branches to it. */
export function parentToProposeTo(db: Db, actor: Actor, fork: Repository): Repository | undefined {
  const parent = fork.forkOfId === null ? undefined : repositoryById(db, fork.forkOfId);
  return parent && can(db, actor, fork, "pull:manage") && can(db, actor, parent, "pull:take-part") ? parent : undefined;
}
