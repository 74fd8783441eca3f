// An environment's reviewers deciding on the jobs that it holds.

import { findAccount } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { oneOf, quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { awaitsReview, environmentOf, whyBarred } from "../advance/environments.ts";
import type { Facts } from "../advance/facts.ts";
import { move } from "../advance/transitions.ts";
import {
  deleteEnvironment,
  type Environment,
  environmentNamed,
  listEnvironments,
  requireEnvironment,
} from "../records/environments.ts";
import { currentJobs, type Job } from "../records/jobs.ts";
import { inputOf, type Run, runById, startersOf } from "../records/runs.ts";
import { settle } from "../settle/settle.ts";

export function reviewDeployment(app: App, run: Run, chosen: Job[], by: string, isApproved: boolean): void {
  settle(app, run.id, (facts) => {
    const held = facts.jobs.all().filter((job) => awaitsReview(job) && chosen.some(({ id }) => id === job.id));
    return held.map((job) => {
      requireReviewer(app, facts, job, by, isApproved);
      if (isApproved) return move(job, "blocked", null, { openedBy: by });
      return move(job, "failed", `${by} rejected the deployment.`);
    });
  });
}

/** A reviewer who could approve their own run would be a rule that reads as two people and works as one. */
function requireReviewer({ db }: App, facts: Facts, job: Job, user: string, isApproved: boolean): void {
  const { name = "", reviewers = [] } = environmentOf(facts, job) ?? {};
  if (!reviewers.includes(user)) refuse("forbidden", `Only ${oneOf(reviewers)} can review ${quote(name)}.`);
  // The run has their names of the time.
  const starters = startersOf(facts.run, facts.input).map((starter) => findAccount(db, starter)?.name);
  if (isApproved && starters.includes(user)) {
    refuse("forbidden", `You started this run, so another reviewer of ${quote(name)} has to approve it.`);
  }
}

/** Who may approve and who may reject the job's deployment, or null if it is not waiting for one. */
export function decidersOf(db: Db, job: Job): { approve: string[]; reject: string[] } | null {
  const run = awaitsReview(job) ? runById(db, job.runId) : undefined;
  if (!run) return null;
  const environments = listEnvironments(db, job.repositoryId);
  const { reviewers = [] } = environmentNamed(environments, job.plan?.steps?.environment?.name) ?? {};
  const starters = startersOf(run, inputOf(db, run));
  return { approve: reviewers.filter((name) => !starters.includes(name)), reject: reviewers };
}

export type HeldDeployment = { environment: Environment; heldAt: number; awaitingReview: Job[] };

/** Each environment that holds jobs of the run, for its reviewers or for its timer. */
export function heldDeployments(db: Db, run: Run): HeldDeployment[] {
  const environments = listEnvironments(db, run.repositoryId);
  const held = currentJobs(db, run.id).filter((job) => job.state === "paused" && isHeldByEnvironment(job));
  const byEnvironment = Map.groupBy(held, ({ plan }) => environmentNamed(environments, plan?.steps?.environment?.name));
  return [...byEnvironment].flatMap(([environment, jobs]) => {
    const heldAt = Math.min(...jobs.map((job) => job.heldAt ?? run.createdAt));
    return environment ? { environment, heldAt, awaitingReview: jobs.filter(awaitsReview) } : [];
  });
}

/** Its jobs that have not reached a runner fail. Those that are running go on. */
export function removeEnvironment(app: App, repositoryId: number, name: string): void {
  app.db.transaction(() => {
    deleteEnvironment(app.db, requireEnvironment(app.db, repositoryId, name));
    reconsiderHeldJobs(app, repositoryId);
    const sql = `SELECT DISTINCT runId FROM jobs INDEXED BY jobs_claimable
                 WHERE state = 'queued' AND repositoryId = $repositoryId AND plan ->> '$.steps.environment' IS NOT NULL`;
    for (const runId of app.db.column<number>(sql, { repositoryId })) {
      settle(app, runId, (facts) => {
        return facts.jobs.inState("queued").flatMap((job) => {
          const reason = whyBarred(facts, job);
          return reason ? [move(job, "failed", reason)] : [];
        });
      });
    }
  });
}

/** After an environment's rules have changed, has each job that it holds judged by the new ones. */
export function reconsiderHeldJobs(app: App, repositoryId: number): void {
  const runIds = app.db.column<number>(
    "SELECT DISTINCT runId FROM jobs WHERE state = 'paused' AND heldAt IS NOT NULL AND repositoryId = $repositoryId",
    { repositoryId },
  );
  for (const runId of runIds) {
    settle(app, runId, ({ jobs }) => {
      const held = jobs.inState("paused").filter(isHeldByEnvironment);
      return held.map((job) => move(job, "blocked", null, { deadline: null }));
    });
  }
}

/** A retry that is only waiting out its backoff is not. */
function isHeldByEnvironment(job: Job): boolean {
  return awaitsReview(job) || (job.heldAt !== null && job.retries + job.runnersLost === 0);
}
