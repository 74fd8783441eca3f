import { refuse } from "../common/refusal.ts";
import { DAY } from "../common/time.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Account, createAccount, enabledUser, findAccount } from "./accounts.ts";

export const MEMBER_ROLES = ["member", "owner"] as const;
export type MemberRole = (typeof MEMBER_ROLES)[number];

/** A user in an organisation, or an organisation that a user is in. */
export type Membership = { name: string; role: MemberRole };
export type Invitation = { organisation: string; user: string; role: MemberRole; inviter: string; expiresAt: number };

const INVITATION_LIFETIME = 7 * DAY;

export function createOrganisation(app: App, name: string, founder: Account): Account {
  return app.db.transaction(() => {
    const organisation = createAccount(app, name, "organisation");
    app.db.insert("members", { organisationId: organisation.id, userId: founder.id, role: "owner" });
    return organisation;
  });
}

export function requireOrganisation(db: Db, name: string): Account {
  const account = findAccount(db, name);
  if (account?.kind !== "organisation") refuse("not_found", `There is no organisation named ${quote(name)}.`);
  return account;
}

export function memberRole(db: Db, organisationId: number, user: Account): MemberRole | undefined {
  const sql = "SELECT role FROM members WHERE organisationId = $organisationId AND userId = $userId";
  return db.column<MemberRole>(sql, { organisationId, userId: user.id })[0];
}

/** Whether the user has every power over what this account owns. */
export function actsFor(db: Db, user: Account, accountId: number): boolean {
  return user.isAdmin === 1 || user.id === accountId || memberRole(db, accountId, user) === "owner";
}

export function listMembers(db: Db, { id }: Account): Membership[] {
  const sql = "SELECT name, role FROM members JOIN accounts ON id = userId WHERE organisationId = $id ORDER BY name";
  return db.all(sql, { id });
}

export function organisationsOf(db: Db, { id }: Account): Membership[] {
  const sql = "SELECT name, role FROM members JOIN accounts ON id = organisationId WHERE userId = $id ORDER BY name";
  return db.all(sql, { id });
}

export function changeMemberRole(db: Db, organisation: Account, user: Account, role: MemberRole): void {
  changeMembers(db, organisation, user, () => {
    return db.update("members", { organisationId: organisation.id, userId: user.id }, { role });
  });
}

/** They also lose what they were given directly on the organisation's repositories, and the forks of its deleted ones. */
export function removeMember(db: Db, organisation: Account, user: Account): void {
  const key = { organisationId: organisation.id, userId: user.id };
  changeMembers(db, organisation, user, () => {
    db.run(
      `DELETE FROM collaborators
       WHERE userId = $userId AND repositoryId IN (SELECT id FROM repositories WHERE ownerId = $organisationId)`,
      key,
    );
    db.run(
      `DELETE FROM deleted_parent_readers
       WHERE userId = $userId
         AND repositoryId IN (SELECT id FROM repositories WHERE deletedParentOwnerId = $organisationId)`,
      key,
    );
    db.run("DELETE FROM invitations WHERE organisationId = $organisationId AND inviterId = $userId", key);
    return db.run("DELETE FROM members WHERE organisationId = $organisationId AND userId = $userId", key);
  });
}

function changeMembers(db: Db, organisation: Account, user: Account, change: () => number): void {
  db.transaction(() => {
    if (change() === 0) refuse("not_found", `${user.name} is not a member of ${organisation.name}.`);
    if (listMembers(db, organisation).some(({ role }) => role === "owner")) return;
    refuse("conflict", `${user.name} is the only owner of ${organisation.name}. Make someone else an owner first.`);
  });
}

export function invite(app: App, organisation: Account, user: Account, role: MemberRole, inviter: Account): void {
  if (memberRole(app.db, organisation.id, user)) refuse("conflict", `${user.name} is a member already.`);
  app.db.run(
    `REPLACE INTO invitations (organisationId, userId, role, inviterId, expiresAt)
     VALUES ($organisationId, $userId, $role, $inviterId, $expiresAt)`,
    {
      organisationId: organisation.id,
      userId: user.id,
      role,
      inviterId: inviter.id,
      expiresAt: app.now() + INVITATION_LIFETIME,
    },
  );
}

/** Those that an organisation has sent, or that a user has received. */
export function listInvitations(app: App, { id }: Account): Invitation[] {
  return app.db.all(
    `SELECT organisations.name AS organisation, users.name AS user, inviters.name AS inviter, role, expiresAt
     FROM invitations
     JOIN accounts AS organisations ON organisations.id = organisationId
     JOIN accounts AS users ON users.id = userId
     JOIN accounts AS inviters ON inviters.id = inviterId
     WHERE $id IN (organisationId, userId) AND expiresAt > $now
     ORDER BY expiresAt DESC`,
    { id, now: app.now() },
  );
}

export function closeInvitation(app: App, organisation: Account, user: Account, isAccepted: boolean): void {
  const key = { organisationId: organisation.id, userId: user.id };
  app.db.transaction(() => {
    const invitation = app.db.get<{ role: MemberRole; inviterId: number }>(
      `DELETE FROM invitations WHERE organisationId = $organisationId AND userId = $userId AND expiresAt > $now
       RETURNING role, inviterId`,
      { ...key, now: app.now() },
    );
    if (!invitation)
      refuse("not_found", `${user.name} has no invitation to ${organisation.name}. It may have expired.`);
    if (!isAccepted) return;
    const inviter = enabledUser(app.db, invitation.inviterId);
    if (!inviter || !actsFor(app.db, inviter, organisation.id)) {
      refuse(
        "gone",
        `Whoever invited you no longer manages ${organisation.name}. Ask an owner for another invitation.`,
      );
    }
    app.db.insert("members", { ...key, role: invitation.role });
  });
}
