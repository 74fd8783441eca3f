// What needs a person, in every repository that they can see.
import type { Account } from "../accounts/accounts.ts";
import type { Actor } from "../accounts/actor.ts";
import { loadPulls, type Pull } from "../forge/pulls/pulls.ts";
import { IS_READABLE, readerOf } from "../forge/readable.ts";
import type { Db } from "../store/database.ts";
import type { Notification } from "./inbox.ts";

export const MOST_IN_A_LIST = 20;

const IS_ACTIVE = `repositories.deletedAt IS NULL AND NOT repositories.isArchived AND ${IS_READABLE}`;

const ASKED = `issues.authorId <> $userId AND issues.id IN (
  SELECT issueId FROM review_requests WHERE userId = $userId AND isPending
  UNION SELECT issueId FROM team_members JOIN review_requests USING (teamId) WHERE team_members.userId = $userId AND isPending)`;

/** Open ones, most recently active first. */
export function pullsNeeding(db: Db, actor: Actor, user: Account, role: "reviewer" | "author"): Pull[] {
  const ids = db.column<number>(
    `SELECT issues.id FROM issues CROSS JOIN repositories ON repositories.id = repositoryId
     WHERE kind = 'pull' AND state = 'open' AND ${role === "author" ? "authorId = $userId" : ASKED} AND ${IS_ACTIVE}
     ORDER BY issues.updatedAt DESC LIMIT ${MOST_IN_A_LIST}`,
    { ...readerOf(actor, "pull:read"), userId: user.id },
  );
  return [...loadPulls(db, ids).values()];
}

/** The gates and forks' runs that the user was called to and that still wait, whether or not they have read the call. */
export function gatesNeeding(db: Db, actor: Actor, user: Account): Notification[] {
  return db.all(
    `SELECT notifications.* FROM notifications CROSS JOIN repositories ON repositories.id = notifications.repositoryId
     WHERE userId = $userId AND key IN (
       SELECT 'gate ' || id FROM jobs WHERE state = 'paused'
       UNION SELECT 'fork runs ' || repositoryId || ' ' || pullNumber FROM runs WHERE awaitsApproval AND state = 'waiting'
     ) AND ${IS_ACTIVE}
     ORDER BY notifications.id DESC LIMIT ${MOST_IN_A_LIST}`,
    { ...readerOf(actor, "workflow:read"), userId: user.id },
  );
}
