// A job from start to end: set-up, the actions' pre steps, the steps, the post steps in reverse, and the outputs.

import { messageOf } from "../../src/common/refusal.ts";
import { quote } from "../../src/common/words.ts";
import type { Report } from "../../src/protocol/messages.ts";
import { resolveText } from "../../src/workflow/expressions/template.ts";
import { type Frame, jobFrame, scopeOf } from "../steps/frame.ts";
import { hasStage, type StepNode, titleOf } from "../steps/nodes.ts";
import { runStage } from "../steps/run-step.ts";
import { planSequence } from "../steps/sequence.ts";
import { keepArtifacts } from "./artifact-paths.ts";
import type { Job } from "./job.ts";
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

  const outputs = collectOutputs(job, frame, addLog);
  if (job.cancelled.aborted) {
    const reason = frame.interruptedAt && `It was stopped at the step ${quote(frame.interruptedAt)}.`;
    return { outcome: "cancelled", reason, timed_out: false, outputs };
  }
  const { reason, exitStatus } = job.failure ?? {};
  return { outcome: job.failure ? "failed" : "succeeded", reason, exit_status: exitStatus, timed_out: false, outputs };
}

function collectOutputs(job: Job, frame: Frame, addLog: (name: string) => StepLog): Report["outputs"] {
  const outputs: Report["outputs"] = [];
  const findings: { level: "warning" | "error"; message: string }[] = [];
  for (const [name, template] of Object.entries(job.assignment.job.outputs ?? {})) {
    try {
      const value = resolveText(template, scopeOf(frame));
      if (job.journal.masker.mask(value) !== value) {
        findings.push({ level: "warning", message: `The output ${quote(name)} may hold a secret, so it is left out.` });
      } else if (value) outputs.push([name, value]);
    } catch (error) {
      const message = `The output ${quote(name)} is broken. ${messageOf(error)}`;
      findings.push({ level: "error", message });
      job.failure ??= { reason: message };
    }
  }
  if (findings.length === 0) return outputs;

  const log = addLog("Complete job");
  log.start();
  for (const finding of findings) log.annotate(finding);
  log.finish(findings.some(({ level }) => level === "error") ? "failed" : "succeeded");
  return outputs;
}
