import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { byteSize } from "../../common/sizes.ts";
import { count } from "../../common/words.ts";
import { findWorkingTree } from "../../git/snapshot.ts";
import type { RunSummary } from "../../operations/runs/shapes.ts";
import type { RepositoryClient } from "../api-client.ts";
import { type ExecOptions, pairsOf, readPayload } from "../exec/options.ts";
import type { Printed } from "../output.ts";
import { onStopSignal } from "../process.ts";
import { harmless } from "../terminal.ts";
import { printLogs } from "./logs.ts";
import { fetchRun, RUNS } from "./runs.ts";
import { type SentTree, sendTree } from "./send-tree.ts";

const MOST_FILES_NAMED = 10;
const INTERRUPTED = 130;

type TryOptions = ExecOptions & { detach?: boolean };

export async function tryWorkingTree(
  client: RepositoryClient,
  options: TryOptions,
  named?: string,
): Promise<Printed | undefined> {
  const wish = {
    event: options.event,
    jobs: options.job,
    matrix: pairsOf("--matrix", options.matrix),
    inputs: pairsOf("--input", options.input),
    payload: await readPayload(options.payload),
  };
  const working = await findWorkingTree(process.cwd());
  const isPath = named !== undefined && statSync(named, { throwIfNoEntry: false })?.isFile();
  const workflow = isPath ? relative(working.root, resolve(named)) : named;

  const sent = await sendTree(client, working);
  console.error(describe(sent));
  const change = { tree: sent.tree, title: sent.title, base: working.history?.head?.commit, branch: working.branch };
  const { runs } = await client.post<{ runs: RunSummary[] }>("/api/repos/try", { ...change, ...wish, workflow });
  const text = runs.map((run) => harmless(`Run ${run.number}, of ${run.workflow}: ${run.url}`)).join("\n");
  if (options.detach) return { data: { runs }, text };
  console.error(text);

  onStopSignal((times) => (times > 1 ? process.exit(INTERRUPTED) : void cancel(client, runs)));
  for (const { number } of runs) {
    await printLogs(client, { follow: true, json: options.json }, String(number));
    // A run whose every job was skipped has proved nothing.
    if ((await fetchRun(client, number)).state !== "succeeded") process.exitCode = 1;
  }
}

function describe({ changed, bytes }: SentTree): string {
  const sent = bytes > 0 ? `Sent ${byteSize(bytes)}.` : "The server had every file.";
  if (changed.length === 0) return sent;
  const more = changed.length > MOST_FILES_NAMED ? ", …" : "";
  const names = changed.slice(0, MOST_FILES_NAMED).join(", ") + more;
  return harmless(`${sent} With ${count(changed.length, "unstaged file")}: ${names}`);
}

async function cancel(client: RepositoryClient, runs: RunSummary[]): Promise<void> {
  console.error("Cancelling. Press Ctrl-C again to leave without waiting.");
  // One that has finished refuses.
  await Promise.allSettled(runs.map(({ number }) => client.post(`${RUNS}/cancel`, { number })));
}
