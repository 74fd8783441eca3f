// How much work each queue has, and the state of its runners.
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type HeldJob, jobsHeldBy, type Lifecycle, lastJobsOf, lifecycleOf } from "./lifecycle.ts";
import { type Demand, fits } from "./matching.ts";
import { listQueues, type Queue } from "./queues.ts";
import { listRunners, type Runner } from "./runners.ts";

export type RunnerStatus = Runner & { lifecycle: Lifecycle; since: number; held: HeldJob[] };

/** Without a queue: the runners that are in none, and the jobs that are for none. */
export type Load = { queue?: Queue; runners: RunnerStatus[]; waiting: number; running: number; oldestWait: number };

type Backlog = { demand: string; jobs: number; since: number };

/** The queued jobs, by what they ask for. */
export function backlogs(db: Db): Backlog[] {
  return db.all(
    "SELECT demand, count(*) AS jobs, min(queuedAt) AS since FROM jobs WHERE state = 'queued' GROUP BY demand",
  );
}

/** Every queue's load, and last the unassigned one. */
export function measureLoads(app: App): Load[] {
  const { db } = app;
  const now = app.now();
  const all = listRunners(db);
  const ids = all.map(({ id }) => id);
  const held = jobsHeldBy(db, ids);
  const last = lastJobsOf(db, ids);
  const statuses = all.map((runner): RunnerStatus => {
    const workload = { held: held.get(runner.id) ?? [], last: last.get(runner.id) };
    return { ...runner, ...lifecycleOf(runner, workload, now), held: workload.held };
  });
  const loadOf = (queue?: Queue): Load => {
    const runners = statuses.filter(({ queueId }) => queueId === (queue?.id ?? null));
    return { queue, runners, waiting: 0, running: runners.flatMap(({ held }) => held).length, oldestWait: 0 };
  };
  const loads = listQueues(db).map(loadOf);
  const unassigned = loadOf();

  for (const { demand, jobs, since } of backlogs(db)) {
    const load = likeliestTaker(loads, JSON.parse(demand)) ?? unassigned;
    load.waiting += jobs;
    load.oldestWait = Math.max(load.oldestWait, now - since);
  }
  return [...loads, unassigned];
}

/** A job is counted once, or every autoscaler that could serve it would start a machine. */
function likeliestTaker(loads: Load[], demand: Demand): Load | undefined {
  const fitting = loads.filter(({ queue, runners }) => [queue, ...runners].some((one) => one && fits(one, demand)));
  return fitting.find(({ queue }) => queue?.pausedReason === null) ?? fitting[0];
}
