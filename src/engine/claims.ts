import { Refusal } from "../common/refusal.ts";
import { MINUTE, SECOND } from "../common/time.ts";
import { type Demand, mayTake } from "../fleet/matching.ts";
import { type Runner, runnerById } from "../fleet/runners.ts";
import type { Assignment } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import { ExpressionError } from "../workflow/expressions/syntax.ts";
import { environmentPause, whyBarred } from "./advance/environments.ts";
import { Graph } from "./advance/graph.ts";
import { move } from "./advance/transitions.ts";
import { buildAssignment } from "./assignment.ts";
import { awaitOffer, type Candidate, nextJobFor, offer } from "./job-queue.ts";
import { dereferenced, type Fetched, fetchReferences, referencesIn, storedSecrets } from "./job-secrets.ts";
import { grantLease } from "./leases.ts";
import { settle } from "./settle.ts";

// The runner enforces the timeout and can name the step. The server's is for a runner that does not.
const TIMEOUT_GRACE = 30 * SECOND;

/** Claims a job for the runner, waiting for one if there is none. The commit that queues a job wakes one runner. */
export async function awaitClaim(
  app: App,
  runnerId: number,
  wait: number,
  leaving: AbortSignal,
): Promise<Assignment | null> {
  const giveUpAt = performance.now() + wait;
  const fetchedFor = new Map<number, Fetched>();
  let wokenFor: string | undefined;
  for (;;) {
    const runner = leaving.aborted ? undefined : runnerById(app.db, runnerId);
    const candidate = runner && nextJobFor(app.db, runner);
    // The job that it was woken for must not be left with nobody coming.
    if (wokenFor && wokenFor !== candidate?.demand) offer(app, wokenFor, 1);
    wokenFor = undefined;

    if (candidate) {
      const fetched = fetchedFor.getOrInsert(candidate.id, new Map());
      const { assignment, unfetched } = take(app, runner, candidate, fetched);
      if (assignment) return assignment;
      // A transaction cannot wait for a store, so the job is left in the queue while its secrets are fetched.
      if (unfetched) await fetchReferences(app, candidate.repositoryId, unfetched, fetched);
      wokenFor = candidate.demand;
    } else {
      if (!runner || performance.now() >= giveUpAt) return null;
      wokenFor = await awaitOffer(app, runner, giveUpAt - performance.now(), leaving);
    }
  }
}

/** Neither, if the job cannot be handed out after all. It has then left the queue, with the reason. */
type Taking = { assignment?: Assignment; unfetched?: string[] };

function take(app: App, runner: Runner, { id, runId }: Candidate, fetched: Fetched): Taking {
  const taking: Taking = {};
  settle(app, runId, (facts, now) => {
    const job = facts.jobs.find((candidate) => candidate.id === id);
    if (job?.state !== "queued") throw new Error(`job ${id} left the queue while it was being claimed`);
    if (!mayTake(runner, job.plan?.steps?.demand as Demand)) return [move(job, "failed", "Its record was altered.")];
    // Its environment may have been given rules, and secrets, since it was queued.
    if (whyBarred(facts, job) || environmentPause(facts, job, now))
      return [move(job, "blocked", null, { deadline: null })];

    try {
      const graph = new Graph(facts);
      const stored = storedSecrets(app, graph, job, runner);
      const unfetched = referencesIn(stored).filter((reference) => !fetched.has(reference));
      if (unfetched.length > 0) {
        taking.unfetched = unfetched;
        return [];
      }
      taking.assignment = buildAssignment(app, graph, job, runner, dereferenced(stored, fetched));
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }
    const deadline = Math.ceil(now + taking.assignment.timeout_minutes * MINUTE + TIMEOUT_GRACE);
    const leaseExpiresAt = grantLease(app, taking.assignment);
    const place = { runnerId: runner.id, runnerName: runner.name, pool: runner.pool, queue: runner.queue };
    return [move(job, "running", null, { ...place, leaseExpiresAt, deadline })];
  });
  return taking;
}
