import { logFault } from "../common/log.ts";
import type { App } from "../store/app.ts";
import { settle } from "./settle.ts";

/** Advances every run in which a lease or a deadline has passed. */
export function sweepTimers(app: App): void {
  const due = app.db.column<number>(
    `SELECT runId FROM jobs WHERE leaseExpiresAt <= $now
     UNION
     SELECT runId FROM jobs WHERE deadline <= $now`,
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
