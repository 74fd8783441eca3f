// Small values that the jobs of a run pass to each other.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { Db } from "../store/database.ts";

const LARGEST_VALUE_BYTES = 10 * 1024;
const MOST_KEYS = 1000;

export function getMetadata(db: Db, runId: number, key: string): string | null {
  const sql = "SELECT value FROM run_metadata WHERE runId = $runId AND key = $key";
  return db.column<string>(sql, { runId, key })[0] ?? null;
}

/** With `expected`, only if that is the value now. Null expects the key to be absent. */
export function setMetadata(db: Db, runId: number, key: string, value: string, expected?: string | null): void {
  if (Buffer.byteLength(value) > LARGEST_VALUE_BYTES) {
    refuse("too_large", `The value of ${quote(key)} is over the limit of 10 KiB. Use an artifact.`);
  }
  db.transaction(() => {
    const current = getMetadata(db, runId, key);
    if (expected !== undefined && current !== expected) {
      refuse("conflict", `${quote(key)} no longer has the expected value.`);
    }
    const [keys = 0] = db.column<number>("SELECT count(*) FROM run_metadata WHERE runId = $runId", { runId });
    if (current === null && keys >= MOST_KEYS) refuse("too_large", `A run may have ${MOST_KEYS} keys at most.`);
    db.run("INSERT OR REPLACE INTO run_metadata (runId, key, value) VALUES ($runId, $key, $value)", {
      runId,
      key,
      value,
    });
  });
}

export function listMetadata(db: Db, runId: number): Record<string, string> {
  const sql = "SELECT key, value FROM run_metadata WHERE runId = $runId ORDER BY key";
  return Object.fromEntries(
    db.all<{ key: string; value: string }>(sql, { runId }).map(({ key, value }) => [key, value]),
  );
}
