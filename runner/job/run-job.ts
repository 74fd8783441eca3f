// A job from start to end: set-up, the actions' pre steps, the steps, the post steps in reverse, and the outputs.

import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Report } from "../../src/protocol/messages.ts";
import { jobFrame } from "../steps/frame.ts";
import { hasStage, type StepNode, titleOf } from "../steps/nodes.ts";
import { runStage } from "../steps/run-step.ts";
import { planSequence } from "../steps/sequence.ts";
import { keepArtifacts } from "./artifact-paths.ts";
import type { Job } from "./job.ts";
import { collectResults } from "./results.ts";
import { setUpJob } from "./set-up.ts";
import { StepLog } from "./step-log.ts";

export async function runJob(job: Job): Promise<Report> {
  let stepCount = 0;
  const addLog = (name: string): StepLog => new StepLog(job.journal, stepCount++, name);
  const frame = jobFrame(job);

  const setUp = addLog("Set up job");
  let nodes: StepNode[];
  try {
    setUp.start();
    nodes = await setUpJob(job, frame, setUp);
    setUp.finish("succeeded");
  } catch (error) {
    const outcome = job.cancelled.aborted ? "cancelled" : "failed";
    if (outcome === "failed") setUp.write(messageOf(error), "error");
    setUp.finish(outcome);
    return { outcome, reason: outcome === "failed" ? messageOf(error) : undefined, timed_out: false, outputs: [] };
  }

  const pre = nodes
    .filter((node) => hasStage(node, "pre"))
    .map((node) => ({ node, log: addLog(titleOf(node, "pre")) }));
  const runMain = planSequence(frame, job.assignment.job.steps, nodes, addLog);
  for (const { node, log } of pre) await runStage(frame, node, "pre", log);
  await runMain();
  for (const node of [...frame.started].reverse()) {
    if (hasStage(node, "post")) await runStage(frame, node, "post", addLog(titleOf(node, "post")));
  }

  const globs = job.assignment.job.reviewos?.["artifact-paths"];
  if (globs && !job.abandoned.aborted) await keepArtifacts(job, globs, addLog("Keep artifacts"));

  const { outputs, url } = collectResults(job, frame, addLog);
  if (job.cancelled.aborted) {
    const reason = frame.interruptedAt && `It was stopped at the step ${quote(frame.interruptedAt)}.`;
    return { outcome: "cancelled", reason, timed_out: false, outputs };
  }
  const { reason, exitStatus } = job.failure ?? {};
  const outcome = job.failure ? "failed" : "succeeded";
  return { outcome, reason, exit_status: exitStatus, timed_out: false, outputs, environment_url: url };
}
