// A job's token cannot change workflow files, or a job could give itself any permission and secret. As on GitHub, it may
// carry a file that another branch has already, so that it can branch, tag and rebase. The same goes for an app that
// does not have the `workflows` permission.
import { botsThatWrite } from "../accounts/apps/installations.ts";
import { DEPLOY_KEY_BOT, isBotName } from "../accounts/bots.ts";
import { quote } from "../common/words.ts";
import { distinctByFolders, type FileVersion, versionsWritten } from "../git/folder-changes.ts";
import type { RefCommand } from "../git/packets.ts";
import { BRANCHES, branchOf, NO_COMMIT, resolveCommit } from "../git/refs.ts";
import { listTreeDeep } from "../git/trees.ts";
import { typeOfObject } from "../git/write-objects.ts";
import { chooseWorkflowPaths, WORKFLOW_FOLDERS } from "../workflow/references.ts";
import type { ChangeContext } from "./change-context.ts";
import { isProtected } from "./protection.ts";
import { knownRefs } from "./refs.ts";

/** By path. `isLive` is false for a file that is no workflow, or whose folder the other one replaces. */
type Files = Map<string, { sha: string; isLive: boolean }>;

const FOR_JOBS = { who: "A job's token", advice: "Use an app's token, or a person's, kept in a secret." };
const FOR_APPS = { who: "An app's token", advice: "It needs the permission workflows=write." };

/** An app's installation is asked too, since a merge can come long after the token that asked for it. */
export function mayChangeWorkflows({ app, repository, sender }: ChangeContext): boolean {
  if (sender.isJob || sender.lacksWorkflows) return false;
  if (!isBotName(sender.name) || sender.name === DEPLOY_KEY_BOT) return true;
  return app.db.column<number>(botsThatWrite("$id", "workflows"), { id: repository.id }).includes(sender.id);
}

/** Why such a sender may not move the ref, if it may not. `directory` has the repository's objects and the new ones. */
export async function whyChangesWorkflows(
  { app: { db }, repository, sender }: ChangeContext,
  directory: string,
  move: RefCommand,
): Promise<string | undefined> {
  const { who, advice } = sender.isJob ? FOR_JOBS : FOR_APPS;
  if (move.after === NO_COMMIT) return undefined;
  const [before, after] = await Promise.all([filesAt(directory, move.before), filesAt(directory, move.after)]);
  const branches = [...knownRefs(db, repository)].filter(([ref]) => branchOf(ref));
  const passed = await versionsOnTheWay(directory, move.after, [...new Set(branches.map(([, sha]) => sha))]);
  if (!before || !after || !passed) return `${who} cannot push workflow files that could not be read. ${advice}`;

  let written = [...after.keys()].filter((path) => !isSameFile(before, after, path));
  let removed = branchOf(move.ref) ? [...before.keys()].filter((path) => !after.has(path)) : [];
  let unknown = passed.filter(({ path, sha }) => before.get(path)?.sha !== sha);
  const firstChange = (): string | undefined => written[0] ?? removed[0] ?? unknown[0]?.path;
  if (!firstChange()) return undefined;

  const defaultRef = BRANCHES + repository.defaultBranch;
  const isGuarded = (ref: string): boolean => ref === defaultRef || isProtected(db, repository.id, ref);
  // Anybody who can write can put anything on an ordinary branch, so that does not vouch for a guarded one.
  const needsGuardedSource = isGuarded(move.ref);
  const sources = branches.filter(([ref]) => !needsGuardedSource || isGuarded(ref)).map(([, sha]) => sha);
  const defaultTip = branches.find(([ref]) => ref === defaultRef)?.[1];
  const others = await distinctByFolders(directory, sources, WORKFLOW_FOLDERS);

  for (const tip of defaultTip ? [defaultTip, ...others] : others) {
    const source = await filesAt(directory, tip);
    if (!source) continue;
    const isCopy = source.size === after.size && [...after.keys()].every((path) => isSameFile(source, after, path));
    written = written.filter((path) => !isSameFile(source, after, path));
    unknown = unknown.filter(({ path, sha }) => source.get(path)?.sha !== sha);
    // That a branch lacks a file says little: one for a web site lacks them all.
    if (tip === defaultTip || (isCopy && source.size > 0)) removed = removed.filter((path) => source.has(path));
    if (!firstChange()) return undefined;
  }
  return `${who} cannot create, change or delete the workflow file ${quote(firstChange() ?? "")}. ${advice}`;
}

function isSameFile(known: Files, proposed: Files, path: string): boolean {
  const [old, fresh] = [known.get(path), proposed.get(path)];
  return old?.sha === fresh?.sha && (old?.isLive === true || !fresh?.isLive);
}

/** Undefined if the object is missing, or the folders are too large to list. */
async function filesAt(directory: string, object: string): Promise<Files | undefined> {
  if (object === NO_COMMIT) return new Map();
  const commit = await resolveCommit(directory, object);
  // A tag can name a file, which starts no runs.
  if (!commit) return (await typeOfObject(directory, object)) ? new Map() : undefined;
  const entries = await listTreeDeep(directory, commit, WORKFLOW_FOLDERS);
  const live = new Set(chooseWorkflowPaths(entries?.map(({ path }) => path) ?? []));
  return entries && new Map(entries.map(({ path, sha }) => [path, { sha, isLive: live.has(path) }]));
}

/** A run can be started at any commit of a branch, so a change that a later commit takes back counts too. */
async function versionsOnTheWay(directory: string, object: string, tips: string[]): Promise<FileVersion[] | undefined> {
  const commit = await resolveCommit(directory, object);
  return commit ? versionsWritten(directory, commit, tips, WORKFLOW_FOLDERS) : [];
}
