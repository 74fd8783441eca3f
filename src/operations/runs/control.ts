// Stopping runs, letting them go on, and running them again.

import * as v from "valibot";
import { actorName } from "../../accounts/actor.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { count } from "../../common/words.ts";
import { decideForkRun } from "../../engine/control/approval.ts";
import * as cancellation from "../../engine/control/cancellation.ts";
import * as deletion from "../../engine/control/delete-run.ts";
import * as gates from "../../engine/control/gates.ts";
import { rerun } from "../../engine/control/rerun.ts";
import { selectJobs } from "../../engine/reading/listing.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { findRun } from "../../engine/records/runs.ts";
import { AnyObject, Name, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { JobSelector, RunSummary, summariseRun } from "./shapes.ts";

const OneRun = v.object({ run: RunSummary });

function currently({ app, repository }: RepositoryContext, number: number): { run: RunSummary } {
  return { run: summariseRun(app, repository, findRun(app.db, repository, number)) };
}

/** A key can select all the legs of a large matrix. */
function namesOf(jobs: Job[]): string {
  const [first, ...others] = jobs.map(({ name }) => name);
  return others.length > 0 ? `${first} and ${count(others.length, "other")}` : (first ?? "");
}

export const cancelRun = repositoryOperation({
  route: "POST /api/repos/workflow-runs/cancel",
  summary: "Cancel a run. With force, also stop the jobs and steps that run on cancellation",
  ability: "workflow:control",
  audit: "run.cancelled",
  input: v.object({ number: Positive, force: v.optional(YesOrNo, false) }),
  output: OneRun,
  commit: (context, { number, force }) => {
    const { app, actor, repository } = context;
    cancellation.cancelRun(app, findRun(app.db, repository, number), `Cancelled by ${actorName(actor)}.`, force);
    return currently(context, number);
  },
});

export const cancelJob = repositoryOperation({
  route: "POST /api/repos/workflow-runs/cancel-job",
  summary: "Cancel one job of a run. With force, also stop the steps that run on cancellation",
  ability: "workflow:control",
  audit: "job.cancelled",
  input: v.object({ number: Positive, job: JobSelector, force: v.optional(YesOrNo, false) }),
  output: OneRun,
  commit: (context, { number, job, force }) => {
    const { app, actor, repository } = context;
    const run = findRun(app.db, repository, number);
    const chosen = selectJobs(app.db, run, job);
    context.addToAudit({ job_name: namesOf(chosen) });
    cancellation.cancelJobs(app, run, chosen, `Cancelled by ${actorName(actor)}.`, force);
    return currently(context, number);
  },
});

export const rerunRun = repositoryOperation({
  route: "POST /api/repos/workflow-runs/rerun",
  summary: "Start a new attempt at a run: all of it, what failed, or one job and those that need it",
  ability: "workflow:control",
  audit: "run.rerun",
  input: v.object({
    number: Positive,
    scope: v.optional(v.picklist(["all", "failed", "job"])),
    job: omittable(JobSelector),
    from_failed_step: v.optional(v.pipe(YesOrNo, v.description("Start at the failed step, on the kept machine."))),
    hold: v.optional(v.pipe(YesOrNo, v.description("Stop at a failure, and wait there for a shell."))),
  }),
  output: OneRun,
  commit: (context, { number, job, scope: written, from_failed_step: fromFailedStep, hold }) => {
    const { app, actor, repository } = context;
    const isDebugging = fromFailedStep || hold;
    const scopeWithoutJob = isDebugging ? "failed" : "all";
    const scope = written ?? (job === undefined ? scopeWithoutJob : "job");
    if (isDebugging && scope === "all") refuse("invalid", 'scope: must be "failed" or "job" to hold or carry on.');
    const run = findRun(app.db, repository, number);
    const chosen = scope === "job" ? selectJobs(app.db, run, job ?? refuse("invalid", "job: is required")) : scope;
    if (typeof chosen !== "string") context.addToAudit({ job_name: namesOf(chosen) });
    rerun(app, run, chosen, actorName(actor), { fromFailedStep, hold });
    return currently(context, number);
  },
});

export const approveForkRun = repositoryOperation({
  route: "POST /api/repos/workflow-runs/approve-fork",
  summary: "Approve or refuse the run of a fork's pull request. An approved run stays untrusted",
  ability: "workflow:approve",
  audit: "fork_run.decided",
  input: v.object({ number: Positive, decision: v.optional(v.picklist(["approve", "refuse", "reject"]), "approve") }),
  output: OneRun,
  commit: (context, { number, decision }) => {
    const { app, actor, repository } = context;
    decideForkRun(app, findRun(app.db, repository, number), decision === "approve", actorName(actor));
    return currently(context, number);
  },
});

export const openGate = repositoryOperation({
  route: "POST /api/repos/workflow-runs/approve",
  summary: "Open or reject a gate, or a deployment that awaits review. A gate's inputs become its outputs",
  ability: "workflow:approve",
  audit: "gate.decided",
  input: v.object({
    number: Positive,
    job: JobSelector,
    inputs: v.optional(AnyObject, {}),
    decision: v.optional(v.picklist(["approve", "reject"]), "approve"),
  }),
  output: OneRun,
  commit: (context, { number, job, inputs, decision }) => {
    const { app, actor, repository } = context;
    const run = findRun(app.db, repository, number);
    const verdict = { by: actorName(actor), inputs, isApproved: decision === "approve" };
    const decided = gates.decideGate(app, run, selectJobs(app.db, run, job), verdict);
    const environments = new Set(decided.flatMap(({ plan }) => plan?.steps?.environment?.name ?? []));
    context.addToAudit({
      job_name: namesOf(decided),
      sha: run.sha,
      environments: [...environments].join(", ") || undefined,
    });
    return currently(context, number);
  },
});

export const sendRunEvent = repositoryOperation({
  route: "POST /api/repos/workflow-runs/event",
  summary: "Send an event that a job of the run awaits, now or later. With a key, sending it again changes nothing",
  ability: "workflow:dispatch",
  audit: "run_event.sent",
  input: v.object({ number: Positive, event: Name, payload: v.optional(AnyObject, {}), key: omittable(Name) }),
  output: v.object({ ...OneRun.entries, duplicate: v.boolean() }),
  commit: (context, { number, event: name, payload, key }) => {
    const { app, actor, repository } = context;
    const isNew = gates.sendEvent(app, findRun(app.db, repository, number), {
      name,
      payload,
      key,
      sender: actorName(actor),
    });
    return { ...currently(context, number), duplicate: !isNew };
  },
});

export const deleteRun = repositoryOperation({
  route: "POST /api/repos/workflow-runs/delete",
  summary: "Delete a run that has finished, with its logs and artifacts. Its checks stay on its commit",
  ability: "workflow:control",
  audit: "run.deleted",
  input: v.object({ number: Positive }),
  output: v.object({}),
  commit: ({ app, repository }, { number }) => {
    deletion.deleteRun(app, findRun(app.db, repository, number));
    return {};
  },
});
