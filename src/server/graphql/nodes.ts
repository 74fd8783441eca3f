// What resolvers pass to one another: records with the repository that they are in, which the caller may see.
import type { Account } from "../../accounts/accounts.ts";
import type { Associated } from "../../forge/issues/associations.ts";
import type { Comment, Thread } from "../../forge/issues/comments.ts";
import type { DetailedIssue, DetailedPull } from "../../forge/issues/details.ts";
import type { Authored } from "../../forge/issues/issues.ts";
import type { Review } from "../../forge/pulls/reviews.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Commit } from "../../git/commits.ts";
import type { GitObject } from "../../git/objects.ts";
import { type NodeType, nodeId } from "../../github/node-ids.ts";
import type { ShownCheck } from "../../operations/pulls/check-batches.ts";
import type { Fields } from "./definitions.ts";

/** `__typename` is how the library tells which member of a union or an interface it has. */
export type Held<Row> = Row & { __typename: NodeType; repository: Repository };

export function held<Row extends object>(type: NodeType, repository: Repository, row: Row): Held<Row> {
  return { ...row, __typename: type, repository };
}

export type IssueNode = Held<DetailedIssue>;
export type PullNode = Held<DetailedPull>;
export type CommentNode = Held<Associated<Comment>>;
export type ReviewNode = Held<Associated<Review>>;
export type ThreadNode = Held<Thread>;

export type CheckNode = Held<ShownCheck>;

/** If it was found by a `path`, `root` is the revision that that starts from. */
export type ObjectNode = Held<{ sha: string; size?: number; path?: string; root?: string }>;

/** Git is asked for the details only if they are wanted. `pull` is the one whose head it was reached as. */
export type CommitNode = ObjectNode & { details?: Commit; pull?: PullNode };

/** Without `sha`, the caller has yet to show that they may read the code. */
export type RefNode = Held<{ ref: string; sha?: string }>;

export type AccountNode = { __typename: "User" | "Organization" | "Bot"; id: number; name: string };

export function issueNode(repository: Repository, issue: DetailedIssue): IssueNode {
  return held(issue.kind === "pull" ? "PullRequest" : "Issue", repository, issue);
}

export function commitNode(repository: Repository, commit: string | Commit): CommitNode {
  return held(
    "Commit",
    repository,
    typeof commit === "string" ? { sha: commit } : { sha: commit.sha, details: commit },
  );
}

const OBJECT_TYPES = { commit: "Commit", tree: "Tree", blob: "Blob", tag: "Tag" } as const;

export function objectNode(repository: Repository, object: GitObject & { path?: string }): ObjectNode {
  return held(OBJECT_TYPES[object.type], repository, object);
}

export function repositoryNode(repository: Repository): Repository & { __typename: NodeType } {
  return { ...repository, __typename: "Repository" };
}

export function accountNode({ id, name, kind }: Pick<Account, "id" | "name"> & Partial<Account>): AccountNode {
  if (kind === "organisation") return { __typename: "Organization", id, name };
  return { __typename: name.endsWith("[bot]") ? "Bot" : "User", id, name };
}

export function authorNode({ authorId, author }: Pick<Authored, "authorId" | "author">): AccountNode {
  return accountNode({ id: authorId, name: author });
}

/** Where GitHub's schema has room for a user alone, a job or an app is one too, with `[bot]` in its login. */
export function asUser(account: AccountNode): AccountNode {
  return { ...account, __typename: "User" };
}

export const ID: Fields<Held<{ id: number }>> = {
  "id: ID!": ({ __typename, repository, id }) => nodeId(__typename, repository.id, id),
};

export const DATABASE_ID: Fields<{ id: number }> = { "databaseId: Int": ({ id }) => id };

export const FULL_DATABASE_ID: Fields<{ id: number }> = { "fullDatabaseId: BigInt": ({ id }) => id };

export const IN_REPOSITORY: Fields<Held<object>> = { "repository: Repository!": ({ repository }) => repository };

/** `url` and `resourcePath`, from the path of its page. */
export function addressFields<Source>(pathOf: (source: Source) => string | Promise<string>): Fields<Source> {
  return {
    "resourcePath: URI!": (source) => pathOf(source),
    "url: URI!": (source, { app }) => {
      const path = pathOf(source);
      return typeof path === "string" ? app.url + path : path.then((settled) => app.url + settled);
    },
  };
}
