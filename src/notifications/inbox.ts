// Notifications. Access is checked when one is made, when it is mailed and when it is listed: it can be lost between.
import type { RepositoryAbility } from "../accounts/abilities.ts";
import { type Account, enabledUser } from "../accounts/accounts.ts";
import { DAY } from "../common/time.ts";
import { can } from "../forge/access.ts";
import { IS_READABLE, type Reader, readerOf } from "../forge/readable.ts";
import type { Repository } from "../forge/repositories.ts";
import { canSendMail } from "../outbound/mail.ts";
import { type App, announce } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { countRows, type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";

export const KINDS = ["runs", "gates", "reviews", "mentions", "watching"] as const;
export type Kind = (typeof KINDS)[number];

const KEPT_DAYS = 90;
const LONGEST_TITLE = 300;
const LONGEST_BODY = 2000;

export type Message = { key: string; kind: Kind; title: string; body: string; path: string; isFailure?: boolean };

export type Notification = Omit<Message, "isFailure"> & {
  id: number;
  userId: number;
  repositoryId: number;
  isFailure: Bit;
  isRead: Bit;
  mailTries: number;
  createdAt: number;
};

export function mayHear(
  db: Db,
  userId: number,
  repository: Repository,
  ability: RepositoryAbility = "repository:see",
): boolean {
  const user = enabledUser(db, userId);
  return user?.kind === "user" && can(db, { kind: "user", user }, repository, ability);
}

/** A key is told to a person once. Only a failure replaces what they were told, so good news never hides bad. */
export function tell(app: App, repository: Repository, userId: number, message: Message): void {
  const { db } = app;
  if (!mayHear(db, userId, repository)) return;
  const { key, kind, path, isFailure = false } = message;
  const [earlier] = db.column<Bit>("SELECT isFailure FROM notifications WHERE userId = $userId AND key = $key", {
    userId,
    key,
  });
  if (earlier !== undefined && (earlier || !isFailure)) return;

  const isMailed = canSendMail(app) && mailedKinds(db, userId).includes(kind);
  const words = { title: message.title.slice(0, LONGEST_TITLE), body: message.body.slice(0, LONGEST_BODY) };
  db.run(
    `REPLACE INTO notifications (userId, repositoryId, key, kind, title, body, path, isFailure, mailDueAt, createdAt)
     VALUES ($userId, $repositoryId, $key, $kind, $title, $body, $path, $isFailure, iif($isMailed, $now, NULL), $now)`,
    { userId, repositoryId: repository.id, key, kind, ...words, path, isFailure, isMailed, now: app.now() },
  );
  if (isMailed) announce(app, "deliveries");
}

/**
 * Rewords a gate's call for everybody who got it. `decider` needs no telling, so theirs is marked as read. The key is
 * freed, since a change of rules can have the same job wait again.
 */
export function closeGateCall(db: Db, { key, title, body }: Message, decider?: Account): void {
  db.run(
    `UPDATE OR REPLACE notifications
     SET key = key || ' decided', title = $title, body = $body, isRead = isRead OR userId IS $deciderId
     WHERE kind = 'gates' AND key = $key`,
    { key, title: title.slice(0, LONGEST_TITLE), body: body.slice(0, LONGEST_BODY), deciderId: decider?.id },
  );
}

export function mailedKinds(db: Db, userId: number): Kind[] {
  return db.column("SELECT kind FROM mail_preferences WHERE userId = $userId", { userId });
}

export function setMailed(db: Db, userId: number, kind: Kind, isMailed: boolean): void {
  if (isMailed) db.run("REPLACE INTO mail_preferences VALUES ($userId, $kind)", { userId, kind });
  else db.run("DELETE FROM mail_preferences WHERE userId = $userId AND kind = $kind", { userId, kind });
}

export type InboxEntry = Notification & { repository: string };
type InboxFilter = Reader & { userId: number; isUnread?: true };

const INBOX: ListQuery<Omit<InboxFilter, keyof Reader>> = {
  select: `SELECT notifications.*, accounts.name || '/' || repositories.name AS repository
           FROM notifications
           CROSS JOIN repositories ON repositories.id = repositoryId AND repositories.deletedAt IS NULL
           CROSS JOIN accounts ON accounts.id = repositories.ownerId`,
  where: IS_READABLE,
  filters: { userId: "userId = $userId", isUnread: "isRead = 0" },
  key: "notifications.id",
};

function inboxOf(user: Account, unreadOnly: boolean): InboxFilter {
  return { ...readerOf({ kind: "user", user }, "repository:see"), userId: user.id, isUnread: unreadOnly || undefined };
}

export function pageOfInbox(db: Db, user: Account, unreadOnly: boolean, request: PageRequest): Page<InboxEntry> {
  return selectPage(db, INBOX, inboxOf(user, unreadOnly), request);
}

export function countUnread(db: Db, user: Account): number {
  return countRows(db, INBOX, inboxOf(user, true));
}

export function markRead(db: Db, { id: userId }: Account, first: number, last: number): void {
  const sql =
    "UPDATE notifications SET isRead = 1 WHERE userId = $userId AND isRead = 0 AND id BETWEEN $first AND $last";
  db.run(sql, { userId, first, last });
}

export function sweepInboxes(app: App): void {
  // The oldest rows come first, so this reads no further than it deletes.
  app.db.run(
    `DELETE FROM notifications
     WHERE id IN (SELECT id FROM notifications ORDER BY id LIMIT 2000) AND createdAt < $expired`,
    { expired: app.now() - KEPT_DAYS * DAY },
  );
}
