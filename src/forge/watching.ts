// How much each person hears of a repository.
import type { Db } from "../store/database.ts";
import type { Repository } from "./repositories.ts";

/** From the most to the least. `new` is new issues and pull requests, and forks' runs that wait for approval. */
export const WATCH_LEVELS = ["all", "new", "participating", "ignore"] as const;
export type WatchLevel = (typeof WATCH_LEVELS)[number];

// Not the instance's administrators, who can write everywhere.
const MAINTAINERS = `
  SELECT $ownerId AS userId
  UNION SELECT userId FROM members WHERE organisationId = $ownerId AND role = 'owner'
  UNION SELECT userId FROM collaborators WHERE repositoryId = $id AND role <> 'read'
  UNION SELECT userId FROM team_grants JOIN team_members USING (teamId) WHERE repositoryId = $id AND role <> 'read'`;

const LEVELS = `
  SELECT userId, level FROM watchers WHERE repositoryId = $id
  UNION ALL SELECT userId, 'new' FROM (${MAINTAINERS})
            WHERE userId NOT IN (SELECT userId FROM watchers WHERE repositoryId = $id)`;

export function watchLevelOf(db: Db, { id, ownerId }: Repository, userId: number): WatchLevel {
  const sql = `SELECT level FROM (${LEVELS}) WHERE userId = $userId`;
  return db.column<WatchLevel>(sql, { id, ownerId, userId })[0] ?? "participating";
}

/** Whether each may still see the repository is for the caller to check. */
export function usersWatching(db: Db, { id, ownerId }: Repository, levels: WatchLevel[]): number[] {
  const sql = `SELECT userId FROM (${LEVELS}) WHERE level IN (SELECT value FROM json_each($levels))`;
  return db.column(sql, { id, ownerId, levels: JSON.stringify(levels) });
}

export function setWatchLevel(db: Db, { id }: Repository, userId: number, level: WatchLevel): void {
  db.run("REPLACE INTO watchers (repositoryId, userId, level) VALUES ($id, $userId, $level)", { id, userId, level });
}
