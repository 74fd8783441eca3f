import { type Runner, runnerById } from "../../fleet/runners.ts";
import type { Assignment } from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import { type HandOver, handOver } from "./hand-over.ts";
import { awaitOffer, type Candidate, nextJobFor, offer, unreceivedJob } from "./job-queue.ts";
import { type Fetched, fetchReferences } from "./job-secrets.ts";

export type ClaimOptions = { runnerId: number; nonce?: string; wait: number };

type Choice = { runner?: Runner; candidate?: Candidate };

/** Claims a job for the runner, waiting for one if there is none. The commit that queues a job wakes one runner. */
export async function awaitClaim(
  app: App,
  { runnerId, nonce, wait }: ClaimOptions,
  leaving: AbortSignal,
): Promise<Assignment | null> {
  const giveUpAt = performance.now() + wait;
  // Decided on arrival. A request that the runner has given up on must not take back what its successor is given.
  const isRepeat = unreceivedJob(app.db, runnerId, nonce) !== undefined;
  const choose = (): Choice => {
    const runner = leaving.aborted ? undefined : runnerById(app.db, runnerId);
    const unreceived = isRepeat ? unreceivedJob(app.db, runnerId, nonce) : undefined;
    return { runner, candidate: runner && (unreceived ?? nextJobFor(app, runner)) };
  };

  const fetchedFor = new Map<number, Fetched>();
  const take = (): Choice & HandOver => {
    const { runner, candidate } = choose();
    if (!runner || !candidate) return {};
    const fetched = fetchedFor.getOrInsert(candidate.id, new Map());
    return { candidate, ...handOver(app, candidate, { runner, nonce, fetched }) };
  };

  for (let wokenFor: string | undefined; ; ) {
    const { runner, candidate: seen } = choose();
    const { candidate, assignment, unfetched }: Choice & HandOver = seen ? await app.db.batched(take) : {};
    // The job that it was woken for must not be left with nobody coming.
    if (wokenFor && !(assignment && wokenFor === candidate?.demand)) offer(app, wokenFor, 1);
    wokenFor = undefined;
    if (assignment) return assignment;

    if (candidate && unfetched) {
      // A transaction cannot wait for a store, so the job is left in the queue while its secrets are fetched.
      await fetchReferences(app, candidate.repositoryId, unfetched, fetchedFor.getOrInsert(candidate.id, new Map()));
    } else if (!seen) {
      if (!runner || performance.now() >= giveUpAt) return null;
      wokenFor = await awaitOffer(app, runner, giveUpAt - performance.now(), leaving);
    }
  }
}
