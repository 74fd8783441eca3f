// "Fixes #12", in a commit message or a pull request, closes the issue once the change is on the default branch.

import { listCommits } from "../../git/commits.ts";
import type { RefCommand } from "../../git/packets.ts";
import { BRANCHES, NO_COMMIT } from "../../git/refs.ts";
import type { ChangeContext } from "../change-context.ts";
import { gitDirectory } from "../repositories.ts";
import { closeIssue } from "./changes.ts";
import type { Closing } from "./facts.ts";
import { lookUpIssue } from "./issues.ts";
import { listIssues } from "./listing.ts";
import { withoutCode } from "./mentions.ts";

const MOST_COMMITS_READ = 1000;

const CLOSING = /(?<![\w-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,8}#(\d{1,9})\b/gi;

export function numbersClosedBy(text: string): number[] {
  const matches = withoutCode(text).matchAll(CLOSING);
  return [...new Set([...matches].map(([, number]) => Number(number)))];
}

export function closeMentioned(context: ChangeContext, text: string, closing: Closing): void {
  for (const number of numbersClosedBy(text)) {
    const issue = lookUpIssue(context.app.db, context.repository, number);
    if (issue?.kind === "issue") closeIssue(context, issue, closing);
  }
}

export async function closeMentionedInPush(context: ChangeContext, { ref, before, after }: RefCommand): Promise<void> {
  const { app, repository } = context;
  if (ref !== BRANCHES + repository.defaultBranch || [before, after].includes(NO_COMMIT)) return;
  if (listIssues(app.db, repository, { kind: "issue", state: "open", limit: 1 }).rows.length === 0) return;
  const range = { from: after, not: [before], limit: MOST_COMMITS_READ };
  for (const { sha, message } of (await listCommits(gitDirectory(app, repository), range)).reverse()) {
    closeMentioned(context, message, { kind: "closed_by_commit", sha });
  }
}
