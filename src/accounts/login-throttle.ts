// Limits on guessing. A try is counted before it is judged, so a burst of them cannot outrun the count.
import { refuse } from "../common/refusal.ts";
import { MINUTE } from "../common/time.ts";
import { count } from "../common/words.ts";
import type { App } from "../store/app.ts";

export type Limit = { subject: string; most: number };

const WINDOW = 15 * MINUTE;

/** Refuses if any limit is reached. Returns the function that takes the try back, for one that turned out right. */
export function countLoginAttempt(app: App, limits: Limit[]): () => void {
  // People type passwords into the name field, so subjects are kept as digests.
  const hidden = limits.map(({ subject, most }) => ({ subject: app.key.digest("try", subject), most }));
  const ids = app.db.transaction(() => {
    for (const limit of hidden) requireUnder(app, limit);
    return hidden.map(({ subject }) => app.db.insert("tries", { subject, expiresAt: app.now() + WINDOW }));
  });
  return () => {
    app.db.run("DELETE FROM tries WHERE id IN (SELECT value FROM json_each($ids))", { ids: JSON.stringify(ids) });
  };
}

function requireUnder(app: App, { subject, most }: Limit): void {
  const [freeAt] = app.db.column<number>(
    `SELECT expiresAt FROM tries WHERE subject = $subject AND expiresAt > $now
     ORDER BY expiresAt DESC LIMIT 1 OFFSET $most - 1`,
    { subject, most, now: app.now() },
  );
  if (freeAt === undefined) return;
  const minutes = Math.ceil((freeAt - app.now()) / MINUTE);
  refuse("rate_limited", `There have been too many tries. Try again in ${count(minutes, "minute")}.`);
}
