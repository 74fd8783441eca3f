import { isFinished, type Outcome } from "../../protocol/states.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { isToleratedFailure, type Job } from "../records/jobs.ts";
import type { UploadOrigin } from "../records/runs.ts";
import type { Facts } from "./facts.ts";
import type { Roster } from "./roster.ts";

/** The first job upstream that did not succeed, and whether any of them failed. */
export type Upstream = { blocker?: { key: string; outcome: Outcome }; hasFailure: boolean };

/** The facts of a run, arranged for questions about how its jobs relate. */
export class Graph {
  readonly jobs: Roster;
  readonly #upstreams = new Map<string, Upstream>();

  constructor(readonly facts: Facts) {
    this.jobs = facts.jobs;
  }

  workflow(source: number): Workflow {
    const workflow = this.facts.workflows[source];
    if (!workflow) throw new Error(`run ${this.facts.run.id} has no usable workflow at index ${source}`);
    return workflow;
  }

  definition({ source, key }: Job): JobDefinition {
    const definition = this.workflow(source).jobs[key];
    if (!definition) throw new Error(`run ${this.facts.run.id} has no definition for the job ${key}`);
    return definition;
  }

  /** The legs of each key that one of the jobs has. */
  families(jobs: Job[]): (readonly Job[])[] {
    return [...new Set(jobs.map(({ caller, key }) => this.jobs.legs(caller, key)))];
  }

  callOf({ caller }: Job): Job | undefined {
    return this.jobs.call(caller);
  }

  unfinishedNeeds(job: Job): string[] {
    return this.definition(job).needs.filter(
      (key) => !this.jobs.legs(job.caller, key).every((leg) => isFinished(leg.state)),
    );
  }

  /** As on GitHub, a failure or a skip reaches down the whole chain, even past a job that ran with `always()`. */
  upstream(job: Job): Upstream {
    const known = this.#upstreams.get(job.caller + job.key);
    if (known) return known;
    const upstream: Upstream = { hasFailure: false };
    for (const key of this.definition(job).needs) {
      const legs = this.jobs.legs(job.caller, key);
      const outcome = combinedOutcome(legs);
      const further = legs[0] && !this.absorbsFailure(legs[0]) ? this.upstream(legs[0]) : undefined;
      upstream.blocker ??= outcome === "succeeded" ? further?.blocker : { key, outcome };
      upstream.hasFailure ||= outcome === "failed" || Boolean(further?.hasFailure);
    }
    this.#upstreams.set(job.caller + job.key, upstream);
    return upstream;
  }

  /** Such a job runs whatever became of its needs, and the jobs after it see only its own result. */
  absorbsFailure(job: Job): boolean {
    const { reviewos } = this.definition(job);
    return Boolean(reviewos?.["allow-dependency-failure"] || reviewos?.wait?.["continue-on-failure"]);
  }

  /** Where the job came from, if another job uploaded it. */
  upload({ source }: Job): UploadOrigin | undefined {
    return this.facts.input.sources[source]?.upload;
  }

  /** Why the workflow that the job belongs to is being cancelled, if it is. */
  cancellation(job: Job): string | undefined {
    const call = this.callOf(job);
    const { cancellation, reason } = this.facts.run;
    if (cancellation === "forced" || (cancellation && !call)) return reason ?? "The run was cancelled.";
    return call?.state === "cancelling" ? (call.reason ?? "The calling job was cancelled.") : undefined;
  }
}

export function countsAsFailed(job: Job): boolean {
  return job.state === "failed" && !isToleratedFailure(job);
}

/** How a set of finished jobs went, taken together. */
export function combinedOutcome(jobs: readonly Job[]): Outcome {
  if (jobs.some(countsAsFailed)) return "failed";
  if (jobs.some((job) => job.state === "cancelled")) return "cancelled";
  return jobs.every((job) => job.state === "skipped") ? "skipped" : "succeeded";
}
