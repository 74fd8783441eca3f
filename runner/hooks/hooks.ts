// Runs a job's hooks. Each is a process like a step's, so it is masked, and can pass values on in the same ways.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { firstLine } from "../../src/common/words.ts";
import type { JobStage } from "../../src/workflow/hooks.ts";
import { helperFolder } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import type { StepLog } from "../job/step-log.ts";
import { jobStatus } from "../steps/frame.ts";
import { ExitFailure, runProcess } from "../steps/process.ts";
import type { Frame, RunningStep, StepNode } from "../steps/running-step.ts";
import { type Hook, installPlugin, machineHooks, repositoryHooks } from "./discovery.ts";

export class Hooks {
  /** In the order in which they run within a stage. */
  readonly #waiting: Hook[];
  #ofRepository: Hook[] = [];
  /** The stage of a hook that decides what may run, if there is one. */
  readonly judgingStage: JobStage | undefined;

  constructor({ settings, assignment, folders }: Job) {
    const ofPlugins = assignment.plugins.flatMap((plugin, index) => {
      return installPlugin(plugin, join(folders.scratch, "plugins", String(index)), assignment.contexts.secrets);
    });
    this.#waiting = [...machineHooks(settings.hooks), ...ofPlugins];
    this.judgingStage = (["pre-bootstrap", "command"] as const).find((stage) => this.has(stage));
  }

  addRepository(job: Job, log: StepLog): void {
    this.#ofRepository = repositoryHooks(job, log);
    this.#waiting.push(...this.#ofRepository);
  }

  /** The workspace may have changed since the earlier attempt read them from it. */
  inheritRepositorys(earlier: Hooks): void {
    this.#ofRepository = earlier.#ofRepository;
    this.#waiting.push(...this.#ofRepository);
  }

  has(stage: JobStage): boolean {
    return this.#waiting.some((hook) => hook.stage === stage);
  }

  /** Runs the stage's hooks that have not run yet. The first to fail fails the job, and is thrown. */
  async run(frame: Frame, stage: JobStage, log: StepLog): Promise<void> {
    for (const hook of this.#take(stage)) {
      frame.cancelled.throwIfAborted();
      await runHook(frame, hook, log, frame.cancelled);
    }
  }

  /** For a stage that tidies up: all its hooks run, whatever became of the job or of each other. */
  async runRegardless(frame: Frame, stage: JobStage, addLog: (name: string) => StepLog): Promise<void> {
    const { abandoned } = frame.job;
    if (!this.has(stage) || abandoned.aborted) return;
    const log = addLog(`Hook ${stage}`);
    let hasFailed = false;
    log.start();
    for (const hook of this.#take(stage)) {
      await runHook(frame, hook, log, abandoned).catch((error) => {
        log.write(messageOf(error), "error");
        hasFailed = true;
      });
    }
    log.finish(hasFailed ? "failed" : "succeeded");
  }

  #take(stage: JobStage): Hook[] {
    const taken = this.#waiting.filter((hook) => hook.stage === stage);
    for (const hook of taken) this.#waiting.splice(this.#waiting.indexOf(hook), 1);
    return taken;
  }
}

async function runHook(frame: Frame, hook: Hook, log: StepLog, interrupt: AbortSignal): Promise<void> {
  const { job } = frame;
  const title = `${hook.stage} hook of ${hook.owner}`;
  const inner = { steps: {}, started: new Set<StepNode>() };
  const node: StepNode = {
    step: { run: "" },
    label: "__hook",
    provenance: { chain: [] },
    children: [],
    state: {},
    inner,
  };
  const signals = { cancelled: interrupt, stopped: interrupt };
  const step: RunningStep = { frame, node, stage: "main", log, env: {}, github: {}, outputs: {}, ...signals };
  const overrides = {
    ...hook.env,
    // A workflow that sets its own PATH loses the one on it.
    REVIEWOS_CLI: join(helperFolder(job), "reviewos"),
    REVIEWOS_HOOK: hook.stage,
    REVIEWOS_JOB_STATUS: jobStatus(frame),
    REVIEWOS_JOB_PATH: describeJob(job),
    REVIEWOS_TRUSTED: String(job.assignment.trusted),
  };
  log.write(`Run the ${title}`, "command");
  try {
    await runProcess(step, { argv: commandFor(hook.file), directory: job.folders.workspace, overrides });
  } catch (error) {
    const verb = hook.stage === "pre-bootstrap" ? "refused the job" : "failed";
    const reason = `The ${title} ${verb}. ${firstLine(messageOf(error))}`;
    frame.state.failure ??= { reason, exitStatus: error instanceof ExitFailure ? error.status : undefined };
    throw new Error(reason);
  }
}

/** The job as its workflow defines it, for a hook that judges it or stands in for its steps. */
function describeJob({ folders, assignment }: Job): string {
  const path = join(folders.scratch, `job-${crypto.randomUUID()}.json`);
  writeForJob(path, JSON.stringify(assignment.job, null, 2));
  return path;
}

/** The kernel's own complaints about these two kinds of file name neither cause. */
export function commandFor(file: string): string[] {
  const start = readFileSync(file).subarray(0, 256).toString();
  if (/^\uFEFF|^#!.*\r\n/.test(start)) {
    throw new Error("It has Windows line endings or a byte order mark. Save it without them.");
  }
  return start.startsWith("#!") || start.includes("\0") ? [file] : ["sh", "-e", file];
}
