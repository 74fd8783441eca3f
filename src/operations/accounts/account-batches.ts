// Users, organisations and teams as records, for GraphQL. Who belongs to an organisation is known only inside it.
import { type Account, accountsById, findAccount } from "../../accounts/accounts.ts";
import { type Member, membershipsOf, membersOf, teamsOf } from "../../accounts/rosters.ts";
import { loadTeams, type Team } from "../../accounts/teams.ts";
import { can } from "../../forge/access.ts";
import { keyedBy, openBatchQuery } from "../batch-query.ts";
import type { CallerContext } from "../steps.ts";

export const batchAccounts = openBatchQuery(({ app }, ids: number[]) => accountsById(app.db, ids));

export const batchAccountsByName = openBatchQuery(({ app }, names: string[]) => {
  return new Map(names.map((name) => [name, findAccount(app.db, name)]));
});

function mayLookInside({ app, actor }: CallerContext, organisation: Account | undefined): organisation is Account {
  return organisation?.kind === "organisation" && can(app.db, actor, organisation, "organisation:read");
}

/** By user, those of their organisations that the caller is in too. */
export const batchOrganisations = openBatchQuery((context, userIds: number[]) => {
  const { db } = context.app;
  const visibleOf = (user: Account): Account[] => {
    return membershipsOf(db, user).filter((organisation) => mayLookInside(context, organisation));
  };
  return new Map([...accountsById(db, userIds)].map(([id, user]) => [id, visibleOf(user)]));
});

export type Inside = { members: Member[]; teams: Team[]; canManage: boolean };

/** By organisation, for those that the caller may look inside. */
export const batchInsides = openBatchQuery((context, ids: number[]) => {
  const { app, actor } = context;
  const insideOf = (organisation: Account): Inside => ({
    members: membersOf(app.db, organisation),
    teams: teamsOf(app.db, organisation),
    canManage: can(app.db, actor, organisation, "organisation:manage"),
  });
  const open = [...accountsById(app.db, ids).values()].filter((each) => mayLookInside(context, each));
  return new Map(open.map((organisation) => [organisation.id, insideOf(organisation)]));
});

export const batchTeams = openBatchQuery((context, ids: number[]) => {
  const { db } = context.app;
  const teams = loadTeams(db, ids);
  const owners = accountsById(
    db,
    teams.map(({ organisationId }) => organisationId),
  );
  const visible = teams.filter(({ organisationId }) => mayLookInside(context, owners.get(organisationId)));
  return keyedBy(visible, ({ id }) => id);
});
