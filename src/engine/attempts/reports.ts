// What a runner says about a job that it holds.

import { isObject, mapValues } from "../../common/json.ts";
import { pause, SECOND } from "../../common/time.ts";
import { isWebAddress, recordDeployment } from "../../forge/deployments.ts";
import { requireRepository } from "../../forge/repositories.ts";
import type { Masker } from "../../protocol/masking.ts";
import { LARGEST_OUTPUTS_BYTES, type LogChunk, type Report } from "../../protocol/messages.ts";
import { isFinished } from "../../protocol/states.ts";
import { recordAnnotations } from "../../results/annotations.ts";
import { bytesOf } from "../../results/log-file.ts";
import { appendLog, closeLog } from "../../results/log-writer.ts";
import { firstVisitor } from "../../results/shell-visits.ts";
import { recordSteps } from "../../results/steps.ts";
import { type App, announce } from "../../store/app.ts";
import { environmentOf } from "../advance/environments.ts";
import type { Facts } from "../advance/facts.ts";
import { move, type Transition } from "../advance/transitions.ts";
import { maskerFor, requireLease } from "../claims/leases.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { recordKeptMachine } from "../records/kept-machines.ts";
import { isTried } from "../records/tried.ts";
import { type Cause, settle } from "../settle/settle.ts";

export async function recordProgress(
  app: App,
  job: Job,
  { chunk, blocks, steps, annotations }: LogChunk,
  leaving: AbortSignal,
): Promise<void> {
  const masker = maskerFor(app, requireLease(job));
  // A runner sends one chunk at a time, so a slow answer slows its job down and loses nothing.
  const { log_bytes_per_second: rate } = app.settings;
  if (rate) await pause((bytesOf(blocks) / rate) * SECOND, leaving);
  await appendLog(app, job, chunk, blocks, masker);
  if (steps.length + annotations.length === 0) return;
  await app.db.batched(() => {
    // The lease may have been lost while the log was being written.
    requireLease(jobById(app.db, job.id) ?? job);
    recordSteps(app.db, job.id, steps, masker);
    recordAnnotations(app.db, job.id, annotations, masker);
    announce(app, `run:${job.runId}`);
  });
}

/** Ends the attempt. A report that is sent again changes nothing; one from a runner that was given up on is refused. */
export async function recordReport(app: App, job: Job, report: Report): Promise<void> {
  const isRepeat = isFinished(job.state) && job.outputs !== null;
  if (isRepeat) return;
  const masker = maskerFor(app, requireLease(job));
  await closeLog(app, job, masker);
  const cause: Cause = (facts) => {
    const current = facts.jobs.withId(job.id);
    if (!current || isFinished(current.state)) return [];
    recordDeploymentOf(app, facts, current, report, masker);
    if (report.kept)
      recordKeptMachine(
        app,
        job.id,
        mapValues(report.kept, (text) => text && masker.mask(text)),
      );
    const visitor = firstVisitor(app.db, job.id);
    return [visitor ? concludeVisited(current, report, masker, visitor) : conclude(current, report, masker)];
  };
  await app.db.batched(() => settle(app, job.runId, cause));
}

function recordDeploymentOf(app: App, facts: Facts, job: Job, report: Report, masker: Masker): void {
  const { run, input } = facts;
  const planned = job.plan?.steps?.environment;
  if (!planned?.isDeployment || !run.isTrusted || isTried(run) || report.outcome === "cancelled") return;
  const { environment_url: url = "" } = report;
  const { pull_request: pull } = input.payload;
  recordDeployment(app, requireRepository(app.db, run.repositoryId), {
    environment: (environmentOf(facts, job) ?? planned).name,
    sha: run.sha,
    ref: run.ref,
    url: isWebAddress(url) && masker.mask(url) === url ? url : undefined,
    // What the closing of a pull request deploys is a release, or the removal of a preview, and never a preview.
    pullNumber: isObject(pull) && pull.state === "open" ? Number(pull.number) : undefined,
    runNumber: run.number,
    actor: run.attemptActor,
    hasFailed: report.outcome === "failed",
  });
}

function conclude(job: Job, report: Report, masker: Masker): Transition {
  if (Buffer.byteLength(report.outputs.flat().join("")) > LARGEST_OUTPUTS_BYTES) {
    return move(job, "failed", "The job's outputs are over the limit of 1 MiB. Use an artifact.", { outputs: {} });
  }
  const outputs = Object.fromEntries(report.outputs.filter(([, value]) => masker.mask(value) === value));
  const reported = report.reason === undefined ? null : masker.mask(report.reason);
  if (report.timed_out || job.failure === "timeout") {
    return move(job, "failed", reported ?? job.reason, { outputs, failure: "timeout" });
  }
  const reason = report.outcome === "cancelled" ? (job.reason ?? reported) : reported;
  return move(job, report.outcome, reason, { outputs, exitStatus: report.exit_status ?? null });
}

/** Whatever its steps did, a person may have made them do it. So it never passes, and hands nothing on. */
function concludeVisited(job: Job, report: Report, masker: Masker, visitor: string): Transition {
  const ending = report.outcome === "succeeded" ? "Its steps passed." : masker.mask(report.reason ?? job.reason ?? "");
  const verdict = `${visitor} had a shell in this job, so it does not count as passing. Re-run the whole job for a result.`;
  const state = report.outcome === "cancelled" ? "cancelled" : "failed";
  return move(job, state, `${ending} ${verdict}`.trim(), { outputs: {}, failure: "visited" });
}
