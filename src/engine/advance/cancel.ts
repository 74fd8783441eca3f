import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import type { Job } from "../records/jobs.ts";
import { conditionHolds } from "./contexts.ts";
import { countsAsFailed, type Graph } from "./graph.ts";
import { forceStop, stop, type Transition } from "./transitions.ts";

/** Carries the cancellation of a run or a call to its jobs, except those whose `if` still holds. */
export function spreadCancellation(graph: Graph, now: number): Transition[] {
  const { cancellation } = graph.facts.run;
  if (!cancellation && graph.jobs.calls().every(({ state }) => state !== "cancelling")) return [];
  return graph.jobs.all().flatMap((job) => {
    const reason = isFinished(job.state) ? undefined : graph.cancellation(job);
    if (!reason) return [];
    if (cancellation === "forced" || graph.callOf(job)?.isForced) return forceStop(job, reason, now);
    return survivesCancellation(graph, job) ? [] : stop(job, reason, now);
  });
}

function survivesCancellation(graph: Graph, job: Job): boolean {
  // A job that is still waiting is asked when its needs have finished.
  if (!job.plan) return graph.definition(job).if !== undefined;
  try {
    return conditionHolds(graph, job);
  } catch (error) {
    if (error instanceof ExpressionError) return false;
    throw error;
  }
}

export function failFast(graph: Graph, now: number): Transition[] {
  return graph.families(graph.jobs.inState("failed")).flatMap((legs) => {
    // A leg that failed in an earlier attempt must not cancel one that is being run again.
    const failed = legs.find((leg) => leg.plan?.failFast && countsAsFailed(leg) && isFromThisAttempt(graph, leg));
    if (!failed) return [];
    return legs.flatMap((leg) => stop(leg, `${quote(failed.name)} failed, and fail-fast is on.`, now));
  });
}

function isFromThisAttempt(graph: Graph, job: Job): boolean {
  return job.runAttempt === graph.facts.run.attempt;
}

/** `cancel-on-build-failing`: stops the jobs that asked to be stopped once the run cannot succeed. */
export function cancelOnFailure(graph: Graph, now: number): Transition[] {
  const failed = graph.jobs.inState("failed").find((job) => countsAsFailed(job) && isFromThisAttempt(graph, job));
  if (!failed) return [];
  const willing = graph.jobs.all().filter((job) => graph.definition(job).reviewos?.["cancel-on-build-failing"]);
  return willing.flatMap((job) => stop(job, `${quote(failed.name)} failed, and cancel-on-build-failing is on.`, now));
}
