// Who may do what to an issue or pull request, where that depends on which of the two it is, or on who wrote it.
import { senderOf } from "../../accounts/actor.ts";
import { authorise, can } from "../../forge/access.ts";
import { type Authored, type ChangeContext, findIssue, type Issue } from "../../forge/issues/issues.ts";
import type { Operation, RepositoryContext } from "../operation.ts";

type Part = "read" | "take-part" | "manage";

/** As on GitHub, the issues scope also reaches the part of a pull request that is an issue. */
export function requirePart(
  { app, actor, repository }: RepositoryContext,
  { kind }: Pick<Issue, "kind">,
  part: Part,
): void {
  if (can(app.db, actor, repository, `issue:${part}`)) return;
  authorise(app.db, actor, repository.owner, repository.name, `${kind}:${part}`);
}

export function issueFor(context: RepositoryContext, number: number, part: Part): Issue {
  const issue = findIssue(context.app.db, context.repository, number);
  requirePart(context, issue, part);
  return issue;
}

/** Authors look after what they wrote. Anybody else needs write access. */
export function partFor({ actor }: RepositoryContext, { authorId }: Authored): Part {
  return senderOf(actor).id === authorId ? "take-part" : "manage";
}

/** For an operation that checks with `requirePart`, so that the API's description says so. */
export function needing<Output>(part: Part, operation: Operation<Output>): Operation<Output> {
  return { ...operation, requires: `issue:${part}, or pull:${part} for a pull request` };
}

/** Makes a change, and waits until the runs that it starts exist. */
export async function acting<Result>(
  { app, actor, repository }: RepositoryContext,
  change: (act: ChangeContext) => Result | Promise<Result>,
): Promise<Result> {
  const result = await change({ app, repository, sender: senderOf(actor) });
  await app.outbox.deliver(repository.id);
  return result;
}
