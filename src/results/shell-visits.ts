// Who has been inside a job. What such a job makes is that person's word, so nothing is built on it.
import { refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";

export type ShellVisit = { userName: string; openedAt: number };

export function recordVisit(db: Db, jobId: number, shell: string, visit: ShellVisit): void {
  db.insert("shell_visits", { jobId, shell, ...visit });
  stopWriting(db, jobId);
}

/** Its token could otherwise post a passing status, or push what the visitor has changed. */
export function stopWriting(db: Db, jobId: number): void {
  db.run(
    `UPDATE tokens SET scopes = (SELECT json_group_object(key, 'read') FROM json_each(scopes))
     WHERE jobId = $jobId AND EXISTS (SELECT 1 FROM shell_visits WHERE jobId = $jobId)`,
    { jobId },
  );
}

export function listVisits(db: Db, jobId: number): ShellVisit[] {
  return db.all("SELECT userName, openedAt FROM shell_visits WHERE jobId = $jobId ORDER BY openedAt", { jobId });
}

/** For an attempt that takes over an earlier one's machine. */
export function inheritVisits(db: Db, jobId: number, earlierId: number): void {
  db.run(
    `INSERT OR IGNORE INTO shell_visits (jobId, shell, userName, openedAt)
     SELECT $jobId, shell, userName, openedAt FROM shell_visits WHERE jobId = $earlierId`,
    { jobId, earlierId },
  );
}

export function firstVisitor(db: Db, jobId: number): string | undefined {
  return db.column<string>("SELECT userName FROM shell_visits WHERE jobId = $jobId ORDER BY openedAt LIMIT 1", {
    jobId,
  })[0];
}

/** Other jobs act on what this one hands them, with rights that its visitor may lack. `action` is a verb and its object. */
export function requireUnvisited(db: Db, jobId: number, action: string): void {
  const visitor = firstVisitor(db, jobId);
  if (visitor)
    refuse("forbidden", `${visitor} has had a shell in this job, so it may not ${action}. Re-run the whole job.`);
}
