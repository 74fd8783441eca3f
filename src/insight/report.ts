// Reports read one small row for each workflow and day, however many runs there were.
import { DAY, isoDate, MINUTE } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { inSlices } from "../store/batches.ts";
import type { Db } from "../store/database.ts";
import { dayOf } from "./record.ts";
import type { JobFigures, Report, RunFigures } from "./shapes.ts";
import { add, emptyTally, emptyUsage, percentile, type Tally, type Usage } from "./tally.ts";

const MOST_ROWS = 50;

/** With neither, the whole instance. */
export type Scope = { repositoryId?: number; workflowId?: number };

type Workflow = { id: number; owner: string; repository: string; workflow: string; path: string };
type Tallied = Workflow & { tally: Tally };

/** The window is whole days in UTC, and ends with today. */
export async function buildReport({ db, now }: App, scope: Scope, length: number): Promise<Report> {
  const first = dayOf(now()) - length + 1;
  const days = Array.from({ length }, emptyTally);
  const previous = emptyTally();
  const workflows: Tallied[] = [];
  await inSlices(workflowsIn(db, scope), (workflow) => {
    const sql = "SELECT day, tally FROM insight_days WHERE workflowId = $id AND day BETWEEN $since AND $last";
    const span = { since: first - length, last: first + length - 1 };
    const rows = db.all<{ day: number; tally: string }>(sql, { id: workflow.id, ...span });
    const tally = emptyTally();
    for (const row of rows) {
      const ofDay: Tally = JSON.parse(row.tally);
      if (row.day >= first) add(tally, ofDay);
      add(days[row.day - first] ?? previous, { ...ofDay, failures: {} });
    }
    if (rows.some(({ day }) => day >= first)) workflows.push({ ...workflow, tally });
  });

  const total = sum(workflows);
  const queues = Object.entries(total.queues).map(([key, usage]) => {
    const [pool, queue]: string[] = JSON.parse(key);
    return { pool: pool || null, queue: queue || null, usage };
  });
  const byPool = [...Map.groupBy(queues, ({ pool }) => pool)];
  const totalled = (name: "repository" | "owner"): [string, Tally][] => {
    return [...Map.groupBy(workflows, (each) => each[name])].map(([key, group]) => [key, sum(group)]);
  };
  return {
    total: figuresOf(total),
    previous: figuresOf(previous),
    days: days.map((tally, index) => ({ day: isoDate((first + index) * DAY), ...figuresOf(tally) })),
    workflows: costliest(
      workflows.map(({ repository, workflow, path, tally }) => ({ repository, workflow, path, ...figuresOf(tally) })),
    ),
    repositories: costliest(totalled("repository").map(([repository, tally]) => ({ repository, ...figuresOf(tally) }))),
    owners: costliest(totalled("owner").map(([owner, tally]) => ({ owner, ...figuresOf(tally) }))),
    failures: commonestFailures(workflows),
    queues: costliest(queues.map(({ usage, ...names }) => ({ ...names, ...jobFigures([usage]) }))),
    pools: costliest(byPool.map(([pool, group]) => ({ pool, ...jobFigures(group.map(({ usage }) => usage)) }))),
    utilisation: scope.repositoryId === undefined ? utilisationSince(db, first) : [],
  };
}

function workflowsIn(db: Db, { repositoryId, workflowId }: Scope): Workflow[] {
  return db.all(
    `SELECT workflows.id, path, workflows.name AS workflow,
            accounts.name AS owner, accounts.name || '/' || repositories.name AS repository
     FROM workflows JOIN repositories ON repositories.id = repositoryId JOIN accounts ON accounts.id = ownerId
     WHERE deletedAt IS NULL AND ($repositoryId IS NULL OR repositoryId = $repositoryId)
       AND ($workflowId IS NULL OR workflows.id = $workflowId)`,
    { repositoryId, workflowId },
  );
}

function sum(workflows: Tallied[]): Tally {
  return workflows.reduce((total, { tally }) => add(total, tally), emptyTally());
}

function costliest<Row extends JobFigures>(rows: Row[]): Row[] {
  return rows.sort((a, b) => b.minutes - a.minutes).slice(0, MOST_ROWS);
}

function shareOf(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

function figuresOf(tally: Tally): RunFigures & JobFigures {
  const { succeeded, failed, cancelled, retried, flaky, durations, queues } = tally;
  const runs = succeeded + failed + cancelled;
  return {
    runs,
    succeeded,
    failed,
    cancelled,
    success_rate: shareOf(succeeded, succeeded + failed),
    retry_rate: shareOf(retried, runs),
    failed_by_flaky_tests: flaky,
    jobs_reused: tally.reused,
    minutes_saved: tally.savedMilliseconds / MINUTE,
    duration_p50_ms: percentile(durations, 0.5),
    duration_p95_ms: percentile(durations, 0.95),
    ...jobFigures(Object.values(queues)),
  };
}

function jobFigures(usages: Usage[]): JobFigures {
  const { jobs, milliseconds, waits } = usages.reduce((total, usage) => add(total, usage), emptyUsage());
  return {
    jobs,
    minutes: milliseconds / MINUTE,
    wait_p50_ms: percentile(waits, 0.5),
    wait_p95_ms: percentile(waits, 0.95),
  };
}

function commonestFailures(workflows: Tallied[]): Report["failures"] {
  const all = workflows.flatMap(({ repository, workflow, tally }) => {
    return Object.entries(tally.failures).map(([key, failures]) => {
      const [job, step] = JSON.parse(key);
      return { repository, workflow, job, step, failures };
    });
  });
  return all.sort((a, b) => b.failures - a.failures).slice(0, MOST_ROWS);
}

function utilisationSince(db: Db, first: number): Report["utilisation"] {
  const rows = db.all<{ pool: string; queue: string; offered: number; used: number }>(
    `SELECT pool, queue, sum(offered) AS offered, sum(used) AS used FROM insight_capacity
     WHERE day >= $first GROUP BY pool, queue ORDER BY pool, queue`,
    { first },
  );
  return rows.map(({ pool, queue, offered, used }) => {
    // A runner that came and went between two samples was still there while it worked.
    const idle = Math.max(offered - used, 0);
    const minutes = { busy_minutes: used / MINUTE, idle_minutes: idle / MINUTE };
    return { pool: pool || null, queue: queue || null, ...minutes, share: shareOf(used, used + idle) };
  });
}
