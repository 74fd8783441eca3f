// Actions that are repositories of this instance.
import { posix } from "node:path";
import { refuse } from "../common/refusal.ts";
import { callableRepository } from "../forge/callable.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { findEntry } from "../git/trees.ts";
import type { App } from "../store/app.ts";
import { commitHeld, noSuchRef } from "./upstream.ts";

/** Whose run wants the action. */
export type ActionUser = { repository: Repository; isTrusted: boolean };

/** `name` is `owner/name` as the workflow has it, in lower case. The repository may have another by now. */
export type LocalSource = { kind: "local"; name: string; directory: string; repository: Repository };

/** The repository, or the reason that the run may not have it. */
export function findLocal(app: App, user: ActionUser, fullName: string): LocalSource | string {
  const [owner = "", name = ""] = fullName.split("/");
  const found = callableRepository(app, user.repository, owner, name);
  // The same words for a private repository as for none, because a stranger wrote the step and reads the answer.
  if (!user.isTrusted && (typeof found === "string" || isClosedTo(user, found))) {
    return `There is no repository ${fullName} here that a fork's run may use. It has to be public, and one that ${user.repository.fullName} may use.`;
  }
  if (typeof found === "string") return found;
  return { kind: "local", name: fullName.toLowerCase(), directory: gitDirectory(app, found), repository: found };
}

export function requireLocal(app: App, user: ActionUser, fullName: string): LocalSource {
  const found = findLocal(app, user, fullName);
  return typeof found === "string" ? refuse("not_found", found) : found;
}

export async function resolveLocal({ directory, repository }: LocalSource, ref: string): Promise<string> {
  return (await commitHeld(directory, ref)) ?? refuse("not_found", noSuchRef(repository.fullName, ref));
}

/** A job is handed all of an action's repository, and that must not open the owner's other private ones to it. */
export async function requireAction(user: ActionUser, source: LocalSource, sha: string, path = ""): Promise<void> {
  if (!isClosedTo(user, source.repository)) return;
  for (const file of ["action.yml", "action.yaml"]) {
    if (await findEntry(source.directory, sha, posix.join(".", path, file))) return;
  }
  const file = posix.join(".", path, "action.yml");
  refuse(
    "not_found",
    `${source.repository.fullName} has no ${file} at ${sha.slice(0, 12)}. Check the path and the ref.`,
  );
}

/** Whether the job's own token could not read it. */
function isClosedTo(user: ActionUser, { id, isPrivate }: Repository): boolean {
  return isPrivate === 1 && id !== user.repository.id;
}
