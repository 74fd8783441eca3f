import { duration } from "../../common/time.ts";
import { count } from "../../common/words.ts";
import type { Job } from "../records/jobs.ts";
import { endWait } from "./control.ts";
import type { Graph } from "./graph.ts";
import { requeuesWhenLost } from "./retry.ts";
import { awaitsReuse, letRun } from "./reuse.ts";
import { move, stop, type Transition } from "./transitions.ts";

export function expireTimers(graph: Graph, now: number): Transition[] {
  return graph.jobs.overdue(now).flatMap((job) => {
    return job.leaseExpiresAt !== null && job.leaseExpiresAt <= now ? [loseRunner(job)] : passDeadline(graph, job, now);
  });
}

/** `what` says what happened, if the runner did not simply go quiet. */
export function loseRunner(job: Job, what?: string): Transition {
  if (job.state === "cancelling") return endCancelling(job);
  const runnersLost = job.runnersLost + 1;
  const who = runnersLost === 1 ? "Its runner" : count(runnersLost, "runner");
  const outcome = requeuesWhenLost({ ...job, runnersLost }) ? "the job was queued again" : "the job is not tried again";
  return move(job, "failed", `${what ?? `${who} stopped answering`}, so ${outcome}.`, { failure: "lost", runnersLost });
}

function passDeadline({ facts }: Graph, job: Job, now: number): Transition[] {
  if (job.state === "cancelling") return [endCancelling(job)];
  if (awaitsReuse(job)) return [letRun(job, "Its inputs could not be worked out in time.")];
  if (job.state === "paused") {
    return [job.plan?.await ? endWait(job, job.plan.await) : move(job, "blocked", null, { deadline: null })];
  }
  if (job.state === "running") {
    const limit = count(job.plan?.steps?.timeoutMinutes ?? 0, "minute");
    return stop(job, `The job ran past its limit of ${limit} (timeout-minutes).`, now, { failure: "timeout" });
  }
  const obstacle = facts.unclaimable.get(job.id);
  if (!obstacle) return [move(job, job.state, job.reason, { deadline: now + facts.longestUnclaimed })];
  return [move(job, "failed", `Nothing could take this job for ${duration(facts.longestUnclaimed)}. ${obstacle}`)];
}

function endCancelling(job: Job): Transition {
  return move(job, job.failure === "timeout" ? "failed" : "cancelled", job.reason);
}
