// Landing a pull request: now, through the queue, or once it is ready.
import type { OutputOf } from "../../operations/operation.ts";
import type { showPull } from "../../operations/pulls/pulls.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Options } from "../client/commands.ts";
import type { Printed } from "../output.ts";
import { harmless } from "../terminal.ts";

type Pull = OutputOf<typeof showPull>["pull"];

const PULLS = "/api/repos/pulls";

export async function mergePull(client: RepositoryClient, pull: Pull, options: Options): Promise<Printed> {
  const { number, head_sha: sha, base, uses_queue: usesQueue, url } = pull;
  if (options.disableAuto) {
    return { data: await client.post(`${PULLS}/auto-merge/disable`, { number }), text: `Auto-merge is off for ${url}` };
  }
  const request = { number, sha, base, method: ["squash", "rebase"].find((method) => options[method]) };
  if (options.auto) {
    await client.post(`${PULLS}/auto-merge`, request);
    const data = await client.get<{ pull: Pull }>(`${PULLS}/show`, { number });
    return { data, text: harmless(describeAutoMerge(data.pull)) };
  }
  const data = await client.post(usesQueue ? "/api/repos/merge-queue/add" : `${PULLS}/merge`, request);
  return { data, text: `${usesQueue ? "Queued" : "Merged"} ${url}` };
}

function describeAutoMerge({ merged_at, queue_entry, auto_merge, obstacles, url }: Pull): string {
  if (merged_at) return `Merged ${url}`;
  if (queue_entry?.state === "testing") return `Queued ${url}`;
  if (auto_merge) return [`Auto-merge is on for ${url}`, ...obstacles].join("\n");
  process.exitCode = 1;
  return `It could not be merged, so auto-merge is off again. ${url} says why.`;
}
