// A job from start to end: set-up, the actions' pre steps, the steps, the post steps in reverse, and the outputs.
// Hooks lie around and between those.

import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Report } from "../../src/protocol/messages.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { carryOn, type KeptState } from "../kept/carry-on.ts";
import { Checkpoints } from "../kept/checkpoint.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import type { ShellAccess } from "../shells/shell-access.ts";
import { hasStage, titleOf } from "../steps/nodes.ts";
import { runStage } from "../steps/run-step.ts";
import type { Frame, StepNode } from "../steps/running-step.ts";
import { listSteps, type Program, runSequence } from "../steps/sequence.ts";
import { keepArtifacts } from "./artifact-paths.ts";
import { collectResults } from "./results.ts";
import { setUpJob } from "./set-up.ts";
import { StepLog } from "./step-log.ts";

type AddLog = (name: string) => StepLog;

export type JobRun = {
  frame: Frame;
  hooks: Hooks;
  shellAccess: ShellAccess;
  /** What it carries on from, if it does not start at the beginning. */
  earlier?: Required<KeptState>;
  /** Its machine is kept if it fails. */
  isKeepable: boolean;
};

export async function runJob(run: JobRun): Promise<{ report: Report; checkpoints?: Checkpoints }> {
  const { frame, hooks, shellAccess, earlier } = run;
  const { job } = frame;
  let stepCount = 0;
  const addLog: AddLog = (name) => new StepLog(job.journal, stepCount++, name);

  const nodes = await runPhase(frame, addLog("Set up job"), (log) => {
    return earlier ? carryOn(frame, hooks, earlier, log) : setUpJob(frame, hooks, log);
  });
  shellAccess.admit();
  let checkpoints: Checkpoints | undefined;
  if (nodes && hooks.has("command")) {
    await runPhase(frame, addLog("Hook command"), (log) => hooks.run(frame, "command", log));
  } else if (nodes) {
    const program = earlier ? carryOverSteps(earlier, addLog) : await runPreSteps(frame, nodes, addLog);
    checkpoints = run.isKeepable ? new Checkpoints(frame, program) : undefined;
    await runSteps(run, program, checkpoints, addLog);
  }
  await shellAccess.wait(addLog);

  if (frame.job.machine !== NO_MACHINE) {
    await hooks.runRegardless(frame, "post-command", addLog);
    await hooks.runRegardless(frame, "pre-artifact", addLog);
    const globs = job.assignment.job.reviewos?.["artifact-paths"];
    if (nodes && globs && !job.stopped.aborted) await keepArtifacts(frame.job, globs, addLog("Keep artifacts"));
    await hooks.runRegardless(frame, "post-artifact", addLog);
    await hooks.runRegardless(frame, "pre-exit", addLog);
  }
  return { report: conclude(run, nodes !== undefined, addLog), checkpoints };
}

function conclude({ frame, shellAccess }: JobRun, wasSetUp: boolean, addLog: AddLog): Report {
  const { outputs, url } = wasSetUp ? collectResults(frame, addLog) : { outputs: [], url: undefined };
  if (frame.job.cancelled.aborted && !shellAccess.wasReleased) {
    const reason = frame.interruptedAt && `It was stopped at the step ${quote(frame.interruptedAt)}.`;
    return { outcome: "cancelled", reason, timed_out: false, outputs };
  }
  const { reason, exitStatus } = frame.state.failure ?? {};
  const outcome = frame.state.failure ? "failed" : "succeeded";
  return { outcome, reason, exit_status: exitStatus, timed_out: false, outputs, environment_url: url };
}

/** A row of the job's page that is not a step. If it throws, the job has failed and there is no result. */
async function runPhase<Result>(
  { job, state }: Frame,
  log: StepLog,
  work: (log: StepLog) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    log.start();
    const result = await work(log);
    log.finish("succeeded");
    return result;
  } catch (error) {
    if (!job.cancelled.aborted) log.write(messageOf(error), "error");
    state.failure ??= { reason: messageOf(error) };
    log.finish(job.cancelled.aborted ? "cancelled" : "failed");
    return undefined;
  }
}

/** Every step is on the job's page before the first of them runs. */
async function runPreSteps(frame: Frame, nodes: StepNode[], addLog: AddLog): Promise<Program> {
  const { steps } = frame.job.assignment.job;
  const pre = nodes
    .filter((node) => hasStage(node, "pre"))
    .map((node) => ({ node, log: addLog(titleOf(node, "pre")) }));
  const logs = listSteps(steps, nodes, addLog);
  for (const { node, log } of pre) await runStage(frame, node, "pre", log);
  return { steps, nodes, index: 0, preLogs: pre.map(({ log }) => log), logs };
}

function carryOverSteps({ checkpoint, frame }: Required<KeptState>, addLog: AddLog): Program {
  const { steps, nodes, index } = checkpoint;
  const { id } = frame.job.assignment;
  const preLogs = checkpoint.preLogs.map((earlier) => {
    const log = addLog(earlier.name);
    log.carryOver(earlier, id);
    return log;
  });
  const logs = listSteps(steps, nodes, addLog);
  for (const step of flattenSteps(steps.slice(0, index)))
    logs.get(step)?.carryOver(checkpoint.logs.get(step) as StepLog, id);
  return { steps, nodes, index, preLogs, logs };
}

async function runSteps(
  { frame, shellAccess }: JobRun,
  program: Program,
  checkpoints: Checkpoints | undefined,
  addLog: AddLog,
): Promise<void> {
  let hasWaited = false;
  await runSequence(frame, program, {
    before: (index, hasBackground) => checkpoints?.beforeStep(index, hasBackground),
    async after() {
      await checkpoints?.afterStep();
      if (!frame.state.failure || hasWaited) return;
      // Before any step that tidies up, so that the machine is just as the failure left it.
      hasWaited = true;
      await shellAccess.wait(addLog);
    },
  });
  await shellAccess.wait(addLog);
  for (const node of [...frame.started].reverse()) {
    if (hasStage(node, "post")) await runStage(frame, node, "post", addLog(titleOf(node, "post")));
  }
}
