// `reviewos exec` is the server and the runner in one process, so a workflow behaves here exactly as it does there.

import { mkdtemp } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { FailureHandler } from "../../../runner/job/bare-job.ts";
import { removeFolder } from "../../../runner/job/folders.ts";
import type { Launch } from "../../../runner/machine/machine.ts";
import { runRunner } from "../../../runner/runner.ts";
import { CACHE_HOME, RunnerSettings } from "../../../runner/settings.ts";
import { KeyedMutex } from "../../common/keyed-mutex.ts";
import { validate } from "../../common/validate.ts";
import { cancelRun } from "../../engine/control/cancellation.ts";
import type { Choice } from "../../engine/dispatch/choose.ts";
import { makeUpEvent } from "../../engine/dispatch/made-up-event.ts";
import { requireMatrixKeys } from "../../engine/dispatch/matrices.ts";
import { gatherSources } from "../../engine/dispatch/sources.ts";
import { startRun } from "../../engine/dispatch/start-run.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { listRuns, type Run } from "../../engine/records/runs.ts";
import { ANY_LABEL } from "../../fleet/matching.ts";
import { createRunner } from "../../fleet/runners.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import type { WorkingTree } from "../../git/snapshot.ts";
import { summariseJob, summariseRun } from "../../operations/runs/shapes.ts";
import { isFinished } from "../../protocol/states.ts";
import { print, printJson } from "../output.ts";
import { onStopSignal } from "../process.ts";
import { harmless, stateLabel } from "../terminal.ts";
import { chooseWorkflows } from "./choose.ts";
import { type Display, liveBoard, plainLines, summary } from "./display.ts";
import { eventOptionsOf } from "./event.ts";
import { answerPausedJobs } from "./gates.ts";
import { type ExecOptions, pairsOf } from "./options.ts";
import { formatPlan, planOf } from "./plan.ts";
import { type Stage, setStage } from "./stage.ts";

const REDRAW_INTERVAL = 250;
const MOST_RUNS = 1000;

/** Returns the exit status. */
export async function execute(tree: WorkingTree, named: string | undefined, options: ExecOptions): Promise<number> {
  const choices = await chooseWorkflows(tree.root, named, options);
  const matrix = pairsOf("--matrix", options.matrix);
  requireMatrixKeys(choices, Object.keys(matrix));
  if (options.plan) {
    const workflows = choices.map((choice) => planOf(choice, matrix));
    print({ data: { workflows }, text: workflows.map(formatPlan).join("\n\n") }, options);
    return 0;
  }

  const folder = await mkdtemp(join(tmpdir(), "reviewos-exec-"));
  try {
    const stage = await setStage(folder, tree, options);
    const started = await runToTheEnd(stage, folder, choices, options).finally(() => stage.server.stop());
    return report(stage, started, options);
  } finally {
    await removeFolder(folder);
  }
}

/** Oldest first, with those that trigger jobs started. */
function allRuns({ app, repository }: Stage): Run[] {
  return listRuns(app.db, repository.id, {}, MOST_RUNS).reverse();
}

function allJobs(stage: Stage): Job[] {
  return allRuns(stage).flatMap((run) => listJobs(stage.app, run));
}

async function startChosen(stage: Stage, choices: Choice[], options: ExecOptions): Promise<number[]> {
  const started: number[] = [];
  const triggerFor = await makeUpEvent(stage.app, await eventOptionsOf(stage, options));
  for (const choice of choices) {
    const trigger = triggerFor(choice);
    const file = { origin: trigger, path: choice.path, version: choice.version };
    started.push(startRun(stage.app, trigger, file, await gatherSources(stage.app, file)).id);
  }
  return started;
}

/** Returns the ids of the runs that were asked for. */
async function runToTheEnd(stage: Stage, folder: string, choices: Choice[], options: ExecOptions): Promise<number[]> {
  const { app, repository } = stage;
  const output = options.json ? process.stderr : process.stdout;
  const display = output.isTTY && !options.verbose ? liveBoard(app, output) : plainLines(app, output);
  const terminal = new KeyedMutex();
  const refresh = (): Promise<void> => display.show(allJobs(stage));
  const onFailure: FailureHandler = (name, shell) => {
    return terminal.run("", () => refresh().then(() => openShell(display, name, shell)));
  };

  const consent = { gates: options.approve ?? [], answers: pairsOf("--answer", options.answer) };
  const stop = new AbortController();
  const ready = Promise.withResolvers<void>();
  const controls = {
    drain: stop.signal,
    abandon: stop.signal,
    onReady: ready.resolve,
    say() {},
    local: {
      workingTree: stage.tree.root,
      warn: console.error,
      onFailure: options.shellOnFailure ? onFailure : undefined,
      gitDirectories: new Map([[repository.fullName, gitDirectory(app, repository)]]),
    },
  };
  const running = runRunner(runnerSettings(stage, folder, options), createRunner(app, "local"), controls);
  const runner = running.finally(() => stop.abort());
  // A job that no runner can take fails within seconds, and the first sandbox of a machine takes longer to prepare.
  await Promise.race([ready.promise, runner]);
  const started = await startChosen(stage, choices, options).catch(async (error) => {
    stop.abort();
    await runner;
    throw error;
  });
  onStopSignal((times) => {
    if (times > 1) stop.abort();
    for (const run of allRuns(stage)) if (!isFinished(run.state)) cancelRun(app, run, "Interrupted.", times > 1);
  });

  while (!stop.signal.aborted && !allRuns(stage).every(({ state }) => isFinished(state))) {
    const change = app.signals.next([`repository:${repository.id}`], REDRAW_INTERVAL, stop.signal);
    answerPausedJobs(app, allJobs(stage), consent);
    await Promise.all([terminal.run("", refresh), change]);
  }
  stop.abort();
  await Promise.all([runner, terminal.run("", refresh)]);
  display.clear();
  return started;
}

function runnerSettings({ server }: Stage, folder: string, options: ExecOptions): RunnerSettings {
  return validate(RunnerSettings, {
    url: server.localUrl,
    name: "local",
    labels: [ANY_LABEL],
    isolation: options.isolation,
    home_template: options.homeTemplate,
    share_home: options.shareHome,
    sandbox_hide: [folder],
    sandbox_cache: process.env.REVIEWOS_SANDBOX_CACHE || undefined,
    work: join(CACHE_HOME, "exec"),
    tool_cache: options.toolCache,
    pass_env: options.passEnv,
    container_engine: process.env.REVIEWOS_CONTAINER_ENGINE || undefined,
    capacity: options.capacity ?? Math.max(availableParallelism(), 4),
  });
}

async function openShell(display: Display, stepName: string, { argv, directory, env }: Launch): Promise<void> {
  display.clear();
  console.error(`${harmless(stepName)} failed. This shell has its folder and environment. Exit it to go on.`);
  await Bun.spawn(argv, { cwd: directory, env, stdio: ["inherit", "inherit", "inherit"] }).exited;
}

function report(stage: Stage, started: number[], { json }: ExecOptions): number {
  const { app, repository } = stage;
  const runs = allRuns(stage).map((run) => ({ run, jobs: listJobs(app, run) }));
  if (json) {
    const described = runs.map(({ run, jobs }) => {
      const { url: _, ...lasting } = summariseRun(app, repository, run);
      return { ...lasting, jobs: jobs.map(summariseJob) };
    });
    printJson({ runs: described });
  } else {
    for (const { run, jobs } of runs) {
      const verdict = harmless(`${run.workflowName}  ${run.reason ?? ""}`.trimEnd());
      console.log(`\n${summary(jobs)}\n${stateLabel(run.state)}  ${verdict}`);
    }
  }
  const states = runs.filter(({ run }) => started.includes(run.id)).map(({ run }) => run.state);
  return states.includes("succeeded") && states.every((state) => state === "succeeded" || state === "skipped") ? 0 : 1;
}
