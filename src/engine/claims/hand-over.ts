// Gives one job to one runner.
import { revokeJobToken } from "../../accounts/tokens.ts";
import { Refusal } from "../../common/refusal.ts";
import { MINUTE, SECOND } from "../../common/time.ts";
import { type Demand, fits } from "../../fleet/matching.ts";
import type { Runner } from "../../fleet/runners.ts";
import type { Assignment } from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import { environmentPause, whyBarred } from "../advance/environments.ts";
import type { Facts } from "../advance/facts.ts";
import { Graph } from "../advance/graph.ts";
import { move, type Transition } from "../advance/transitions.ts";
import { takeOverFromEarlier } from "../control/carry-on.ts";
import type { Job } from "../records/jobs.ts";
import { traceClaim } from "../reuse/traces.ts";
import { settle } from "../settle/settle.ts";
import { buildAssignment } from "./assignment.ts";
import type { Candidate } from "./job-queue.ts";
import { dereferenced, type Fetched, referencesIn, storedSecrets } from "./job-secrets.ts";
import { grantLease } from "./leases.ts";

// The runner enforces the timeout and can name the step. The server's is for a runner that does not.
const TIMEOUT_GRACE = 30 * SECOND;

/** Neither, if the job cannot be handed out after all. It has then left the queue, with the reason. */
export type HandOver = { assignment?: Assignment; unfetched?: string[] };

export type Claimant = { runner: Runner; nonce?: string; fetched: Fetched };

/** The job is queued, or is already this runner's and is handed over again. */
export function handOver(app: App, { id, runId }: Candidate, { runner, nonce, fetched }: Claimant): HandOver {
  const result: HandOver = {};
  settle(app, runId, (facts, now) => {
    const job = facts.jobs.withId(id);
    if (!job || (job.state !== "queued" && job.runnerId !== runner.id)) throw new Error(`job ${id} cannot be claimed`);
    const withdrawal = job.state === "queued" && withdraw(facts, job, runner, now);
    if (withdrawal) return [withdrawal];

    try {
      const graph = new Graph(facts);
      const stored = storedSecrets(app, graph, job, runner);
      const unfetched = referencesIn(stored).filter((reference) => !fetched.has(reference));
      if (unfetched.length > 0) {
        result.unfetched = unfetched;
        return [];
      }
      if (job.state !== "queued") revokeJobToken(app.db, id);
      else takeOverFromEarlier(app, job);
      result.assignment = buildAssignment(app, graph, job, runner, dereferenced(stored, fetched));
      traceClaim(app, job, runner, stored.general);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }

    const leaseExpiresAt = grantLease(app, result.assignment, nonce);
    if (job.state === "cancelling") return [move(job, job.state, job.reason, { leaseExpiresAt })];
    const deadline = Math.ceil(now + result.assignment.timeout_minutes * MINUTE + TIMEOUT_GRACE);
    const place = { runnerId: runner.id, runnerName: runner.name, pool: runner.pool, queue: runner.queue };
    return [move(job, "running", null, { ...place, leaseExpiresAt, deadline })];
  });
  return result;
}

function withdraw(facts: Facts, job: Job, runner: Runner, now: number): Transition | undefined {
  const demand = { ...(job.plan?.steps?.demand as Demand), wishes: undefined };
  if (!fits(runner, demand)) return move(job, "failed", "Its record was altered.");
  // Its environment may have been given rules, and secrets, since it was queued.
  const isHeld = whyBarred(facts, job) || environmentPause(facts, job, now);
  return isHeld ? move(job, "blocked", null, { deadline: null }) : undefined;
}
