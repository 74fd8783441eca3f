import { refuse } from "../../common/refusal.ts";
import { count, quote, suggest } from "../../common/words.ts";
import type { JobFailure, LogEvents } from "../../operations/runs/logs.ts";
import type { JobSummary } from "../../operations/runs/shapes.ts";
import { isFinished } from "../../protocol/states.ts";
import { plainText } from "../../results/log-reader.ts";
import type { RepositoryClient } from "../api-client.ts";
import { harmless, harmlessInColour, paint, stateLabel } from "../terminal.ts";
import { fetchRun, RUNS, type Run } from "./runs.ts";

type LogOptions = { job?: unknown; failed?: unknown; follow?: unknown; json?: boolean };

const WAIT_SECONDS = 20;
const PATIENCE = 2000;

/** One job after another. When following, a job that has started goes before one that is still waiting. */
export async function printLogs(client: RepositoryClient, options: LogOptions, number?: string): Promise<undefined> {
  const printed = new Set<number>();
  const explained = new Set<string>();
  let run = await fetchRun(client, number);
  for (;;) {
    const left = run.jobs.filter((job) => !printed.has(job.id) && isWanted(job, options));
    const next = left.find((job) => job.started_at || isFinished(job.state) || !options.follow);
    if (next) {
      printed.add(next.id);
      await printJob(client, next, options);
    } else {
      const isJobOver = options.job && printed.size > 0 && left.length === 0;
      if (!options.follow || isFinished(run.state) || isJobOver) break;
      if (!options.json && performance.now() > PATIENCE) explainWaits(left, explained);
      await awaitChange(client, run);
    }
    if (options.follow) run = await fetchRun(client, run.number);
  }

  if (options.failed && !options.json) {
    // Last of all, since the end is what a terminal shows.
    for (const job of run.jobs.filter(({ id }) => printed.has(id))) await printFailure(client, job);
  }

  const names = run.jobs.map(({ name }) => name);
  if (options.job && !options.failed && printed.size === 0) {
    const wanted = String(options.job);
    refuse("not_found", `Run ${run.number} has no job ${quote(wanted)}. ${suggest(wanted, names)}`);
  }
  if (!options.follow) return;
  const outcome = options.job ? run.jobs.filter(({ id }) => printed.has(id)) : [run];
  if (outcome.some(({ state }) => state === "failed" || state === "cancelled")) process.exitCode = 1;
  if (!options.json) {
    // A job can fail with no step failing, as when its runner was lost, and then the log does not say why.
    for (const { id, name, state, reason } of run.jobs) {
      if (printed.has(id) && state === "failed" && reason) console.log(harmless(`${name}: ${reason}`));
    }
    console.log(`${stateLabel(run.state)}  run ${run.number}  ${harmless(run.reason ?? "")}`.trimEnd());
  }
}

function isWanted({ id, key, name, state }: JobSummary, { job, failed }: LogOptions): boolean {
  return (!failed || state === "failed") && (!job || [String(id), key, name].includes(String(job)));
}

/** A wait for a runner or a person may never end by itself. Each reason is given once. */
function explainWaits(jobs: JobSummary[], explained: Set<string>): void {
  for (const { name, state, reason } of jobs) {
    if (!reason || state === "blocked" || explained.has(reason)) continue;
    explained.add(reason);
    console.error(paint("dim", harmless(`${name}: ${reason}`)));
  }
}

/** Waiting on the log of any unfinished job returns as soon as anything in its run changes. */
async function awaitChange(client: RepositoryClient, { jobs }: Run): Promise<void> {
  const job = jobs.find(({ state }) => !isFinished(state))?.id;
  if (job) await client.get(`${RUNS}/log`, { job, format: "events", cursor: Number.MAX_SAFE_INTEGER, wait: 2 });
  else await Bun.sleep(200);
}

async function printJob(
  client: RepositoryClient,
  job: JobSummary,
  { failed, follow, json }: LogOptions,
): Promise<void> {
  const excerpt = json && failed ? (await fetchFailure(client, job)).lines : [];
  const asJson = (event: LogEvents["events"][number]): string => {
    const inExcerpt = excerpt.some(({ line }) => line === event.line) || undefined;
    return `${JSON.stringify({ job: job.id, ...event, in_excerpt: inExcerpt })}\n`;
  };
  if (!json) {
    console.log(
      paint(
        "bold",
        harmless(`── ${job.name}${job.started_at && !job.reused_from ? "" : `: ${job.reason ?? job.state}`}`),
      ),
    );
  }
  if (!json && job.not_reused_because) console.log(paint("dim", harmless(`Not reused. ${job.not_reused_because}`)));
  for (let cursor: string | null = "0"; cursor !== null; ) {
    const fields: object = { job: job.id, format: "events", cursor, limit: 10_000, wait: follow ? WAIT_SECONDS : 0 };
    const { events, next }: LogEvents = await client.get(`${RUNS}/log`, fields);
    const lines = events.map(json ? asJson : plainText);
    await Bun.stdout.write(harmlessInColour(lines.join("")));
    cursor = follow || events.length > 0 ? next : null;
  }
}

function fetchFailure(client: RepositoryClient, { id }: JobSummary): Promise<JobFailure> {
  return client.get(`${RUNS}/failure`, { job: id });
}

async function printFailure(client: RepositoryClient, job: JobSummary): Promise<void> {
  const { step, lines } = await fetchFailure(client, job);
  if (!step || lines.length === 0) return;
  console.log(`\n${paint("bold", harmless(`── Why ${job.name} failed, in the step ${quote(step.name)}`))}`);
  for (const line of lines) {
    if (line.skipped > 0) console.log(paint("dim", `⋯ ${count(line.skipped, "line")}`));
    await Bun.stdout.write(harmlessInColour(plainText(line)));
  }
}
