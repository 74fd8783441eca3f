// Runs and jobs as the API and the pages show them.

import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { awaitsReview } from "../../engine/advance/environments.ts";
import type { ListedJob } from "../../engine/reading/listing.ts";
import { isToleratedFailure } from "../../engine/records/jobs.ts";
import { type Run, runPath } from "../../engine/records/runs.ts";
import { isTried } from "../../engine/records/tried.ts";
import type { Repository } from "../../forge/repositories.ts";
import { JOB_STATES, RUN_STATES, STEP_STATES } from "../../protocol/states.ts";
import type { StepRow } from "../../results/steps.ts";
import type { App } from "../../store/app.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { omittable, Time } from "../fields.ts";

export const RUN_FILTER_FIELDS = {
  sha: omittable(v.string()),
  branch: omittable(v.string()),
  event: omittable(v.string()),
  actor: omittable(v.string()),
};

export const JobSelector = v.pipe(v.union([v.number(), v.string()]), v.description("A job's id, name or key."));

const TIMES = { started_at: v.nullable(Time), finished_at: v.nullable(Time) };

function timesOf(timed: Pick<Run, "startedAt" | "finishedAt">): {
  started_at: string | null;
  finished_at: string | null;
} {
  return { started_at: isoTime(timed.startedAt), finished_at: isoTime(timed.finishedAt) };
}

export const RunSummary = v.object({
  id: v.number(),
  number: v.number(),
  attempt: v.number(),
  state: v.picklist(RUN_STATES),
  reason: v.nullable(v.string()),
  workflow: v.string(),
  title: v.string(),
  event: v.string(),
  ref: v.string(),
  branch: v.nullable(v.string()),
  sha: v.string(),
  actor: v.string(),
  trusted: v.boolean(),
  tried: v.pipe(v.boolean(), v.description("It is of somebody's working tree, and counts for nothing.")),
  awaits_approval: v.boolean(),
  url: v.string(),
  created_at: Time,
  ...TIMES,
});
export type RunSummary = v.InferOutput<typeof RunSummary>;

export function summariseRun(app: App, repository: Repository, run: Run): RunSummary {
  const { id, number, attempt, state, reason, title, event, ref, branch, sha, actor } = run;
  return {
    id,
    number,
    attempt,
    state,
    reason,
    title,
    event,
    ref,
    branch,
    sha,
    actor,
    workflow: run.workflowName,
    awaits_approval: run.awaitsApproval === 1 && state === "waiting",
    trusted: run.isTrusted === 1,
    tried: isTried(run),
    url: app.url + runPath(repository, run),
    created_at: isoTime(run.createdAt),
    ...timesOf(run),
  };
}

/** Something that a person is asked for: a dispatch's input, or a gate's field. */
export const InputField = v.object({
  name: v.string(),
  type: v.string(),
  description: v.string(),
  required: v.boolean(),
  default: v.string(),
  options: v.array(v.string()),
});
export type InputField = v.InferOutput<typeof InputField>;

export const JobSummary = v.object({
  id: v.number(),
  key: v.string(),
  name: v.string(),
  kind: v.string(),
  state: v.picklist(JOB_STATES),
  reason: v.nullable(v.string()),
  attempt: v.number(),
  tolerated: v.pipe(v.boolean(), v.description("It failed, and the workflow says that it may.")),
  group: v.nullable(v.string()),
  uploaded_by: v.nullable(v.string()),
  environment: v.nullable(v.string()),
  awaits_decision: v.pipe(v.boolean(), v.description("A person has to open it, or review its deployment.")),
  opened_by: v.nullable(v.string()),
  holds: v.pipe(v.boolean(), v.description("If a step fails, it waits there for a shell, and `reason` says so.")),
  fields: v.pipe(v.array(InputField), v.description("What a gate asks of whoever opens it.")),
  reused_from: v.pipe(
    v.nullable(v.object({ run: v.number(), job: v.number(), saved_ms: v.number() })),
    v.description("The job that ran with the same inputs, and its run's number."),
  ),
  not_reused_because: v.nullable(v.string()),
  labels: v.array(v.string()),
  runner: v.nullable(v.string()),
  pool: v.nullable(v.string()),
  outputs: v.record(v.string(), v.string()),
  queued_at: v.nullable(Time),
  ...TIMES,
});
export type JobSummary = v.InferOutput<typeof JobSummary>;

export function summariseJob(job: ListedJob): JobSummary {
  const { id, key, name, kind, state, reason, attempt, plan, reuse } = job;
  return {
    id,
    key,
    name,
    kind,
    state,
    reason,
    attempt,
    tolerated: isToleratedFailure(job),
    group: job.group ?? null,
    uploaded_by: job.uploadedBy ?? null,
    environment: plan?.steps?.environment?.name ?? null,
    awaits_decision: awaitsReview(job) || (kind === "block" && state === "paused"),
    opened_by: job.openedBy,
    holds: plan?.steps?.isHeld === true,
    fields: (plan?.block?.fields ?? []).map(({ key: field, label = "", type, required, options = [], ...rest }) => {
      return { name: field, description: label, type, required, options, default: toText(rest.default) };
    }),
    reused_from:
      reuse?.status === "reused" ? { run: reuse.runNumber, job: reuse.jobId, saved_ms: reuse.savedMs } : null,
    not_reused_because: reuse?.status === "runs" ? reuse.why : null,
    labels: plan?.steps?.demand.labels ?? [],
    runner: job.runnerName,
    pool: job.pool,
    outputs: job.outputs ?? {},
    queued_at: isoTime(job.queuedAt),
    ...timesOf(job),
  };
}

export const StepSummary = v.object({
  number: v.number(),
  name: v.string(),
  state: v.picklist(STEP_STATES),
  reason: v.nullable(v.string()),
  summary: v.nullable(v.string()),
  carried_from: v.pipe(v.nullable(v.number()), v.description("The id of the earlier attempt in which it ran.")),
  ...TIMES,
});
export type StepSummary = v.InferOutput<typeof StepSummary>;

export function summariseStep(step: StepRow): StepSummary {
  const { number, name, state, reason, summary } = step;
  return { number, name, state, reason, summary, carried_from: step.carriedFrom, ...timesOf(step) };
}
