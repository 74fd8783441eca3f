import { HOUR, isoTime, SECOND } from "../../common/time.ts";
import type { Retry } from "../../workflow/schema/extensions.ts";
import type { Job } from "../jobs.ts";
import type { Graph } from "./graph.ts";
import type { Transition } from "./transitions.ts";

// A job that kills its machine would otherwise visit every runner in the fleet.
const MOST_RUNNERS_LOST = 3;
const DEFAULT_BACKOFF_DELAY = 10 * SECOND;
const LONGEST_DELAY = 24 * HOUR;

export function retryJobs(graph: Graph, now: number): Transition[] {
  return graph.jobs.inState("failed").flatMap((job): Transition[] => {
    if (job.runAttempt !== graph.facts.run.attempt) return [];
    const isLost = job.failure === "lost";
    if (isLost ? !requeuesWhenLost(job) : !isWorthRetrying(job) || graph.cancellation(job)) return [];

    const counts = { runnersLost: job.runnersLost, retries: job.retries + (isLost ? 0 : 1) };
    const delay = delayBefore(isLost ? counts.runnersLost : counts.retries, job.plan?.steps?.retry);
    const paused = {
      state: "paused",
      deadline: now + delay,
      reason: `Waiting until ${isoTime(now + delay)} to try again.`,
    } as const;
    // An approval covers the automatic retries of what was approved.
    const kept = { ...counts, openedBy: job.openedBy, heldAt: job.heldAt };
    return [{ type: "retry", job, changes: delay > 0 ? { ...kept, ...paused } : kept }];
  });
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
