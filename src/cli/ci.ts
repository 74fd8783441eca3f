import type { Command } from "commander";
import { Pairs } from "../common/fields.ts";
import { validate } from "../common/validate.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { RunSummary } from "../operations/run-shapes.ts";
import type { listRuns } from "../operations/runs.ts";
import type { RepositoryClient } from "./api-client.ts";
import { fetchRun, printLogs } from "./ci-logs.ts";
import { type Action, type Printed, repositoryCommands } from "./client/commands.ts";
import { collect, wholeNumber } from "./options.ts";
import { elapsed, harmless, paint, stateLabel, table } from "./terminal.ts";

const RUNS = "/api/repos/workflow-runs";

export function define(program: Command): void {
  const command = repositoryCommands(program.command("ci").description("Read and control a repository's runs"));

  command("runs", "List runs, newest first", "runs --branch main --state failed", showRuns)
    .option("--branch <name>", "only this branch's")
    .option("--state <state>", "only those in this state")
    .option("--workflow <name>", "only this workflow's")
    .option("--limit <n>", "how many (default: 30)", wholeNumber);

  command("run [number]", "Show a run and its jobs. With no number, the latest", "run 42", showRun);

  command("logs [number]", "Print a run's logs. With no number, the latest's", "logs 42 --follow", printLogs)
    .option("--job <job>", "only this job's, by id, name or key")
    .option("--failed", "only the failed jobs'")
    .option("-f, --follow", "keep printing until the run ends, and exit 1 unless it succeeds");

  command("dispatch <workflow>", "Start a workflow by hand", "dispatch release.yml --input version=1.2.0", dispatch)
    .option("--ref <ref>", "the branch or tag (default: the default branch)")
    .option("--input <name=value>", "an input; repeatable", collect);

  command("unblock <number> <job>", "Open a gate", "unblock 42 approve --input version=1.2.0", unblock).option(
    "--input <name=value>",
    "one of the gate's fields; repeatable",
    collect,
  );

  command("cancel <number>", "Cancel a run, or one job of it", "cancel 42", (client, { job, force }, number) => {
    return changeRun(client, `${RUNS}/${job ? "cancel-job" : "cancel"}`, { number, job, force });
  })
    .option("--job <job>", "only this job")
    .option("--force", "also stop the jobs that run on cancellation");

  command("rerun <number>", "Run a finished run again", "rerun 42 --failed", (client, { job, failed }, number) => {
    return changeRun(client, `${RUNS}/rerun`, { number, job, scope: failed ? "failed" : undefined });
  })
    .option("--failed", "only what failed, and what was skipped behind it")
    .option("--job <job>", "only this job, and those that need it");
}

const showRuns: Action = async (client, { branch, state, workflow, limit }) => {
  const data = await client.get<OutputOf<typeof listRuns>>(RUNS, { branch, state, workflow, limit });
  const rows = data.runs.map((run) => {
    const words = [run.workflow, run.title.slice(0, 60), run.branch ?? run.ref, run.event].map(harmless);
    return [`#${run.number}`, stateLabel(run.state), ...words, elapsed(run)];
  });
  return { data, text: table(rows) || "No runs. Push a commit that has a workflow in .github/workflows." };
};

const showRun: Action = async (client, _, number) => {
  const run = await fetchRun(client, number);
  const jobs = run.jobs.map((job) => {
    return [`  ${stateLabel(job.state)}`, harmless(job.name), elapsed(job), paint("gray", harmless(job.reason ?? ""))];
  });
  const heading = `${stateLabel(run.state)}  ${harmless(`#${run.number} ${run.workflow}: ${run.title}`)}`;
  const origin = `${run.event} on ${run.branch ?? run.ref} at ${run.sha.slice(0, 7)}, by ${run.actor}`;
  const lines = [heading, origin, harmless(run.reason ?? ""), table(jobs), run.url];
  return { data: { run }, text: lines.filter(Boolean).join("\n") };
};

const dispatch: Action = (client, { ref, input = [] }, workflow) => {
  return changeRun(client, "/api/repos/workflows/dispatch", { workflow, ref, inputs: validate(Pairs, input) });
};

const unblock: Action = (client, { input = [] }, number, job) => {
  return changeRun(client, `${RUNS}/approve`, { number, job, inputs: validate(Pairs, input) });
};

async function changeRun(client: RepositoryClient, path: string, fields: object): Promise<Printed> {
  const data = await client.post<{ run: RunSummary }>(path, fields);
  return { data, text: `Run ${data.run.number} is ${data.run.state}: ${data.run.url}` };
}
