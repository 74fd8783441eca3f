// Who has been asked to review a pull request, and has not yet.
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";

/** A team's name is `organisation/team`. */
export type Reviewer = { kind: "user" | "team"; id: number; name: string };

type ReviewerKey = Pick<Reviewer, "kind" | "id">;

const SELECT_REQUESTS = `
  SELECT issueId, isPending, iif(teamId IS NULL, 'user', 'team') AS kind, coalesce(userId, teamId) AS id,
         accounts.name || coalesce('/' || teams.name, '') AS name
  FROM review_requests LEFT JOIN teams ON teams.id = teamId
  JOIN accounts ON accounts.id = coalesce(userId, teams.organisationId)`;

const COLUMNS = { user: "userId", team: "teamId" } as const;

/** By pull request, in the order in which they were first asked. */
export function requestedReviewersOf(db: Db, issueIds: number[]): Map<number, Reviewer[]> {
  type Row = Reviewer & { issueId: number };
  const rows = selectIn<Row>(db, SELECT_REQUESTS, "issueId", issueIds, "AND isPending ORDER BY review_requests.id");
  const byPull = new Map<number, Reviewer[]>();
  for (const { issueId, kind, id, name } of rows) byPull.getOrInsert(issueId, []).push({ kind, id, name });
  return byPull;
}

/** Or has reviewed it without being asked. */
export function hasBeenAsked(db: Db, issueId: number, { kind, id }: ReviewerKey): boolean {
  const asked = `SELECT 1 FROM review_requests WHERE issueId = $issueId AND ${COLUMNS[kind]} = $id`;
  const reviewed = "SELECT 1 FROM reviews WHERE issueId = $issueId AND authorId = $id";
  return db.get(kind === "user" ? `${asked} UNION ALL ${reviewed}` : asked, { issueId, id }) !== undefined;
}

/** Says whether that changed anything. */
export function addRequest(db: Db, issueId: number, { kind, id }: ReviewerKey): boolean {
  const sql = `INSERT INTO review_requests (issueId, ${COLUMNS[kind]}, isPending) VALUES ($issueId, $id, true)
               ON CONFLICT DO UPDATE SET isPending = true WHERE NOT isPending`;
  return db.run(sql, { issueId, id }) > 0;
}

export function withdrawRequest(db: Db, issueId: number, { kind, id }: ReviewerKey): void {
  db.update("review_requests", { issueId, [COLUMNS[kind]]: id }, { isPending: false });
}

/** A review answers for its author, and for each of their teams. */
export function answerRequests(db: Db, issueId: number, userId: number): void {
  db.run(
    `UPDATE review_requests SET isPending = false
     WHERE issueId = $issueId AND (userId = $userId OR teamId IN (SELECT teamId FROM team_members WHERE userId = $userId))`,
    { issueId, userId },
  );
}

export function usersBehind(db: Db, { kind, id }: ReviewerKey): number[] {
  return kind === "user" ? [id] : db.column("SELECT userId FROM team_members WHERE teamId = $id", { id });
}
