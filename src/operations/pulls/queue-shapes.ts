import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { type Check, combinedState } from "../../forge/checks.ts";
import { issueById } from "../../forge/issues/issues.ts";
import { checksOfQueueCommit } from "../../forge/own-checks.ts";
import { protectionOf } from "../../forge/protection.ts";
import { MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { ENTRY_STATES, type Entry } from "../../forge/queue/entries.ts";
import { unmetRequirements } from "../../forge/required-checks.ts";
import type { Db } from "../../store/database.ts";
import { Time } from "../fields.ts";
import { ChecksState } from "../repositories/history-shapes.ts";

export const EntrySummary = v.object({
  id: v.number(),
  number: v.number(),
  title: v.string(),
  branch: v.string(),
  method: v.picklist(MERGE_METHODS),
  state: v.picklist(ENTRY_STATES),
  reason: v.pipe(v.nullable(v.string()), v.description("What it waits for, or why it was ejected.")),
  sha: v.pipe(v.nullable(v.string()), v.description("The commit that is tested, and that lands.")),
  checks: ChecksState,
  added_by: v.string(),
  added_at: Time,
  deadline: v.nullable(Time),
  finished_at: v.nullable(Time),
});
export type EntrySummary = v.InferOutput<typeof EntrySummary>;

export function summariseEntry(db: Db, entry: Entry): EntrySummary {
  const { id, branch, method, state, sha } = entry;
  const issue = issueById(db, entry.issueId);
  const { number, title } = issue;
  const checks = sha ? checksOfQueueCommit(db, issue, sha) : [];
  return {
    id,
    number,
    title,
    branch,
    method,
    state,
    sha,
    reason: state === "testing" ? whyWaiting(db, entry, checks) : entry.reason,
    checks: combinedState(checks) ?? null,
    added_by: entry.addedBy,
    added_at: isoTime(entry.addedAt),
    deadline: isoTime(entry.deadline),
    finished_at: isoTime(entry.finishedAt),
  };
}

function whyWaiting(db: Db, { repositoryId, branch, sha, deadline }: Entry, checks: Check[]): string {
  if (!sha) return "Its commit is being built.";
  const required = protectionOf(db, repositoryId, branch)?.requiredChecks ?? [];
  const reasons = unmetRequirements(required, checks).map(({ verdict, reason }) => {
    return verdict === "missing" ? `${reason} Does its workflow have "on: merge_group"?` : reason;
  });
  return [...reasons, ...(deadline === null ? ["It waits for the entries ahead."] : [])].join(" ");
}
