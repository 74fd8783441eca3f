// Landing a pull request: now, through the queue, or once it is ready.
import { messageOf, refuse } from "../../common/refusal.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showPull } from "../../operations/pulls/pulls.ts";
import type { listRuns } from "../../operations/runs/runs.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Options } from "../client/commands.ts";
import type { Printed } from "../output.ts";
import { harmless } from "../terminal.ts";

type Pull = OutputOf<typeof showPull>["pull"];

const PULLS = "/api/repos/pulls";

export async function mergePull(client: RepositoryClient, pull: Pull, options: Options): Promise<Printed> {
  const { number, head_sha: sha, base, url } = pull;
  if (options.disableAuto) {
    return { data: await client.post(`${PULLS}/auto-merge/disable`, { number }), text: `Auto-merge is off for ${url}` };
  }
  const request = { number, sha, base, method: ["merge", "squash", "rebase"].find((method) => options[method]) };
  if (options.auto) {
    await client.post(`${PULLS}/auto-merge`, request);
    const data = await client.get<{ pull: Pull }>(`${PULLS}/show`, { number });
    return { data, text: harmless(describeAutoMerge(data.pull)) };
  }
  if (pull.uses_queue && !options.bypass) {
    if (options.deleteBranch) refuse("invalid", `${base} has a merge queue, so the branch cannot be deleted yet.`);
    return { data: await client.post("/api/repos/merge-queue/add", request), text: `Queued ${url}` };
  }
  const data = await client.post(`${PULLS}/merge`, { ...request, bypass: options.bypass });
  const deletion = options.deleteBranch ? [await deleteMergedBranch(client, number)] : [];
  return { data, text: harmless([`Merged ${url}`, ...deletion].join("\n")) };
}

/** The merge has been made, so a branch that has to stay is no failure. */
async function deleteMergedBranch(client: RepositoryClient, number: number): Promise<string> {
  const { pull } = await client.get<{ pull: Pull }>(`${PULLS}/show`, { number });
  const done = `Deleted ${pull.head}.`;
  return pull.has_deleted_branch ? done : client.post(`${PULLS}/delete-branch`, { number }).then(() => done, messageOf);
}

export function describeObstacles({ obstacles, has_deleted_fork }: Pull): string {
  const fork = has_deleted_fork ? ["Its fork has been deleted or detached."] : [];
  return [...(obstacles.length > 0 ? obstacles : ["It can be merged."]), ...fork].join("\n");
}

/** A fork's runs publish no check until they are approved. */
export async function describeHeldRuns(client: RepositoryClient, pull: Pull): Promise<string> {
  if (!pull.from_fork) return "";
  const filter = { sha: pull.head_sha, pull: pull.number, state: "waiting" };
  // The token may not be one that reads runs.
  const found = await client.get<OutputOf<typeof listRuns>>("/api/repos/workflow-runs", filter).catch(() => undefined);
  const held = found?.runs.filter((run) => run.awaits_approval) ?? [];
  return held.map(({ workflow, url }) => `${workflow} waits for a writer to approve its run: ${url}`).join("\n");
}

export function describeMerging({ auto_merge: auto, queue_entry: entry }: Pull): string {
  if (entry?.state === "testing") return `It is in the merge queue. ${entry.reason}`;
  return auto ? `Auto-merge is on: it merges (${auto.method}) as ${auto.enabled_by}.` : "";
}

function describeAutoMerge({ merged_at, queue_entry, auto_merge, obstacles, url }: Pull): string {
  if (merged_at) return `Merged ${url}`;
  if (queue_entry?.state === "testing") return `Queued ${url}`;
  if (auto_merge) return [`Auto-merge is on for ${url}`, ...obstacles].join("\n");
  process.exitCode = 1;
  return `It could not be merged, so auto-merge is off again. ${url} says why.`;
}
