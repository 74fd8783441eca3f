// An environment's rules are the repository's, never the workflow file's, so pushing cannot remove them.

import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";

export type Environment = {
  id: number;
  name: string;
  /** One of these users has to approve. Empty for none. */
  reviewers: string[];
  waitMinutes: number;
  /** The branches that may deploy, or with `refs/` in front any ref. Empty for all. */
  branches: string[];
};

type Row = Omit<DatedEnvironment, "reviewers" | "branches"> & { reviewers: string; branches: string };

export function listEnvironments(db: Db, repositoryId: number): DatedEnvironment[] {
  const sql = "SELECT * FROM environments WHERE repositoryId = $repositoryId ORDER BY name";
  return db.all<Row>(sql, { repositoryId }).map(({ reviewers, branches, ...row }) => {
    return { ...row, reviewers: JSON.parse(reviewers), branches: JSON.parse(branches) };
  });
}

export type DatedEnvironment = Environment & { createdAt: number; updatedAt: number };

export function environmentNamed<Each extends Environment>(all: Each[], wanted: string | undefined): Each | undefined {
  return all.find(({ name }) => name.toLowerCase() === wanted?.toLowerCase());
}

export function requireEnvironment(db: Db, repositoryId: number, name: string): DatedEnvironment {
  const all = listEnvironments(db, repositoryId);
  const names = all.map((environment) => environment.name);
  const fix = names.length > 0 ? suggest(name, names) : "Create it first, in the repository's settings.";
  return environmentNamed(all, name) ?? refuse("not_found", `There is no environment ${quote(name)}. ${fix}`);
}

export function saveEnvironment({ db, now }: App, repositoryId: number, rules: Omit<Environment, "id">): void {
  const { name, waitMinutes, reviewers, branches } = rules;
  db.run(
    `INSERT INTO environments (repositoryId, name, reviewers, waitMinutes, branches, createdAt, updatedAt)
     VALUES ($repositoryId, $name, $reviewers, $waitMinutes, $branches, $now, $now)
     ON CONFLICT DO UPDATE SET reviewers = $reviewers, waitMinutes = $waitMinutes, branches = $branches, updatedAt = $now`,
    {
      repositoryId,
      name,
      waitMinutes,
      reviewers: JSON.stringify(reviewers),
      branches: JSON.stringify(branches),
      now: now(),
    },
  );
}

/** Its secrets and variables go with it. */
export function deleteEnvironment(db: Db, { id }: Environment): void {
  db.transaction(() => {
    db.run(
      `REPLACE INTO deleted_environments (repositoryId, name, lastRunId)
       SELECT repositoryId, name, (SELECT coalesce(max(id), 0) FROM runs) FROM environments WHERE id = $id`,
      { id },
    );
    db.run("DELETE FROM environments WHERE id = $id", { id });
  });
}

/** The names of those that have been deleted since the run began. One may have been created again. */
export function environmentsDeletedSince(db: Db, repositoryId: number, runId: number): string[] {
  const sql = "SELECT name FROM deleted_environments WHERE repositoryId = $repositoryId AND lastRunId >= $runId";
  return db.column(sql, { repositoryId, runId });
}
