// A commit and its history. Its checks and its pull requests are added by those subjects.
import { firstLine } from "../../../common/words.ts";
import type { Commit, Person } from "../../../git/commits.ts";
import { batchHeadCommits } from "../../../operations/pulls/pull-batches.ts";
import {
  batchCommits,
  queryCommitChanges,
  queryHistory,
  queryTreeEntry,
} from "../../../operations/repositories/git-batches.ts";
import { connectionType, listConnection, offsetConnection, type Paging } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, objectType, type Resolver } from "../definitions.ts";
import { unprocessable, unresolved } from "../errors.ts";
import { addressFields, type CommitNode, commitNode, held } from "../nodes.ts";
import { commitPath, GIT_OBJECT } from "./git-objects.ts";

const CO_AUTHOR = /^co-authored-by: *([^<\n]{1,200}?) *<([^>\n]{1,300})>/gim;

type HistorySearch = Paging & { path?: string; since?: string; until?: string; author?: { emails?: string[] } };

async function detailsOf({ repository, sha, details, pull }: CommitNode, context: GraphQLContext): Promise<Commit> {
  // A pull request's own commits can be read with its scope alone.
  const head = !details && pull ? await context.load(batchHeadCommits, repository, pull.id) : undefined;
  const found = details ?? (head?.sha === sha ? head : await context.load(batchCommits, repository, sha));
  return found ?? unresolved(`a Commit with the id '${sha}'`);
}

function detail<Args>(take: (commit: Commit, node: CommitNode, args: Args) => unknown): Resolver<CommitNode> {
  return async (node, context, args) => take(await detailsOf(node, context), node, args);
}

function authorsOf({ author, message }: Commit): Person[] {
  const others = [...message.matchAll(CO_AUTHOR)].map(([, name = "", email = ""]) => ({ ...author, name, email }));
  return [author, ...others.filter(({ email }) => email !== author.email)];
}

function changeSize(measure: "additions" | "deletions" | "files"): Resolver<CommitNode> {
  return async ({ repository, sha }, context) => (await context.call(queryCommitChanges, repository, { sha }))[measure];
}

function archiveUrl(format: string): Resolver<CommitNode> {
  return ({ repository, sha }, { app }) => `${app.url}/api/v3/repos/${repository.fullName}/${format}/${sha}`;
}

const COMMIT = objectType<CommitNode>("Commit implements Node & GitObject & UniformResourceLocatable", {
  ...GIT_OBJECT,
  ...addressFields(commitPath),
  "tarballUrl: URI!": archiveUrl("tarball"),
  "zipballUrl: URI!": archiveUrl("zipball"),
  "message: String!": detail(({ message }) => message),
  "messageHeadline: String!": detail(({ message }) => firstLine(message)),
  "messageBody: String!": detail(({ message }) => message.slice(firstLine(message).length).trim()),
  "author: GitActor": detail(({ author }) => author),
  "committer: GitActor": detail(({ committer }) => committer),
  "authors: GitActorConnection!": detail((commit, _, paging: Paging) => listConnection(authorsOf(commit), paging)),
  "authoredByCommitter: Boolean!": detail(({ author, committer }) => author.email === committer.email),
  "authoredDate: DateTime!": detail(({ author }) => author.date || 0),
  "committedDate: DateTime!": detail(({ committer }) => committer.date || 0),
  "tree: Tree!": detail(({ tree }, { repository }) => held("Tree", repository, { sha: tree })),
  "parents: CommitConnection!": detail(({ parents }, { repository }, paging: Paging) => {
    return listConnection(
      parents.map((sha) => commitNode(repository, sha)),
      paging,
    );
  }),
  "additions: Int!": changeSize("additions"),
  "deletions: Int!": changeSize("deletions"),
  "changedFilesIfAvailable: Int": changeSize("files"),
  "file(path: String!): TreeEntry": async (node, context, { path }: { path: string }) => {
    const { repository } = node;
    const entry = await context.call(queryTreeEntry, repository, { sha: (await detailsOf(node, context)).tree, path });
    return entry ? { ...entry, repository, root: node.sha } : unresolved(`a file at the path '${path}'`);
  },
  "history(path: String, since: GitTimestamp, until: GitTimestamp, author: CommitAuthor): CommitHistoryConnection!": (
    { repository, sha },
    context,
    search: HistorySearch,
  ) => {
    const [author, another] = search.author?.emails ?? [];
    if (another) unprocessable("author: give one mail address at a time.");
    const path = search.path?.replace(/^\.?\/|^\.$|\/$/g, "") || undefined;
    const filter = { from: sha, path, since: search.since, until: search.until, author };
    return offsetConnection(
      search,
      (page) => context.call(queryHistory, repository, { ...filter, ...page }),
      (commit) => commitNode(repository, commit),
    );
  },
});

export const COMMITS: Definition[] = [
  COMMIT,
  "input CommitAuthor { emails: [String!] }",
  ...connectionType("Commit"),
  ...connectionType("Commit", { name: "CommitHistory", edge: "CommitEdge" }),
  ...connectionType("GitActor"),
];
