// Small values that the jobs of a run pass to each other.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { Db } from "../store/database.ts";
import { IS_CARRIED, type RunAttempt } from "./attempts.ts";

const LARGEST_VALUE_BYTES = 10 * 1024;
const MOST_KEYS = 1000;

/** The attempt under which a run's starting values are set. Every attempt has those. */
export const AT_START = 0;

const IS_SEEN = `runId = $runId AND (attempt = ${AT_START} OR ${IS_CARRIED})`;

export function getMetadata(db: Db, place: RunAttempt, key: string): string | null {
  const sql = `SELECT value FROM run_metadata WHERE ${IS_SEEN} AND key = $key ORDER BY attempt DESC LIMIT 1`;
  return db.column<string>(sql, { ...place, key })[0] ?? null;
}

/** With `expected`, only if that is the value now. Null expects the key to be absent. */
export function setMetadata(db: Db, place: RunAttempt, key: string, value: string, expected?: string | null): void {
  if (Buffer.byteLength(value) > LARGEST_VALUE_BYTES) {
    refuse("too_large", `The value of ${quote(key)} is over the limit of 10 KiB. Use an artifact.`);
  }
  db.transaction(() => {
    const current = getMetadata(db, place, key);
    if (expected !== undefined && current !== expected) {
      refuse("conflict", `${quote(key)} no longer has the expected value.`);
    }
    const [keys = 0] = db.column<number>(`SELECT count(DISTINCT key) FROM run_metadata WHERE ${IS_SEEN}`, place);
    if (current === null && keys >= MOST_KEYS) refuse("too_large", `A run may have ${MOST_KEYS} keys at most.`);
    const sql = "REPLACE INTO run_metadata (runId, key, attempt, value) VALUES ($runId, $key, $attempt, $value)";
    db.run(sql, { ...place, key, value });
  });
}

export function listMetadata(db: Db, place: RunAttempt): Record<string, string> {
  const sql = `SELECT key, value FROM run_metadata WHERE ${IS_SEEN} ORDER BY key, attempt`;
  return Object.fromEntries(db.all<{ key: string; value: string }>(sql, place).map(({ key, value }) => [key, value]));
}
