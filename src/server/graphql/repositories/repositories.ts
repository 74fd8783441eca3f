// A repository's own details. Its issues, refs and the rest are added by their subjects.
import { actorName } from "../../../accounts/actor.ts";
import { avatarPath } from "../../../common/links.ts";
import { personFor } from "../../../forge/commit-person.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { nodeId } from "../../../github/node-ids.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { queryAssignable, queryLanguages, queryRoleHolders } from "../../../operations/repositories/queries.ts";
import * as batches from "../../../operations/repositories/repository-batches.ts";
import { sshOriginOf } from "../../../operations/repositories/repository-shapes.ts";
import { type Connection, connectionType, listConnection, matches, type Paging } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { constants, type Definition, objectType } from "../definitions.ts";
import { may } from "../lookup.ts";
import { type AccountNode, accountNode, addressFields, DATABASE_ID } from "../nodes.ts";
import { REPOSITORY_LISTS } from "./lists.ts";

const SUBSCRIPTIONS = { all: "SUBSCRIBED", new: "SUBSCRIBED", participating: "UNSUBSCRIBED", ignore: "IGNORED" };

type NameSearch = Paging & { query?: string };

function ownerNode({ ownerId, owner, ownerKind }: Repository): AccountNode {
  return accountNode({ id: ownerId, name: owner, kind: ownerKind });
}

async function assignable(repository: Repository, context: GraphQLContext, search: NameSearch): Promise<Connection> {
  const known = await context.call(queryAssignable, repository, {});
  const knowsAll = await may(context, repository, "repository:role-of");
  const withRoles = (knowsAll && (await context.load(batches.queryPeople, repository, WHOLE))) || [];
  const people = new Map([...known, ...withRoles].map((person) => [person.name.toLowerCase(), person]));
  const names = [...people.keys()].filter((name) => matches(search.query, name)).sort();
  return listConnection(
    names.flatMap((name) => people.get(name) ?? []),
    search,
    accountNode,
  );
}

type Language = { name: string; size: number };

/** The largest first. */
async function languagesOf(repository: Repository, context: GraphQLContext): Promise<Language[]> {
  const sizes: Record<string, number> = await context.call(queryLanguages, repository, {});
  return Object.entries(sizes)
    .map(([name, size]) => ({ name, size }))
    .sort((a, b) => b.size - a.size);
}

function commitEmail(_: Repository, { app, actor }: GraphQLContext): string {
  return personFor(app, actorName(actor)).email;
}

const REPOSITORY = objectType<Repository>("Repository implements Node & UniformResourceLocatable", {
  "id: ID!": ({ id }) => nodeId("Repository", id),
  ...DATABASE_ID,
  ...addressFields<Repository>(({ fullName }) => `/${fullName}`),
  "name: String!": ({ name }) => name,
  "nameWithOwner: String!": ({ fullName }) => fullName,
  "owner: RepositoryOwner!": ownerNode,
  "description: String": ({ description }) => description || null,
  "openGraphImageUrl: URI!": ({ owner }, { app }) => app.url + avatarPath(owner),
  // It cannot be null, so without SSH it is the address that does work.
  "sshUrl: GitSSHRemote!": ({ fullName }, { app }) => `${sshOriginOf(app) || app.url}/${fullName}.git`,
  "createdAt: DateTime!": ({ createdAt }) => createdAt,
  "updatedAt: DateTime!": ({ createdAt, pushedAt }) => pushedAt ?? createdAt,
  "pushedAt: DateTime": ({ pushedAt }) => pushedAt,
  "visibility: RepositoryVisibility!": ({ isPrivate }) => (isPrivate ? "PRIVATE" : "PUBLIC"),
  "isPrivate: Boolean!": ({ isPrivate }) => isPrivate,
  "isArchived: Boolean!": ({ isArchived }) => isArchived,
  "isMirror: Boolean!": ({ isMirror }) => isMirror,
  "isFork: Boolean!": ({ forkOfId }) => forkOfId !== null,
  "isInOrganization: Boolean!": ({ ownerKind }) => ownerKind === "organisation",
  "isEmpty: Boolean!": (repository, context) => context.load(batches.queryIsEmpty, repository, WHOLE),
  "parent: Repository": ({ forkOfId }, context) => {
    return forkOfId === null ? null : context.loadOpen(batches.batchRepositories, forkOfId);
  },
  ...constants({ "hasIssuesEnabled: Boolean!": true, "forkingAllowed: Boolean!": true }),

  "viewerPermission: RepositoryPermission": async (repository, context) => {
    return (await context.load(batches.queryOwnStanding, repository, WHOLE))?.role?.toUpperCase();
  },
  "viewerCanAdminister: Boolean!": (repository, context) => may(context, repository, "repository:settings"),
  "viewerSubscription: SubscriptionState": async (repository, context) => {
    const standing = await context.load(batches.queryOwnStanding, repository, WHOLE);
    return standing && SUBSCRIPTIONS[standing.watchLevel];
  },
  "viewerDefaultCommitEmail: String": commitEmail,
  "viewerPossibleCommitEmails: [String!]": (repository, context) => [commitEmail(repository, context)],

  "assignableUsers(query: String): UserConnection!": assignable,
  "mentionableUsers(query: String): UserConnection!": assignable,
  "collaborators(query: String, login: String): RepositoryCollaboratorConnection": async (
    repository,
    context,
    search: NameSearch & { login?: string },
  ) => {
    const { people } = await context.call(queryRoleHolders, repository, {});
    const isNamed = (name: string): boolean => name.toLowerCase() === (search.login ?? name).toLowerCase();
    const found = people.filter(({ name }) => isNamed(name) && matches(search.query, name));
    return listConnection(found, search, (person) => ({ ...accountNode(person), role: person.role }));
  },

  "primaryLanguage: Language": async (repository, context) => (await languagesOf(repository, context))[0],
  "languages: LanguageConnection": async (repository, context, paging: Paging) => {
    return listConnection(await languagesOf(repository, context), paging);
  },
});

type Edge<Node> = { cursor: string; node: Node };

export const REPOSITORIES: Definition[] = [
  REPOSITORY,
  ...REPOSITORY_LISTS,
  "enum RepositoryPermission { ADMIN WRITE READ }",
  "enum SubscriptionState { SUBSCRIBED UNSUBSCRIBED IGNORED }",
  "type Language { name: String! }",
  ...connectionType("Language", { edge: "LanguageEdge" }),
  objectType<Edge<Language>>("LanguageEdge", {
    "cursor: String!": ({ cursor }) => cursor,
    "node: Language!": ({ node }) => node,
    "size: Int!": ({ node }) => node.size,
  }),
  ...connectionType("User", { name: "RepositoryCollaborator", edge: "RepositoryCollaboratorEdge" }),
  objectType<Edge<{ role: string }>>("RepositoryCollaboratorEdge", {
    "cursor: String!": ({ cursor }) => cursor,
    "node: User!": ({ node }) => node,
    "permission: RepositoryPermission!": ({ node }) => node.role.toUpperCase(),
  }),
];
