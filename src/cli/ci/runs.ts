// Listing, showing and watching runs.
import { refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import { count, shortSha } from "../../common/words.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type * as operations from "../../operations/runs/runs.ts";
import type { JobSummary, RunSummary } from "../../operations/runs/shapes.ts";
import { isFinished } from "../../protocol/states.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { elapsed, harmless, LiveLines, paint, stateLabel, table } from "../terminal.ts";

export type Run = OutputOf<typeof operations.showRun>["run"];

export const RUNS = "/api/repos/workflow-runs";

export async function fetchRun(client: RepositoryClient, given?: string | number): Promise<Run> {
  const number = given ?? (await client.list<RunSummary>(RUNS, "runs", {}, 1))[0]?.number;
  if (number === undefined) refuse("not_found", "This repository has no runs yet.");
  return (await client.get<{ run: Run }>(`${RUNS}/show`, { number })).run;
}

export const listRuns: Action = async (client, { branch, state, workflow, event, actor, commit: sha, limit }) => {
  const filter = { branch, state, workflow, event, actor, sha };
  const runs = await client.list<RunSummary>(RUNS, "runs", filter, Number(limit));
  const rows = runs.map((run) => {
    const words = [run.workflow, run.title.slice(0, 60), run.branch ?? run.ref, run.event].map(harmless);
    return [`#${run.number}`, stateLabel(run.state), ...words, elapsed(run)];
  });
  const isFiltered = Object.values(filter).some(Boolean);
  const none = isFiltered ? "No run matches." : "No runs. Push a commit that has a workflow in .github/workflows.";
  return { data: { runs }, text: table(rows) || none };
};

export const showRun: Action = async (client, _options, number) => {
  const run = await fetchRun(client, number);
  return { data: { run }, text: describeRun(run) };
};

export const watchRun: Action = async (client, { json }, number) => {
  let run = await fetchRun(client, number);
  const live = new LiveLines();
  const told = new Map<number, string>();
  while (!isFinished(run.state)) {
    const news = run.jobs.filter(({ id, state }) => told.get(id) !== state);
    for (const { id, state } of news) told.set(id, state);
    if (!json && live.isShown) live.draw(describeRun(run, live.height));
    else if (!json && news.length > 0) console.log(table(news.map(jobRow)));
    await Bun.sleep(SECOND);
    run = await fetchRun(client, run.number);
  }
  live.draw("");
  if (run.state === "failed" || run.state === "cancelled") process.exitCode = 1;
  return { data: { run }, text: describeRun(run) };
};

const LINES_BESIDE_JOBS = 7;

/** Where the lines are too few for every job, those that ended well make way. */
function describeRun(run: Run, mostLines = Infinity): string {
  const room = Math.max(mostLines - LINES_BESIDE_JOBS, 1);
  const notable = run.jobs.filter(({ state }) => state === "failed" || !isFinished(state));
  const jobs = run.jobs.length > room ? notable.slice(0, room) : run.jobs;
  const lines = [
    `${stateLabel(run.state)}  ${harmless(`#${run.number} ${run.workflow}: ${run.title}`)}`,
    harmless(`${run.event} on ${run.branch ?? run.ref} at ${shortSha(run.sha)}, by ${run.actor}`),
    harmless(run.reason ?? ""),
    table(jobs.map(jobRow)),
    jobs.length < run.jobs.length && `  and ${count(run.jobs.length - jobs.length, "other job")}`,
    nextStep(run),
    run.url,
  ];
  return lines.filter(Boolean).join("\n");
}

function jobRow(job: JobSummary): string[] {
  return [`  ${stateLabel(job.state)}`, harmless(job.name), elapsed(job), paint("gray", harmless(job.reason ?? ""))];
}

function nextStep({ number, state, jobs }: Run): string | undefined {
  const gate = jobs.find((job) => job.awaits_decision);
  if (gate) return `To open the gate: reviewos ci unblock ${number} ${gate.key}`;
  if (state !== "failed" || jobs.length === 0) return undefined;
  const hadMachine = jobs.some((job) => job.state === "failed" && job.runner !== null);
  return `To see why: reviewos ci logs ${number} --failed${hadMachine ? `\nTo look inside: reviewos ci shell ${number}` : ""}`;
}
