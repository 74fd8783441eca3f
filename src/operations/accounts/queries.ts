// Users, organisations and teams as records, for GitHub's API.

import * as v from "valibot";
import { searchAccounts } from "../../accounts/account-search.ts";
import { type Account, requireAccount, requireUser } from "../../accounts/accounts.ts";
import {
  actsFor,
  listInvitations,
  type MemberRole,
  memberRole,
  requireOrganisation,
} from "../../accounts/organisations.ts";
import { type CountedTeam, membershipsOf, membersOf, teamsOf } from "../../accounts/rosters.ts";
import { listSshKeys } from "../../accounts/ssh-keys.ts";
import { requireTeam } from "../../accounts/teams.ts";
import { emailOf } from "../../accounts/users.ts";
import { personFor } from "../../forge/commit-person.ts";
import { countPublicRepositories } from "../../forge/repository-search.ts";
import type { Db } from "../../store/database.ts";
import { Name, Nothing, PAGE_FIELDS } from "../fields.ts";
import { openQuery, ownerQuery, userQuery } from "../operation.ts";

/** What anybody may know of an account. */
export type Profile = Account & { publicRepositories: number };

/** `isPending` is for an invitation that has not been accepted. */
export type Affiliation = { organisation: Account; user: Account; role: MemberRole; isPending: boolean };

export type OwnedTeam = CountedTeam & { organisation: Profile };

const OWN_ACCOUNT = { scope: "account", level: "read" } as const;
const ORGANISATION = { organisation: Name };

function profileOf(db: Db, account: Account): Profile {
  return { ...account, publicRepositories: countPublicRepositories(db, account) };
}

export const queryProfile = openQuery({
  input: v.object({ name: Name }),
  read: ({ app: { db } }, { name }) => profileOf(db, requireAccount(db, name)),
});

export const queryOrganisationProfile = openQuery({
  input: v.object(ORGANISATION),
  read: ({ app: { db } }, { organisation }) => profileOf(db, requireOrganisation(db, organisation)),
});

export const queryOwnProfile = userQuery({ input: Nothing, read: ({ app, user }) => profileOf(app.db, user) });

/** `noReply` is the address in the commits that the server writes for them. */
export const queryOwnEmails = userQuery({
  input: Nothing,
  needs: OWN_ACCOUNT,
  read: ({ app, user }) => ({ email: emailOf(app.db, user), noReply: personFor(app, user.name).email }),
});

export const queryOwnKeys = userQuery({
  input: Nothing,
  needs: OWN_ACCOUNT,
  read: ({ app, user }) => listSshKeys(app.db, user),
});

export const queryOwnAffiliations = userQuery({
  input: Nothing,
  needs: OWN_ACCOUNT,
  read: ({ app, user }): Affiliation[] => [
    ...membershipsOf(app.db, user).map(({ role, ...organisation }) => ({ organisation, user, role, isPending: false })),
    ...listInvitations(app, user).map(({ organisation, role }) => {
      return { organisation: requireOrganisation(app.db, organisation), user, role, isPending: true };
    }),
  ],
});

export const queryOwnTeams = userQuery({
  input: Nothing,
  needs: OWN_ACCOUNT,
  read: ({ app: { db }, user }): OwnedTeam[] => {
    const teams = Map.groupBy(teamsOf(db, user), ({ organisationId }) => organisationId);
    return membershipsOf(db, user).flatMap((account) => {
      const organisation = profileOf(db, account);
      return (teams.get(account.id) ?? []).map((team) => ({ ...team, organisation }));
    });
  },
});

export const queryMembers = ownerQuery({
  ability: "organisation:read",
  input: v.object({ ...ORGANISATION, team: v.optional(Name) }),
  read: ({ app: { db }, owner }, { team }) => membersOf(db, owner, team ? requireTeam(db, owner.id, team) : undefined),
});

/** Undefined for somebody who is neither a member nor, as far as the caller may know, invited. */
export const queryAffiliation = ownerQuery({
  ability: "organisation:read",
  input: v.object({ ...ORGANISATION, user: Name }),
  read: ({ app, owner: organisation, user: caller }, input): Affiliation | undefined => {
    const user = requireUser(app.db, input.user);
    const role = memberRole(app.db, organisation.id, user);
    if (role) return { organisation, user, role, isPending: false };
    const invitations = actsFor(app.db, caller, organisation.id) ? listInvitations(app, organisation) : [];
    const invitation = invitations.find((each) => each.user === user.name);
    return invitation && { organisation, user, role: invitation.role, isPending: true };
  },
});

export const queryTeams = ownerQuery({
  ability: "organisation:read",
  input: v.object({ ...ORGANISATION, team: v.optional(Name) }),
  read: ({ app: { db }, owner }, { team }): OwnedTeam[] => {
    const only = team ? requireTeam(db, owner.id, team) : undefined;
    const organisation = profileOf(db, owner);
    return teamsOf(db, owner).flatMap((each) => (only && only.id !== each.id ? [] : { ...each, organisation }));
  },
});

export const queryAccounts = openQuery({
  input: v.object({
    words: v.array(v.string()),
    kind: v.optional(v.picklist(["user", "organisation"])),
    ...PAGE_FIELDS,
  }),
  read: ({ app, actor }, { words, kind, ...request }) => searchAccounts(app.db, actor, { words, kind }, request),
});
