import { Refusal } from "../common/refusal.ts";
import { MINUTE, SECOND } from "../common/time.ts";
import { type Demand, mayTake } from "../fleet/matching.ts";
import { type Runner, runnerById } from "../fleet/runners.ts";
import type { Assignment } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { ExpressionError } from "../workflow/expressions/syntax.ts";
import { environmentPause, whyBarred } from "./advance/environments.ts";
import { Graph } from "./advance/graph.ts";
import { move } from "./advance/transitions.ts";
import { buildAssignment } from "./assignment.ts";
import { dereferenced, type Fetched, fetchReferences, referencesIn, storedSecrets } from "./job-secrets.ts";
import { grantLease } from "./leases.ts";
import { settle } from "./settle.ts";

// The runner enforces the timeout and can name the step. The server's is for a runner that does not.
const TIMEOUT_GRACE = 30 * SECOND;

type Candidate = {
  id: number;
  runId: number;
  repositoryId: number;
  demand: string;
  priority: number;
  queuedAt: number;
};

/** Claims a job for the runner, waiting for one if there is none. Every commit that queues a job wakes this. */
export async function awaitClaim(
  app: App,
  runnerId: number,
  wait: number,
  leaving: AbortSignal,
): Promise<Assignment | null> {
  const giveUpAt = performance.now() + wait;
  while (!leaving.aborted) {
    // Listening starts first, so that a job which is queued while this one looks is not missed.
    const done = new AbortController();
    const news = app.signals.next(["work"], giveUpAt - performance.now(), AbortSignal.any([leaving, done.signal]));
    try {
      const assignment = await claimJob(app, runnerId, leaving);
      if (assignment || performance.now() >= giveUpAt) return assignment;
      await news;
    } finally {
      done.abort();
    }
  }
  return null;
}

/** Gives the runner the most urgent job that it may take: by priority, then first in, first out. */
async function claimJob(app: App, runnerId: number, leaving: AbortSignal): Promise<Assignment | null> {
  const fetchedFor = new Map<number, Fetched>();
  while (!leaving.aborted) {
    const heads = queueHeads(app.db);
    const runner = heads.length > 0 ? runnerById(app.db, runnerId) : undefined;
    const offered = runner?.reservedJobId ? reservedJob(app.db, runner.reservedJobId) : heads;
    const candidate = runner && offered.find(({ demand }) => mayTake(runner, JSON.parse(demand)));
    if (!candidate) break;

    const fetched = fetchedFor.getOrInsert(candidate.id, new Map());
    const { assignment, unfetched } = take(app, runner, candidate, fetched);
    if (assignment) return assignment;
    // A transaction cannot wait for a store, so the job is left in the queue while its secrets are fetched.
    if (unfetched) await fetchReferences(app, candidate.repositoryId, unfetched, fetched);
  }
  return null;
}

function reservedJob(db: Db, id: number): Candidate[] {
  return db.all(
    `SELECT id, runId, repositoryId, demand, priority, queuedAt FROM jobs WHERE id = $id AND state = 'queued'`,
    { id },
  );
}

/** The first job in line for each distinct demand. Hopping along the index keeps a long queue as cheap as a short. */
function queueHeads(db: Db): Candidate[] {
  const sql = `
    SELECT id, runId, repositoryId, demand, priority, queuedAt FROM jobs
    WHERE state = 'queued' AND demand > $after
    ORDER BY demand, priority DESC, queuedAt, id LIMIT 1`;
  const heads: Candidate[] = [];
  for (let head = db.get<Candidate>(sql, { after: "" }); head; head = db.get(sql, { after: head.demand }))
    heads.push(head);
  return heads.sort((a, b) => b.priority - a.priority || a.queuedAt - b.queuedAt || a.id - b.id);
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
