// The queued jobs, as one line for each distinct demand, and the runners that are waiting for one.
import type { Demand } from "../../fleet/matching.ts";
import type { Runner } from "../../fleet/runners.ts";
import { isOffered } from "../../fleet/waiting.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import type { WaitingRunner } from "../../store/process-state.ts";
import type { Job } from "../records/jobs.ts";

export type Candidate = { id: number; runId: number; repositoryId: number; demand: string };

type Head = Candidate & { priority: number; queuedAt: number };

const SELECT_QUEUED = "SELECT id, runId, repositoryId, demand, priority, queuedAt FROM jobs WHERE state = 'queued'";

/** The demands that have a line, by their stored text. A line that a runner cannot take costs its claim no query. */
function readDemands(db: Db): Map<string, Demand> {
  const texts = db.column<string>("SELECT DISTINCT demand FROM jobs WHERE state = 'queued'");
  return new Map(texts.map((text) => [text, JSON.parse(text)]));
}

function headOf(db: Db, demand: string): Head | undefined {
  return db.get(`${SELECT_QUEUED} AND demand = $demand ORDER BY priority DESC, queuedAt, id LIMIT 1`, { demand });
}

/** The most urgent job that the runner may take: by priority, then first in, first out. */
export function nextJobFor(app: App, runner: Runner): Candidate | undefined {
  const { db } = app;
  if (runner.reservedJobId !== null) {
    const reserved = db.get<Head>(`${SELECT_QUEUED} AND id = $id`, { id: runner.reservedJobId });
    return reserved && isOffered(app, runner, JSON.parse(reserved.demand)) ? reserved : undefined;
  }
  const heads: Head[] = [];
  for (const [text, demand] of db.remembered(readDemands)) {
    const head = isOffered(app, runner, demand) && headOf(db, text);
    if (head) heads.push(head);
  }
  return heads.sort((a, b) => b.priority - a.priority || a.queuedAt - b.queuedAt || a.id - b.id)[0];
}

/** A job that this very claim was given before, by a reply that never arrived. */
export function unreceivedJob(db: Db, runnerId: number, nonce: string | undefined): Candidate | undefined {
  return db.get(
    `SELECT id, runId, repositoryId, demand FROM jobs
     WHERE runnerId = $runnerId AND finishedAt IS NULL AND claimNonce = $nonce`,
    { runnerId, nonce },
  );
}

/** Once the transaction commits, opens and closes the lines of jobs that moved, and wakes a runner for each new job. */
export function updateQueue(app: App, moved: Job[]): void {
  const byDemand = Map.groupBy(moved, ({ plan }) => plan?.steps && JSON.stringify(plan.steps.demand));
  for (const [demand, jobs] of byDemand) {
    const arrivals = jobs.filter(({ state }) => state === "queued").length;
    if (demand) app.db.afterCommit(() => offer(app, demand, arrivals));
  }
}

/** Wakes up to `count` runners that may take the demand, those that have waited longest first. */
export function offer(app: App, text: string, count: number): void {
  const demands = app.db.remembered(readDemands);
  if (!headOf(app.db, text)) return void demands.delete(text);

  demands.getOrInsertComputed(text, () => JSON.parse(text));
  const suited = app.waitingRunners.values().filter(({ mayTake }) => mayTake(text));
  for (const waiter of suited.take(count)) {
    app.waitingRunners.delete(waiter);
    waiter.wake(text);
  }
}

/** Resolves with the demand that the runner was woken for, or with nothing if the fleet changed or the wait ended. */
export async function awaitOffer(
  app: App,
  runner: Runner,
  milliseconds: number,
  leaving: AbortSignal,
): Promise<string | undefined> {
  const offered = new AbortController();
  const waiter: WaitingRunner = {
    mayTake: (demand) => isOffered(app, runner, JSON.parse(demand)),
    wake: (demand) => offered.abort(demand),
  };
  app.waitingRunners.add(waiter);
  await app.signals.next(["fleet"], milliseconds, AbortSignal.any([leaving, offered.signal]));
  app.waitingRunners.delete(waiter);
  return offered.signal.reason;
}
