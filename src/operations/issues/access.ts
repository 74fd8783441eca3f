import { authorise, can } from "../../forge/access.ts";
import { type Authored, findIssue, type Issue } from "../../forge/issues/issues.ts";
import type { RepositoryContext } from "../operation.ts";

type Part = "read" | "take-part" | "manage";

/** As on GitHub, the issues scope also reaches the part of a pull request that is an issue. */
export function requirePart(
  { app, actor, repository }: RepositoryContext,
  { kind }: Pick<Issue, "kind">,
  part: Part,
): void {
  if (can(app.db, actor, repository, `issue:${part}`)) return;
  authorise(app.db, actor, repository, `${kind}:${part}`);
}

export function issueFor(context: RepositoryContext, number: number, part: Part): Issue {
  const issue = findIssue(context.app.db, context.repository, number);
  requirePart(context, issue, part);
  return issue;
}

/** Authors look after what they wrote. Anybody else needs write access. */
export function partFor({ sender }: RepositoryContext, { authorId }: Authored): Part {
  return sender.id === authorId ? "take-part" : "manage";
}

/** What an operation that checks with `requirePart` requires, for the API's description. */
export function issueOrPull(part: Part): string {
  return `issue:${part}, or pull:${part} for a pull request`;
}
