import type { Outcome } from "../protocol/states.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";

export type CheckState = "queued" | "running" | Outcome;

export type CheckReport = {
  repositoryId: number;
  sha: string;
  /** Who reports under this name: a workflow and its event, or an outside system. */
  origin: string;
  name: string;
  state: CheckState;
  description: string | null;
  url: string | null;
  jobId: number | null;
};

export type Check = CheckReport & { id: number; updatedAt: number };

export function recordCheck(app: App, report: CheckReport): void {
  app.db.run(
    `INSERT INTO checks (repositoryId, sha, origin, name, state, description, url, jobId, updatedAt)
     VALUES ($repositoryId, $sha, $origin, $name, $state, $description, $url, $jobId, $updatedAt)
     ON CONFLICT (repositoryId, sha, origin, name) DO UPDATE
     SET state = $state, description = $description, url = $url, jobId = $jobId, updatedAt = $updatedAt`,
    { ...report, updatedAt: app.now() },
  );
}

/** For a job that has been renamed, or whose place others have taken. */
export function withdrawJobCheck(db: Db, jobId: number): void {
  db.run("DELETE FROM checks WHERE jobId = $jobId", { jobId });
}

export function listChecks(db: Db, repositoryId: number, sha: string): Check[] {
  return db.all("SELECT * FROM checks WHERE repositoryId = $repositoryId AND sha = $sha ORDER BY id", {
    repositoryId,
    sha,
  });
}
