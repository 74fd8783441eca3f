// `reviewos actions lock`
import { rename } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { type Remote, remoteOf } from "../../actions/fetcher.ts";
import { ownerOf } from "../../actions/locate.ts";
import { usesOf } from "../../actions/nesting.ts";
import { type RepositoryIds, updateLock } from "../../actions/update-lock.ts";
import { refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import { count, quote, suggest } from "../../common/words.ts";
import type { ActionRequest } from "../../protocol/messages.ts";
import { describeLockProblems, formatActionLock, LOCK_PATH, type LockContents } from "../../workflow/action-lock.ts";
import { isWorkflowPath, OUR_WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import { addServerOptions } from "../api-client.ts";
import { type Connection, findWhereabouts } from "../client/current-repository.ts";
import { example } from "../options.ts";
import { type JsonOption, jsonOption, print } from "../output.ts";
import { readLockFile, repositoryRoot, repositoryWorkflows } from "../workflow-files.ts";
import { addSourceOptions, filesIn, hostsOf, localOwnersAt, requireWorkflow, type SourceOptions } from "./needs.ts";

type Options = JsonOption & SourceOptions & Connection & { update?: true | string[] };

const LONGEST_LOOK_UP = 15 * SECOND;
const UNKNOWN_IDS = { owner_id: 1, repo_id: 1 };

export function defineLock(actions: Command): void {
  addServerOptions(addSourceOptions(actions.command("lock [workflow...]")))
    .description(`Write ${LOCK_PATH}, which fixes the commit of every action that the workflows use`)
    .option("--update [action...]", "move these entries, or all of them, to what their refs mean now")
    .addOption(jsonOption())
    .addHelpText("after", example("actions lock --actions-host github.com --update actions/checkout"))
    .action(lock);
}

async function lock(named: string[], options: Options): Promise<void> {
  const root = resolve(repositoryRoot());
  const before = await readLockFile(root);
  if (before?.errors.length) {
    refuse(
      "conflict",
      `${describeLockProblems(before.errors)}\n\nMend the file, or delete it to lock everything afresh.`,
    );
  }
  const after = await updateLock({
    before,
    workflows: await readWorkflows(root, named),
    keepsOthers: named.length > 0,
    workspace: filesIn(root),
    isRenewed: renewalTest(options.update, [...(before?.entries.keys() ?? [])]),
    remoteOf: await remoteFinder(root, options),
    idsOf,
  });
  const path = join(root, LOCK_PATH);
  await Bun.write(`${path}.partial`, formatActionLock(after));
  await rename(`${path}.partial`, path);
  report(before, after, options);
}

async function readWorkflows(root: string, named: string[]): Promise<Map<string, string[]>> {
  const files = named.length > 0 ? named : repositoryWorkflows(root);
  if (files.length === 0) refuse("not_found", `There are no workflow files in ${OUR_WORKFLOW_FOLDERS.join(" or ")}.`);
  const workflows = new Map<string, string[]>();
  for (const file of files) {
    const path = relative(root, file);
    if (!isWorkflowPath(path)) refuse("invalid", `${file} is not a workflow file of this repository.`);
    workflows.set(path, usesOf(await requireWorkflow(file)));
  }
  return workflows;
}

/** An action is named as owner/name, or with its ref too. */
function renewalTest(wanted: Options["update"] = [], keys: string[]): (key: string) => boolean {
  if (wanted === true) return () => true;
  const means = (name: string, key: string): boolean => `${key.toLowerCase()}@`.startsWith(`${name.toLowerCase()}@`);
  const unknown = wanted.find((name) => !keys.some((key) => means(name, key)));
  if (unknown) refuse("invalid", `--update: the lock file has no ${quote(unknown)}. ${suggest(unknown, keys)}`);
  return (key) => wanted.some((name) => means(name, key));
}

/** The owner's own actions are on the instance, as they are for a run. */
async function remoteFinder(root: string, options: Options): Promise<(request: ActionRequest) => Promise<Remote>> {
  const localOwners = await localOwnersAt(root, options);
  return async (request) => {
    if (request.host || !localOwners.includes(ownerOf(request.repository))) return remoteOf(hostsOf(options), request);
    const { url, token } = await findWhereabouts(options);
    const { host } = new URL(url);
    const header = { [`http.${url}/.extraheader`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}` };
    const name = `${host}/${request.repository}`.toLowerCase();
    return { host, name, url: `${url}/${request.repository}`, config: token ? header : {} };
  };
}

/** GitHub checks these, so that the file also works there. Here the commit alone decides. */
async function idsOf({ url, name, config = {} }: Remote): Promise<RepositoryIds> {
  const { protocol, host, pathname } = new URL(url);
  if (!protocol.startsWith("http")) return UNKNOWN_IDS;
  const api = host === "github.com" ? "https://api.github.com" : `${protocol}//${host}/api/v3`;
  const headers = Object.values(config).map((header) => header.split(": ") as [string, string]);
  try {
    const address = `${api}/repos/${pathname.split("/").slice(-2).join("/")}`;
    const response = await fetch(address, { headers, signal: AbortSignal.timeout(LONGEST_LOOK_UP) });
    const { id, owner } = (await response.json()) as { id: number; owner: { id: number } };
    if (id > 0 && owner.id > 0) return { owner_id: owner.id, repo_id: id };
  } catch {
    // Said below.
  }
  console.error(`${host} did not give the ids of ${name}. The entry works here, and GitHub would refuse it.`);
  return UNKNOWN_IDS;
}

function report(before: LockContents | undefined, after: LockContents, options: JsonOption): void {
  const keys = [...new Set([...(before?.entries.keys() ?? []), ...after.entries.keys()])].sort();
  const changes = keys
    .map((uses) => ({ uses, from: before?.entries.get(uses)?.sha ?? null, to: after.entries.get(uses)?.sha ?? null }))
    .filter(({ from, to }) => from !== to);
  const lines = changes.map(({ uses, from, to }) => {
    if (!to) return `Removed ${uses}`;
    return from ? `Moved ${uses} from ${from} to ${to}` : `Locked ${uses} to ${to}`;
  });
  const total = `${LOCK_PATH} has ${count(after.entries.size, "action")} for ${count(after.workflows.size, "workflow")}.`;
  print({ data: { file: LOCK_PATH, changes }, text: [...lines, total].join("\n") }, options);
}
