import { count, duration } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Job } from "../jobs.ts";
import type { Graph } from "./graph.ts";
import { move, stop, type Transition } from "./transitions.ts";

// A job that kills its machine would otherwise visit every runner in the fleet.
const MOST_RUNNERS_LOST = 3;

export function expireTimers(graph: Graph, now: number): Transition[] {
  return graph.facts.jobs.flatMap((job) => {
    if (isFinished(job.state)) return [];
    if (job.leaseExpiresAt !== null && job.leaseExpiresAt <= now) return [loseRunner(job)];
    return job.deadline !== null && job.deadline <= now ? passDeadline(graph, job, now) : [];
  });
}

function loseRunner(job: Job): Transition {
  if (job.state === "cancelling") return endCancelling(job);
  const runnersLost = job.runnersLost + 1;
  const reason =
    runnersLost < MOST_RUNNERS_LOST
      ? "Its runner stopped answering, so the job was queued again."
      : `${count(runnersLost, "runner")} stopped answering while running this job, so it is not tried again.`;
  return move(job, "failed", reason, { failure: "lost", runnersLost });
}

function passDeadline({ facts }: Graph, job: Job, now: number): Transition[] {
  if (job.state === "cancelling") return [endCancelling(job)];
  if (job.state === "running") {
    const limit = count(job.plan?.steps?.timeoutMinutes ?? 0, "minute");
    return stop(job, `The job ran past its limit of ${limit} (timeout-minutes).`, now, { failure: "timeout" });
  }
  const obstacle = facts.whyUnclaimable(job);
  if (!obstacle) return [move(job, job.state, job.reason, { deadline: now + facts.longestUnclaimed })];
  return [move(job, "failed", `Nothing could take this job for ${duration(facts.longestUnclaimed)}. ${obstacle}`)];
}

function endCancelling(job: Job): Transition {
  return move(job, job.failure === "timeout" ? "failed" : "cancelled", job.reason);
}

export function retryJobs(graph: Graph): Transition[] {
  return graph.facts.jobs
    .filter((job) => job.failure === "lost" && job.runnersLost < MOST_RUNNERS_LOST)
    .map((job) => ({ type: "retry", job, reason: null, runnersLost: job.runnersLost }));
}
