// A job from start to end: set-up, the actions' pre steps, the steps, the post steps in reverse, and the outputs.
// Hooks lie around and between those.

import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Report } from "../../src/protocol/messages.ts";
import { Hooks } from "../hooks/hooks.ts";
import { NO_MACHINE } from "../machine/machine.ts";
import { jobFrame } from "../steps/frame.ts";
import { hasStage, titleOf } from "../steps/nodes.ts";
import { runStage } from "../steps/run-step.ts";
import type { Frame, StepNode } from "../steps/running-step.ts";
import { planSequence } from "../steps/sequence.ts";
import { keepArtifacts } from "./artifact-paths.ts";
import type { Job } from "./job.ts";
import { collectResults } from "./results.ts";
import { setUpJob } from "./set-up.ts";
import { StepLog } from "./step-log.ts";

type AddLog = (name: string) => StepLog;

export async function runJob(job: Job): Promise<Report> {
  let stepCount = 0;
  const addLog: AddLog = (name) => new StepLog(job.journal, stepCount++, name);
  const frame = jobFrame(job);
  const hooks = new Hooks(job);

  const nodes = await runPhase(frame, addLog("Set up job"), (log) => setUpJob(frame, hooks, log));
  if (nodes && hooks.has("command")) {
    await runPhase(frame, addLog("Hook command"), (log) => hooks.run(frame, "command", log));
  } else if (nodes) await runSteps(frame, nodes, addLog);

  if (frame.job.machine !== NO_MACHINE) {
    await hooks.runRegardless(frame, "post-command", addLog);
    await hooks.runRegardless(frame, "pre-artifact", addLog);
    const globs = job.assignment.job.reviewos?.["artifact-paths"];
    if (nodes && globs && !job.stopped.aborted) await keepArtifacts(frame.job, globs, addLog("Keep artifacts"));
    await hooks.runRegardless(frame, "post-artifact", addLog);
    await hooks.runRegardless(frame, "pre-exit", addLog);
  }

  const { outputs, url } = nodes ? collectResults(frame, addLog) : { outputs: [], url: undefined };
  if (job.cancelled.aborted) {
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

async function runSteps(frame: Frame, nodes: StepNode[], addLog: AddLog): Promise<void> {
  const pre = nodes
    .filter((node) => hasStage(node, "pre"))
    .map((node) => ({ node, log: addLog(titleOf(node, "pre")) }));
  const runMain = planSequence(frame, frame.job.assignment.job.steps, nodes, addLog);
  for (const { node, log } of pre) await runStage(frame, node, "pre", log);
  await runMain();
  for (const node of [...frame.started].reverse()) {
    if (hasStage(node, "post")) await runStage(frame, node, "post", addLog(titleOf(node, "post")));
  }
}
