import type { Command } from "commander";
import type { RunSummary } from "../operations/runs/shapes.ts";
import type { RepositoryClient } from "./api-client.ts";
import { printLogs } from "./ci/logs.ts";
import { listRuns, RUNS, showRun, watchRun } from "./ci/runs.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { addChoosingOptions, collect, collectPair, limitOption } from "./options.ts";
import type { Printed } from "./output.ts";

export function define(program: Command): void {
  const command = repositoryCommands(program.command("ci").description("Read and control a repository's runs"));

  command("runs", "List runs, newest first", "runs --branch main --state failed", listRuns)
    .option("-b, --branch <name>", "only this branch's")
    .option("-s, --state <state>", "only those in this state")
    .option("-w, --workflow <name>", "only this workflow's")
    .option("--event <name>", "only those that this event started")
    .option("--actor <user>", "only those that this user started")
    .option("--commit <sha>", "only this commit's")
    .addOption(limitOption());

  command("run [number]", "Show a run and its jobs. With no number, the latest", "run 42", showRun);

  command("watch [number]", "Follow a run's jobs to its end, and exit 1 unless it succeeds", "watch 42", watchRun);

  command("logs [number]", "Print a run's logs. With no number, the latest's", "logs 42 --follow", printLogs)
    .option("-j, --job <job>", "only this job's, by id, name or key")
    .option("--failed", "only the failed jobs', and then the lines that say why each failed")
    .option("-f, --follow", "keep printing until the run ends, and exit 1 unless it succeeds");

  const trying = "Run workflows on the server from this working tree, and exit 1 unless they succeed";
  addChoosingOptions(
    command("try [workflow]", trying, "try ci.yml --job test", async (client, options, workflow) => {
      return (await import("./ci/try.ts")).tryWorkingTree(client, options, workflow);
    }),
  ).option("--detach", "print the runs' addresses, and do not follow them");

  command("dispatch <workflow>", "Start a workflow by hand", "dispatch release.yml --input version=1.2.0", dispatch)
    .option("--ref <ref>", "the branch or tag (default: the default branch)")
    .option("--input <name=value>", "an input; repeatable", collectPair);

  command("unblock <number> <job>", "Open a gate", "unblock 42 approve --input version=1.2.0", unblock)
    .option("--input <name=value>", "one of the gate's fields; repeatable", collectPair)
    .option("--reject", "refuse it instead");

  command("cancel <number>", "Cancel a run, or one job of it", "cancel 42", cancel)
    .option("-j, --job <job>", "only this job")
    .option("--force", "also stop the jobs and steps that run on cancellation");

  command("rerun <number>", "Run a finished run again", "rerun 42 --failed", rerun)
    .option("--failed", "only what failed, and what was skipped behind it")
    .option("-j, --job <job>", "only this job, and those that need it")
    .option("--from-failed-step", "start each failed job at its failed step, on the machine that was kept")
    .option("--hold", "stop at a failure and wait there for a shell, with services and servers still running");

  command(
    "shell <number> [command...]",
    "Open a shell in a failed or running job, or run the command that follows --",
    "shell 42 -- cat build/test.log",
    async (...given) => (await import("./ci/shell.ts")).openShell(...given),
  )
    .option("-j, --job <job>", "the job, by id, name or key, unless only one has failed or is running")
    .option("-t, --tty", "give the command a terminal, as a full-screen program needs")
    .option("--now", "do not wait for a job that is to be held to reach its failure");

  command("artifacts [number]", "List a run's artifacts", "artifacts 42", async (...given) => {
    return (await import("./ci/download.ts")).listArtifacts(...given);
  });

  command("download [number]", "Download a run's artifacts", "download 42 --name site --dir out", async (...given) => {
    return (await import("./ci/download.ts")).download(...given);
  })
    .option("-n, --name <name>", "only this one; repeatable", collect)
    .option("-D, --dir <dir>", "where they go, each under its name", ".");
}

const dispatch: Action = (client, { ref, input }, workflow) => {
  return changeRun(client, "/api/repos/workflows/dispatch", { workflow, ref, inputs: input });
};

const unblock: Action = (client, { input, reject }, number, job) => {
  return changeRun(client, `${RUNS}/approve`, { number, job, inputs: input, decision: reject && "reject" });
};

const cancel: Action = async (client, { job, force }, number) => {
  const changed = await changeRun(client, `${RUNS}/${job ? "cancel-job" : "cancel"}`, { number, job, force });
  // The run may go on without the job, so its state alone would read as if nothing had happened.
  return job ? { ...changed, text: `Asked "${job}" to stop. ${changed.text}` } : changed;
};

const rerun: Action = async (client, { job, failed, fromFailedStep, hold }, number) => {
  const fields = { number, job, scope: failed && "failed", from_failed_step: fromFailedStep, hold };
  const changed = await changeRun(client, `${RUNS}/rerun`, fields);
  const next = `To go in when it fails: reviewos ci shell ${number}\nTo let it go: reviewos ci cancel ${number}`;
  return hold ? { ...changed, text: `${changed.text}\n${next}` } : changed;
};

async function changeRun(client: RepositoryClient, path: string, fields: object): Promise<Printed> {
  const data = await client.post<{ run: RunSummary }>(path, fields);
  return { data, text: `Run ${data.run.number} is ${data.run.state}: ${data.run.url}` };
}
