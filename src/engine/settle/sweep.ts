import { logFault } from "../../common/log.ts";
import type { App } from "../../store/app.ts";
import { settle } from "./settle.ts";

/** Advances every run in which a lease or a deadline has passed. */
export function sweepTimers(app: App): void {
  // Left to choose, SQLite reads every job in the order of its run, to spare the union a sort.
  const due = app.db.column<number>(
    `SELECT runId FROM jobs INDEXED BY jobs_by_lease WHERE leaseExpiresAt <= $now
     UNION
     SELECT runId FROM jobs INDEXED BY jobs_by_deadline WHERE deadline <= $now`,
    { now: app.now() },
  );
  for (const runId of due) {
    try {
      settle(app, runId);
    } catch (error) {
      logFault(`advancing run ${runId}`, error);
    }
  }
}
