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
  const look = (): { runner?: Runner; candidate?: Candidate } => {
    const runner = leaving.aborted ? undefined : runnerById(app.db, runnerId);
    return { runner, candidate: runner && nextJobFor(app.db, runner) };
  };
  const takeNext = (): Taking => {
    const { runner, candidate } = look();
    return runner && candidate ? take(app, runner, candidate, fetchedFor.getOrInsert(candidate.id, new Map())) : {};
  };

  let wokenFor: string | undefined;
  for (;;) {
    const { runner, candidate } = look();
    const taking = candidate ? await app.db.batched(takeNext) : {};
    // The job that it was woken for must not be left with nobody coming.
    if (wokenFor && wokenFor !== taking.taken?.demand) offer(app, wokenFor, 1);
    wokenFor = undefined;

    if (taking.taken) return taking.taken.assignment;
    // A transaction cannot wait for a store, so the job is left in the queue while its secrets are fetched.
    if (taking.fetchSecrets) await taking.fetchSecrets();
    if (candidate) continue;
    if (!runner || performance.now() >= giveUpAt) return null;
    wokenFor = await awaitOffer(app, runner, giveUpAt - performance.now(), leaving);
  }
}

/** Neither, if the job cannot be handed out after all. It has then left the queue, with the reason. */
type Taking = { taken?: { assignment: Assignment; demand: string }; fetchSecrets?: () => Promise<void> };

function take(app: App, runner: Runner, { id, runId, repositoryId, demand }: Candidate, fetched: Fetched): Taking {
  const taking: Taking = {};
  settle(app, runId, (facts, now) => {
    const job = facts.jobs.withId(id);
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
        taking.fetchSecrets = () => fetchReferences(app, repositoryId, unfetched, fetched);
        return [];
      }
      taking.taken = { demand, assignment: buildAssignment(app, graph, job, runner, dereferenced(stored, fetched)) };
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }
    const { assignment } = taking.taken;
    const deadline = Math.ceil(now + assignment.timeout_minutes * MINUTE + TIMEOUT_GRACE);
    const leaseExpiresAt = grantLease(app, assignment);
    const place = { runnerId: runner.id, runnerName: runner.name, pool: runner.pool, queue: runner.queue };
    return [move(job, "running", null, { ...place, leaseExpiresAt, deadline })];
  });
  return taking;
}
