// Every stored timer that a pause, a step of the clock or a restart would otherwise set off wrongly, or hold back.
import { log } from "../../common/log.ts";
import { HOUR, MINUTE, SECOND } from "../../common/time.ts";
import { rewindSchedules } from "../../engine/dispatch/schedule.ts";
import { resumeJobTimers, shiftJobTimers } from "../../engine/settle/missed-time.ts";
import { SILENCE_BEFORE_OFFLINE } from "../../fleet/runners.ts";
import { LONGEST_QUEUE_TIMEOUT_MINUTES } from "../../forge/protection.ts";
import type { App } from "../../store/app.ts";
import type { Lapse } from "../../store/clock.ts";

const SMALLEST_LAPSE_LOGGED = 5 * SECOND;

/** When something is next tried, and the furthest ahead that this is ever set. */
const NEXT_TRIES = [
  ["outbox", "dueAt", HOUR],
  ["webhook_deliveries", "dueAt", 8 * HOUR],
  ["notifications", "mailDueAt", 8 * HOUR],
  ["mirrors", "dueAt", `minutes * ${MINUTE}`],
  ["tries", "expiresAt", HOUR],
] as const;

const SIGNS_OF_LIFE = [
  ["runners", "lastSeenAt"],
  ["queues", "scalerSeenAt"],
] as const;

/** At start: makes up for the time that the server was down, and from then on for any that it misses. */
export function watchClock(app: App): void {
  app.db.transaction(() => resume(app));
  app.clock.watch((lapse) => {
    app.db.transaction(() => makeUpFor(app, lapse));
    if (Math.abs(lapse.missed) < SMALLEST_LAPSE_LOGGED) return;
    const cause = lapse.stepped === 0 ? "the server was paused" : "the clock was set, or the machine slept";
    log("info", `${cause}, so timers were moved to match`, { seconds: Math.round(lapse.missed / SECOND) });
  });
}

/** The clock may have been ahead when the rows were written. */
function resume(app: App): void {
  const { db } = app;
  const now = app.now();
  resumeJobTimers(app);
  const end = now + app.settings.lease_seconds * SECOND;
  db.run("UPDATE merge_queue_entries SET deadline = $end WHERE deadline < $end", { end });
  const latest = now + LONGEST_QUEUE_TIMEOUT_MINUTES * MINUTE;
  db.run("UPDATE merge_queue_entries SET deadline = $latest WHERE deadline > $latest", { latest });
  for (const [table, column, furthest] of NEXT_TRIES) {
    db.run(`UPDATE ${table} SET ${column} = $now WHERE ${column} > $now + ${furthest}`, { now });
  }
  for (const [table, column] of SIGNS_OF_LIFE) {
    db.run(`UPDATE ${table} SET ${column} = $now WHERE ${column} > $now`, { now });
  }
  rewindSchedules(app);
}

function makeUpFor(app: App, lapse: Lapse): void {
  const { db } = app;
  const { missed, stepped } = lapse;
  const now = app.now();
  shiftJobTimers(app, lapse);
  db.run("UPDATE merge_queue_entries SET deadline = deadline + $missed WHERE deadline IS NOT NULL", { missed });
  // What was online still is. What had gone quiet before keeps the time at which it did.
  const onlineSince = Math.min(now - missed, now) - SILENCE_BEFORE_OFFLINE;
  for (const [table, column] of SIGNS_OF_LIFE) {
    const sql = `UPDATE ${table} SET ${column} = min(${column} + $missed, $now) WHERE ${column} > $onlineSince`;
    db.run(sql, { missed, now, onlineSince });
  }
  if (stepped === 0) return;

  for (const [table, column] of NEXT_TRIES) {
    db.run(`UPDATE ${table} SET ${column} = ${column} + $stepped WHERE ${column} IS NOT NULL`, { stepped });
  }
  if (stepped < 0) rewindSchedules(app);
}
