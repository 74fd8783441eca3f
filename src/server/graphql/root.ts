// Where a query starts.
import { HOUR } from "../../common/time.ts";
import { batchAccountsByName } from "../../operations/accounts/account-batches.ts";
import { batchIssuesByNumber } from "../../operations/issues/issue-batches.ts";
import { batchRepositoriesByName } from "../../operations/repositories/repository-batches.ts";
import type { GraphQLContext } from "./context.ts";
import { type Definition, objectType } from "./definitions.ts";
import { loadObject, requireNode } from "./lookup.ts";
import { accountNode, issueNode, repositoryNode } from "./nodes.ts";

// GitHub's allowance. Nothing here counts points, so it is always whole.
const HOURLY_POINTS = 5000;

export const ROOT: Definition[] = [
  "interface Node { id: ID! }",
  "interface UniformResourceLocatable { resourcePath: URI! url: URI! }",
  "interface RepositoryNode { repository: Repository! }",
  "type RateLimit { cost: Int! limit: Int! nodeCount: Int! remaining: Int! resetAt: DateTime! used: Int! }",
  objectType<unknown>("Query", {
    "node(id: ID!): Node": (_, context, { id }: { id: string }) => requireNode(context, id),
    "nodes(ids: [ID!]!): [Node]!": (_, context, { ids }: { ids: string[] }) =>
      ids.map((id) => requireNode(context, id)),
    "resource(url: URI!): UniformResourceLocatable": (_, context, { url }: { url: string }) => findPage(context, url),
    "rateLimit: RateLimit": (_, { app, nodeCount }) => {
      return { cost: 1, limit: HOURLY_POINTS, remaining: HOURLY_POINTS, used: 0, nodeCount, resetAt: app.now() + HOUR };
    },
  }),
];

/** For the page of an account, a repository, an issue, a pull request or a commit. */
async function findPage(context: GraphQLContext, address: string): Promise<object | undefined> {
  const url = URL.parse(address, context.app.url);
  if (url?.host !== new URL(context.app.url).host) return undefined;
  const [owner = "", name, kind, key = ""] = url.pathname.split("/").filter(Boolean);
  if (!name) {
    const account = await context.loadOpen(batchAccountsByName, owner);
    return account && accountNode(account);
  }
  const repository = await context.loadOpen(batchRepositoriesByName, `${owner}/${name}`);
  if (!repository || !kind) return repository && repositoryNode(repository);
  if (kind === "commit") return loadObject(context, repository, `${key}^{commit}`);
  if (kind !== "issues" && kind !== "pull") return undefined;
  const issue = await context.load(batchIssuesByNumber, repository, Number(key));
  return issue && issueNode(repository, issue);
}
