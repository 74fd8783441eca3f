import { HOUR, isoTime, SECOND } from "../../common/time.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Retry } from "../../workflow/schema/extensions.ts";
import type { Job } from "../records/jobs.ts";
import type { Graph } from "./graph.ts";
import type { Transition } from "./transitions.ts";

// A job that kills its machine would otherwise visit every runner in the fleet.
const MOST_RUNNERS_LOST = 3;
const DEFAULT_BACKOFF_DELAY = 10 * SECOND;
const LONGEST_DELAY = 24 * HOUR;

export function retryJobs(graph: Graph, now: number): Transition[] {
  const isRetried = (job: Job): boolean => {
    if (job.runAttempt !== graph.facts.run.attempt) return false;
    // A failure that was let stand while its call was being cancelled still stands once that has ended.
    const call = graph.callOf(job);
    if (call && isFinished(call.state)) return false;
    return job.failure === "lost" ? requeuesWhenLost(job) : isWorthRetrying(job) && !graph.cancellation(job);
  };
  const retried = graph.jobs.inState("failed").filter(isRetried);
  return retried.map((job) => ({ type: "retry", job, changes: nextAttempt(job, now) }));
}

function nextAttempt({ failure, plan, runnersLost, retries, openedBy, heldAt }: Job, now: number): Partial<Job> {
  const isLost = failure === "lost";
  // An approval covers the automatic retries of what was approved.
  const kept = { runnersLost, retries: isLost ? retries : retries + 1, openedBy, heldAt };
  const delay = delayBefore(isLost ? runnersLost : kept.retries, plan?.steps?.retry);
  if (delay === 0) return kept;
  const deadline = now + delay;
  return { ...kept, state: "paused", deadline, reason: reasonToWait(deadline) };
}

function reasonToWait(deadline: number): string {
  return `Waiting until ${isoTime(deadline)} to try again.`;
}

/** The longest that its present wait can be, if that is for another try. */
export function longestRetryDelay({ deadline, reason, retries, runnersLost, plan }: Job): number | undefined {
  if (deadline === null || reason !== reasonToWait(deadline)) return undefined;
  return delayBefore(Math.max(retries, runnersLost), plan?.steps?.retry);
}

export function requeuesWhenLost({ runnersLost, plan }: Job): boolean {
  return runnersLost < MOST_RUNNERS_LOST && plan?.steps?.retry?.["lost-runner"] !== false;
}

/** A retry that names the failures it is for leaves every other alone, one with no exit status included. */
function isWorthRetrying({ plan, retries, startedAt, failure, exitStatus }: Job): boolean {
  const { attempts = 0, "exit-status": statuses, timeout, "lost-runner": lostRunner } = plan?.steps?.retry ?? {};
  if (retries >= attempts || startedAt === null) return false;
  const isNarrowed = statuses !== undefined || timeout === true || lostRunner === true;
  if (failure === "timeout") return timeout ?? !isNarrowed;
  return !isNarrowed || (exitStatus !== null && statuses?.includes(exitStatus) === true);
}

/** `retry` counts from 1. */
function delayBefore(retry: number, { backoff, delay = backoff ? DEFAULT_BACKOFF_DELAY : 0 }: Retry = {}): number {
  const factor = { constant: 1, linear: retry, exponential: 2 ** (retry - 1) }[backoff ?? "constant"];
  return Math.min(delay * factor, LONGEST_DELAY);
}
