// Users, organisations, teams, and the bots that jobs act as.
import { senderOf } from "../../../accounts/actor.ts";
import type { Team } from "../../../accounts/teams.ts";
import { avatarPath } from "../../../common/links.ts";
import { nodeId } from "../../../github/node-ids.ts";
import * as batches from "../../../operations/accounts/account-batches.ts";
import { queryMembers } from "../../../operations/accounts/queries.ts";
import { connectionType, listConnection, matches, type Ordering, type Paging, sorted } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { constants, type Definition, extension, type Fields, interfaceType, objectType } from "../definitions.ts";
import { unresolved } from "../errors.ts";
import { type AccountNode, accountNode, addressFields, asUser, DATABASE_ID } from "../nodes.ts";
import { OWNED_REPOSITORIES } from "../repositories/lists.ts";

type Login = { login: string };

const ACTOR: Fields<AccountNode> = {
  // GraphQL alone leaves `[bot]` off, and clients count on that.
  "login: String!": ({ __typename, name }) => (__typename === "Bot" ? name.replace(/\[bot\]$/, "") : name),
  "avatarUrl(size: Int): URI!": ({ name }, { app }) => app.url + avatarPath(name),
  ...addressFields<AccountNode>(({ name }) => `/${encodeURIComponent(name)}`),
};

const ACCOUNT_ID: Fields<AccountNode> = {
  "id: ID!": ({ __typename, id, name }) => nodeId(name.endsWith("[bot]") ? "Bot" : __typename, id),
};

const OWNER: Fields<AccountNode> = { ...ACCOUNT_ID, ...ACTOR, ...OWNED_REPOSITORIES };

/** An account here has no profile, and its mail address is its own affair. */
const PROFILE: Fields<AccountNode> = {
  ...DATABASE_ID,
  ...constants({ "name: String": null, "location: String": null, "websiteUrl: URI": null }),
  "createdAt: DateTime!": async ({ id }, context) =>
    (await context.loadOpen(batches.batchAccounts, id))?.createdAt ?? 0,
};

const OWNER_INTERFACES = "Node & Actor & RepositoryOwner & UniformResourceLocatable";

const USER = objectType<AccountNode>(`User implements ${OWNER_INTERFACES}`, {
  ...OWNER,
  ...PROFILE,
  ...constants({ "email: String!": "", "bio: String": null, "company: String": null }),
  "isViewer: Boolean!": ({ name }, { actor }) => name === senderOf(actor).name,
  "organizations: OrganizationConnection!": async ({ id }, context, paging: Paging) => {
    return listConnection((await context.loadOpen(batches.batchOrganisations, id)) ?? [], paging, accountNode);
  },
});

type TeamSearch = Paging & { query?: string; orderBy?: Ordering<"NAME"> };

/** Undefined for somebody outside it, who sees no members and no teams. */
function insideOf(context: GraphQLContext, { id }: AccountNode): Promise<batches.Inside | undefined> {
  return context.loadOpen(batches.batchInsides, id);
}

const ORGANISATION = objectType<AccountNode>(`Organization implements ${OWNER_INTERFACES}`, {
  ...OWNER,
  ...PROFILE,
  ...constants({ "email: String": null, "description: String": null }),
  "viewerIsAMember: Boolean!": async (organisation, context) => {
    return (
      (await insideOf(context, organisation))?.members.some(({ id }) => id === senderOf(context.actor).id) ?? false
    );
  },
  "viewerCanAdminister: Boolean!": async (organisation, context) => {
    return (await insideOf(context, organisation))?.canManage ?? false;
  },
  "membersWithRole: OrganizationMemberConnection!": async (organisation, context, paging: Paging) => {
    return listConnection((await insideOf(context, organisation))?.members ?? [], paging, accountNode);
  },
  "team(slug: String!): Team": async (organisation, context, { slug }: { slug: string }) => {
    return (await insideOf(context, organisation))?.teams.find(({ name }) => name.toLowerCase() === slug.toLowerCase());
  },
  "teams(query: String, orderBy: TeamOrder): TeamConnection!": async (organisation, context, search: TeamSearch) => {
    const all = (await insideOf(context, organisation))?.teams ?? [];
    const { query, orderBy = { field: "NAME", direction: "ASC" } } = search;
    const teams = all.filter(({ name }) => matches(query, name));
    return listConnection(sorted(teams, orderBy, { NAME: ({ name }) => name.toLowerCase() }), search);
  },
});

export type TeamNode = Pick<Team, "id" | "name" | "organisationId">;

export async function organisationOf(context: GraphQLContext, { organisationId }: TeamNode): Promise<AccountNode> {
  return accountNode((await context.loadOpen(batches.batchAccounts, organisationId)) ?? unresolved("an Organization"));
}

const TEAM = objectType<TeamNode>("Team implements Node", {
  "id: ID!": ({ id }) => nodeId("Team", id),
  ...DATABASE_ID,
  "name: String!": ({ name }) => name,
  "slug: String!": ({ name }) => name.toLowerCase(),
  "combinedSlug: String!": async (team, context) => {
    return `${(await organisationOf(context, team)).name}/${team.name.toLowerCase()}`;
  },
  "organization: Organization!": (team, context) => organisationOf(context, team),
  "members: TeamMemberConnection!": async (team, context, paging: Paging) => {
    const input = { organisation: (await organisationOf(context, team)).name, team: team.name };
    return listConnection(await context.callOpen(queryMembers, input), paging, accountNode);
  },
});

async function findAccount(context: GraphQLContext, login: string): Promise<AccountNode | undefined> {
  const account = await context.loadOpen(batches.batchAccountsByName, login);
  return account && accountNode(account);
}

export const ACCOUNTS: Definition[] = [
  interfaceType("Actor", ACTOR),
  interfaceType("RepositoryOwner", OWNER),
  USER,
  ORGANISATION,
  TEAM,
  objectType("Bot implements Node & Actor & UniformResourceLocatable", { ...ACCOUNT_ID, ...DATABASE_ID, ...ACTOR }),
  "enum TeamOrderField { NAME }",
  "input TeamOrder { field: TeamOrderField!, direction: OrderDirection! }",
  ...["User", "Organization", "Team"].flatMap((node) => connectionType(node)),
  ...connectionType("User", { name: "OrganizationMember" }),
  ...connectionType("User", { name: "TeamMember", isNodeRequired: true }),
  extension<unknown>("Query", {
    "viewer: User!": (_, { actor }) => asUser(accountNode(senderOf(actor))),
    "user(login: String!): User": async (_, context, { login }: Login) => {
      const account = await findAccount(context, login);
      return account?.__typename === "User" ? account : unresolved(`a User with the login of '${login}'`);
    },
    "organization(login: String!): Organization": async (_, context, { login }: Login) => {
      const account = await findAccount(context, login);
      return account?.__typename === "Organization"
        ? account
        : unresolved(`an Organization with the login of '${login}'`);
    },
    "repositoryOwner(login: String!): RepositoryOwner": async (_, context, { login }: Login) => {
      const account = await findAccount(context, login);
      return account?.__typename === "Bot" ? undefined : account;
    },
  }),
];
