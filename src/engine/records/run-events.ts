import type { Db } from "../../store/database.ts";
import type { RunEvent } from "../advance/facts.ts";

export type SentEvent = Omit<RunEvent, "id"> & { key?: string };

export function hasEvent(db: Db, runId: number, { name, key }: SentEvent): boolean {
  const sql = "SELECT 1 FROM run_events WHERE runId = $runId AND name = $name AND key = $key";
  return db.get(sql, { runId, name, key }) !== undefined;
}

export function storeEvent(db: Db, runId: number, { payload, ...event }: SentEvent): void {
  db.insert("run_events", { runId, ...event, payload: JSON.stringify(payload) });
}

export function untakenEvents(db: Db, runId: number): RunEvent[] {
  const sql = "SELECT id, name, payload, sender FROM run_events WHERE runId = $runId AND NOT isTaken ORDER BY id";
  const rows = db.all<Omit<RunEvent, "payload"> & { payload: string }>(sql, { runId });
  return rows.map((row) => ({ ...row, payload: JSON.parse(row.payload) }));
}

export function takeEvent(db: Db, id: number): void {
  db.update("run_events", { id }, { isTaken: true });
}

/** They were sent about work that is now being done afresh, and must not let the new attempt through. */
export function dropUntakenEvents(db: Db, runId: number): void {
  db.run("DELETE FROM run_events WHERE runId = $runId AND NOT isTaken", { runId });
}
