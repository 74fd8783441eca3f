// What other code has to do, outside the transaction, because a job has moved.

import { isFinished, type JobState, type Outcome } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { awaitsReview, environmentOf } from "../advance/environments.ts";
import type { Facts } from "../advance/facts.ts";
import type { Job } from "../records/jobs.ts";
import { isTried } from "../records/tried.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "job.transitioned": { jobId: number; to: JobState };
    /** `reviewers` are those that an environment names. Anybody who can write may open another kind of gate. */
    "gate.reached": { jobId: number; reviewers: string[] };
    /** It may no longer be waiting for a person, whatever the reason. */
    "gate.left": { jobId: number; to: JobState; reason: string | null };
    /** Some of the run's jobs wait to hear whether they can be reused. */
    "reuse.asked": { runId: number };
    "trigger.due": { jobId: number };
    "trigger.cancelled": { runId: number; reason: string; isForced?: boolean };
    /** Whoever delivers this has to check that each user may read the repository. */
    "job.notify": { jobId: number; outcome: Outcome; users: string[] };
  }
}

/** A deploy that was cancelled did not happen either, so that counts as a failure. */
const NOTIFIED_OUTCOMES: Record<"always" | "success" | "failure", Outcome[]> = {
  always: ["succeeded", "failed", "cancelled"],
  success: ["succeeded"],
  failure: ["failed", "cancelled"],
};

export function emitJobEvents({ outbox }: App, facts: Facts, moved: Job[]): void {
  const { run, workflows } = facts;
  const isWatched = moved.length > 0 && !isTried(run) && outbox.isWanted(run.repositoryId, "job.transitioned");
  for (const job of moved) {
    const { id: jobId, kind, state, startedRunId, reason, source, key } = job;
    if (isWatched) outbox.emit(run.repositoryId, "job.transitioned", { jobId, to: state });
    if (awaitsReview(job) || (kind === "block" && state === "paused")) {
      outbox.emit(run.repositoryId, "gate.reached", { jobId, reviewers: environmentOf(facts, job)?.reviewers ?? [] });
    } else if (kind === "block" ? isFinished(state) : job.heldAt !== null && job.startedAt === null) {
      outbox.emit(run.repositoryId, "gate.left", { jobId, to: state, reason });
    }
    if (kind === "trigger" && state === "running") outbox.emit(run.repositoryId, "trigger.due", { jobId });
    if (startedRunId !== null && state === "cancelled") {
      const isForced = Boolean(job.isForced);
      outbox.emit(run.repositoryId, "trigger.cancelled", { runId: startedRunId, reason: reason ?? "", isForced });
    }

    // A stranger's pull request must not be a way to message the maintainers.
    if (!isFinished(state) || !run.isTrusted) continue;
    const recipients = workflows[source]?.jobs[key]?.reviewos?.notify ?? [];
    const users = recipients
      .filter((one) => NOTIFIED_OUTCOMES[one.if].includes(state))
      .map(({ user }) => user.replace("@", ""));
    if (users.length > 0) {
      outbox.emit(run.repositoryId, "job.notify", { jobId, outcome: state, users: [...new Set(users)] });
    }
  }
}
