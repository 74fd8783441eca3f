import { MINUTE } from "../../common/time.ts";
import { isFinished, type JobState, type RunState } from "../../protocol/states.ts";
import type { Job, Plan } from "../records/jobs.ts";
import type { Run, Source } from "../records/runs.ts";
import type { Member } from "./facts.ts";

const TIME_TO_REPORT_FORCED = MINUTE;

export type JobChanges = Partial<Omit<Job, "id" | "state" | "reason">>;

export type NewJob = Pick<Job, "caller" | "key" | "source" | "kind" | "name">;

/** One of the jobs that a definition becomes. One that will never start says so here. */
export type PlannedLeg = { name: string; plan: Plan; ending?: { state: "failed" | "skipped"; reason: string } };

export type Transition =
  | { type: "create"; job: NewJob }
  | { type: "plan"; job: Job; legs: PlannedLeg[] }
  | { type: "move"; job: Job; to: JobState; reason: string | null; changes?: JobChanges }
  /** Replaces a finished job with a new attempt at the same plan. */
  | { type: "retry"; job: Job; changes?: Partial<Job> }
  /** Moves a finished job into the run's history, so that it is created and planned afresh. */
  | { type: "retire"; job: Job }
  | { type: "join"; group: string; job?: Job }
  | { type: "leave"; group?: string; job?: Job }
  | { type: "take event"; id: number }
  | { type: "change sources"; sources: Source[] }
  | { type: "displace"; member: Member; reason: string }
  | { type: "approve run" }
  | { type: "cancel run"; cancellation: NonNullable<Run["cancellation"]>; reason: string }
  | { type: "move run"; to: RunState; reason: string | null };

export function move(job: Job, to: JobState, reason: string | null = null, changes?: JobChanges): Transition {
  return { type: "move", job, to, reason, changes };
}

/** Leaves the job where it is, and says why unless it already does. */
export function hold(job: Job, reason: string): Transition[] {
  return job.reason === reason ? [] : [move(job, job.state, reason)];
}

/** Stops a job. One that is running has to be asked, and is given time to clean up. */
export function stop(job: Job, reason: string, now: number, changes?: JobChanges): Transition[] {
  if (isFinished(job.state) || job.state === "cancelling") return [];
  if (job.state !== "running") return [move(job, "cancelled", reason)];
  const steps = job.plan?.steps;
  const deadline = steps ? Math.ceil(now + (steps.cancelTimeoutMinutes + 1) * MINUTE) : null;
  return [move(job, "cancelling", reason, { ...changes, deadline })];
}

/** Stops a job and leaves it no time to clean up, also if it has been asked to stop already. */
export function forceStop(job: Job, reason: string, now: number): Transition[] {
  if (isFinished(job.state) || job.isForced) return [];
  if (job.state !== "running" && job.state !== "cancelling") return [move(job, "cancelled", reason)];
  const deadline = job.plan?.steps ? now + TIME_TO_REPORT_FORCED : null;
  return [move(job, "cancelling", job.state === "cancelling" ? job.reason : reason, { isForced: 1, deadline })];
}
