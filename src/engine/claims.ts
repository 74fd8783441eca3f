import { Refusal } from "../common/refusal.ts";
import { MINUTE, SECOND } from "../common/time.ts";
import { mayTake } from "../fleet/matching.ts";
import { type Runner, runnerById } from "../fleet/runners.ts";
import type { Assignment } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";
import { ExpressionError } from "../workflow/expressions/syntax.ts";
import { Graph } from "./advance/graph.ts";
import { move } from "./advance/transitions.ts";
import { buildAssignment } from "./assignment.ts";
import { grantLease } from "./leases.ts";
import { settle } from "./settle.ts";

// The runner enforces the timeout and can name the step. The server's is for a runner that does not.
const TIMEOUT_GRACE = 30 * SECOND;

type Candidate = { id: number; runId: number; demand: string; priority: number; queuedAt: number };

/** Claims a job for the runner, waiting for one if there is none. Every commit that queues a job wakes this. */
export async function awaitClaim(
  app: App,
  runnerId: number,
  wait: number,
  leaving: AbortSignal,
): Promise<Assignment | null> {
  const giveUpAt = performance.now() + wait;
  while (!leaving.aborted) {
    const assignment = claimJob(app, runnerId);
    if (assignment || performance.now() >= giveUpAt) return assignment;
    await app.signals.next(["work"], giveUpAt - performance.now(), leaving);
  }
  return null;
}

/** Gives the runner the most urgent job that it may take: by priority, then first in, first out. */
export function claimJob(app: App, runnerId: number): Assignment | null {
  for (;;) {
    const heads = queueHeads(app.db);
    const runner = heads.length > 0 ? runnerById(app.db, runnerId) : undefined;
    const candidate = runner && heads.find(({ demand }) => mayTake(runner, JSON.parse(demand)));
    if (!candidate) return null;
    const assignment = take(app, runner, candidate);
    if (assignment) return assignment;
  }
}

/** The first job in line for each distinct demand. Hopping along the index keeps a long queue as cheap as a short. */
function queueHeads(db: Db): Candidate[] {
  const sql = `
    SELECT id, runId, demand, priority, queuedAt FROM jobs
    WHERE state = 'queued' AND demand > $after
    ORDER BY demand, priority DESC, queuedAt, id LIMIT 1`;
  const heads: Candidate[] = [];
  for (let head = db.get<Candidate>(sql, { after: "" }); head; head = db.get(sql, { after: head.demand }))
    heads.push(head);
  return heads.sort((a, b) => b.priority - a.priority || a.queuedAt - b.queuedAt || a.id - b.id);
}

/** Nothing if the job cannot be handed out after all, in which case it has been failed with the reason. */
function take(app: App, runner: Runner, { id, runId }: Candidate): Assignment | undefined {
  let assignment: Assignment | undefined;
  settle(app, runId, (facts, now) => {
    const job = facts.jobs.find((candidate) => candidate.id === id);
    if (job?.state !== "queued") throw new Error(`job ${id} left the queue while it was being claimed`);
    try {
      assignment = buildAssignment(app, new Graph(facts), job, newCredential("rva"));
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }
    const deadline = Math.ceil(now + assignment.timeout_minutes * MINUTE + TIMEOUT_GRACE);
    return [move(job, "running", null, { runnerId: runner.id, leaseExpiresAt: grantLease(app, assignment), deadline })];
  });
  return assignment;
}
