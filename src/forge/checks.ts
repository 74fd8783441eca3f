import type { Sender } from "../accounts/actor.ts";
import { refuse } from "../common/refusal.ts";
import { isFinished, OUTCOMES } from "../protocol/states.ts";
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { selectIn } from "../store/query.ts";
import { wakeAutoMerges } from "./auto-merge/records.ts";
import { wakeQueueTesting } from "./queue/entries.ts";

export const CHECK_STATES = ["queued", "running", ...OUTCOMES] as const;
export type CheckState = (typeof CHECK_STATES)[number];

/**
 * What a commit was judged as. A pull request's run has its number and its base, any other run has 0 and its own ref,
 * and an outside system, which knows only the commit, has `OF_COMMIT`.
 */
export type CheckSubject = { pullNumber: number; ref: string };

export const OF_COMMIT: CheckSubject = { pullNumber: 0, ref: "" };

export type CheckReport = CheckSubject & {
  repositoryId: number;
  sha: string;
  /** Who reports: a workflow and its event, or one of `OUTSIDE`. */
  origin: string;
  /** What a later report from the same origin replaces: a job's place in its workflow, or else the name. */
  slot: string;
  name: string;
  state: CheckState;
  /** A failure that its workflow tolerates, or a skip because an earlier job did not succeed. */
  caveat: "tolerated" | "prevented" | null;
  description: string | null;
  /** Markdown. A job's is in its steps. */
  summary: string | null;
  url: string | null;
  jobId: number | null;
  /** `Reported`, as JSON. */
  reported: string | null;
};

/** What an outside system says beyond what decides a merge. `word` is GitHub's for the outcome, such as "neutral". */
export type Reported = {
  by?: { id: number; name: string; appId?: number };
  word?: string;
  text?: string;
  externalId?: string;
  startedAt?: number;
  completedAt?: number;
};

export function reportedOf({ reported }: Pick<CheckReport, "reported">): Reported {
  return JSON.parse(reported ?? "{}");
}

declare module "../store/outbox.ts" {
  interface Events {
    /** Only for those from outside. `was` is the state that it had, if it had one. */
    "check.reported": { check: Check; was?: CheckState; sender: Sender };
  }
}

export type Check = CheckReport & { id: number; updatedAt: number };

/** The origins of what outside systems post. */
export const OUTSIDE = { checkRun: "check run", status: "status" } as const;

export const NO_DETAILS = {
  caveat: null,
  description: null,
  summary: null,
  url: null,
  jobId: null,
  reported: null,
} as const;

const SAME_ORIGIN = "repositoryId = $repositoryId AND sha = $sha AND origin = $origin";
const OVERWRITE = `name = $name, state = $state, caveat = $caveat, description = $description, summary = $summary,
                   url = $url, jobId = $jobId, reported = $reported, updatedAt = $updatedAt`;

export function isOfCommit({ ref }: CheckSubject): boolean {
  return ref === OF_COMMIT.ref;
}

/** Returns the check's id, or nothing if a later run's job has taken the slot. */
export function recordCheck(app: App, report: CheckReport): number | undefined {
  const row = { ...report, updatedAt: app.now() };
  const [id] = app.db.column<number>(
    `INSERT INTO checks (
       repositoryId, sha, pullNumber, ref, origin, slot, name, state, caveat, description, summary, url, jobId,
       reported, updatedAt
     ) VALUES (
       $repositoryId, $sha, $pullNumber, $ref, $origin, $slot, $name, $state, $caveat, $description, $summary, $url,
       $jobId, $reported, $updatedAt
     )
     ON CONFLICT (repositoryId, sha, origin, slot, pullNumber, ref) DO UPDATE SET ${OVERWRITE}
     WHERE coalesce($jobId >= checks.jobId, true)
     RETURNING id`,
    row,
  );
  // A status that a pull request's job began may be finished by a system that knows only the commit.
  if (isOfCommit(report)) app.db.run(`UPDATE checks SET ${OVERWRITE} WHERE ${SAME_ORIGIN} AND slot = $slot`, row);
  announce(app, `repository:${report.repositoryId}`);
  if (isFinished(report.state)) {
    wakeQueueTesting(app, report.repositoryId, report.sha);
    wakeAutoMerges(app, report.repositoryId, { headSha: report.sha });
  }
  return id;
}

/** For a job that has been replaced, or whose place others have taken. */
export function withdrawJobCheck(db: Db, jobId: number): void {
  db.run("DELETE FROM checks WHERE jobId = $jobId", { jobId });
}

export type CheckSource = CheckSubject & Pick<CheckReport, "repositoryId" | "sha" | "origin">;

export function stateInSlot(db: Db, key: CheckSource & { slot: string }): CheckState | undefined {
  const sql = `SELECT state FROM checks WHERE ${SAME_ORIGIN} AND slot = $slot AND pullNumber = $pullNumber AND ref = $ref`;
  return db.column<CheckState>(sql, key)[0];
}

/** A skip only stood in for a verdict, and must not answer while a new run is on its way to one. */
export function withdrawStandIns(db: Db, source: CheckSource): void {
  db.run(
    `DELETE FROM checks
     WHERE ${SAME_ORIGIN} AND pullNumber = $pullNumber AND ref = $ref AND (state = 'skipped' OR jobId IS NULL)`,
    source,
  );
}

/** Who last reported under the name, on any commit. */
export function lastReporterOf(db: Db, repositoryId: number, name: string): Pick<Check, "origin" | "slot"> | undefined {
  const sql =
    "SELECT origin, slot FROM checks WHERE repositoryId = $repositoryId AND name = $name ORDER BY id DESC LIMIT 1";
  return db.get(sql, { repositoryId, name });
}

/** All of them, whatever the commit was judged as. What decides a merge is in `own-checks.ts`. */
export function listChecks(db: Db, repositoryId: number, sha: string): Check[] {
  return db.all("SELECT * FROM checks WHERE repositoryId = $repositoryId AND sha = $sha ORDER BY id", {
    repositoryId,
    sha,
  });
}

/** Two pull requests at the commit each have their own, and GitHub's clients expect one for a name. */
export function latestStatuses(db: Db, repositoryId: number, sha: string): Check[] {
  return db.all(
    `SELECT * FROM (
       SELECT *, row_number() OVER (PARTITION BY name ORDER BY updatedAt DESC, id DESC) AS age
       FROM checks WHERE ${SAME_ORIGIN}
     ) WHERE age = 1 ORDER BY id`,
    { repositoryId, sha, origin: OUTSIDE.status },
  );
}

/** By commit, for those on which something has reported. */
export function combinedStates(db: Db, repositoryId: number, shas: string[]): Map<string, CheckState | undefined> {
  const checks = db.all<Pick<Check, "sha" | "state" | "caveat">>(
    `SELECT DISTINCT sha, state, caveat FROM checks
     WHERE repositoryId = $repositoryId AND sha IN (SELECT value FROM json_each($shas))`,
    { repositoryId, shas: JSON.stringify(shas) },
  );
  return new Map([...Map.groupBy(checks, ({ sha }) => sha)].map(([sha, ofCommit]) => [sha, combinedState(ofCommit)]));
}

export function findCheck(db: Db, repositoryId: number, id: number): Check {
  const sql = "SELECT * FROM checks WHERE repositoryId = $repositoryId AND id = $id";
  return db.get<Check>(sql, { repositoryId, id }) ?? refuse("not_found", `This repository has no check ${id}.`);
}

export function checksById(db: Db, repositoryId: number, ids: number[]): Check[] {
  return selectIn(db, "SELECT * FROM checks", "id", ids, `AND +repositoryId = ${repositoryId}`);
}

const WORST_FIRST: CheckState[] = ["failed", "running", "queued", "cancelled", "succeeded", "skipped"];

/** One state for a commit. With no report there is none, so such a commit is never green. */
export function combinedState(checks: Pick<Check, "state" | "caveat">[]): CheckState | undefined {
  const states = checks.map(({ state, caveat }) => (caveat === "tolerated" ? "succeeded" : state));
  return WORST_FIRST.find((state) => states.includes(state));
}

/** The names that have been reported lately, to offer when choosing required checks. */
export function recentCheckNames(db: Db, repositoryId: number): string[] {
  return db.column(
    `SELECT DISTINCT name FROM (SELECT name FROM checks WHERE repositoryId = $repositoryId ORDER BY id DESC LIMIT 100)
     ORDER BY name LIMIT 30`,
    { repositoryId },
  );
}
