import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { type Check, combinedState } from "../../forge/checks.ts";
import { type Issue, loadIssues } from "../../forge/issues/issues.ts";
import { checksOfQueueCommits } from "../../forge/own-checks.ts";
import { protectionOf } from "../../forge/protection.ts";
import { MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { ENTRY_STATES, type Entry } from "../../forge/queue/entries.ts";
import { checksFor, unmetRequirements } from "../../forge/required-checks.ts";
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
  head_sha: v.pipe(v.string(), v.description("The head that was queued.")),
  checks: ChecksState,
  failed_check_url: v.nullable(v.string()),
  added_by: v.string(),
  added_at: Time,
  deadline: v.nullable(Time),
  finished_at: v.nullable(Time),
});
export type EntrySummary = v.InferOutput<typeof EntrySummary>;

export function summariseEntries(db: Db, repositoryId: number, entries: Entry[]): EntrySummary[] {
  const issues = loadIssues(
    db,
    entries.map(({ issueId }) => issueId),
  );
  const issueOf = ({ issueId }: Entry): Issue => issues.get(issueId) as Issue;
  const commits = entries.map((entry) => ({ number: issueOf(entry).number, sha: entry.sha ?? "" }));
  const checks = checksOfQueueCommits(db, repositoryId, commits);
  const required = new Map<string, string[]>();
  for (const { branch, state } of entries) {
    if (state !== "testing" || required.has(branch)) continue;
    required.set(branch, protectionOf(db, repositoryId, branch)?.requiredChecks ?? []);
  }
  return entries.map((entry, place) =>
    summaryOf(entry, issueOf(entry), checks[place] ?? [], required.get(entry.branch) ?? []),
  );
}

export function summariseEntry(db: Db, entry: Entry): EntrySummary {
  return summariseEntries(db, entry.repositoryId, [entry])[0] as EntrySummary;
}

function summaryOf(entry: Entry, { number, title }: Issue, checks: Check[], required: string[]): EntrySummary {
  const { id, branch, method, state, sha } = entry;
  return {
    id,
    number,
    title,
    branch,
    method,
    state,
    sha,
    head_sha: entry.headSha,
    reason: state === "testing" ? whyWaiting(entry, checks, required) : entry.reason,
    checks: combinedState(checks) ?? null,
    failed_check_url: failedCheck(checks, entry)?.url ?? null,
    added_by: entry.addedBy,
    added_at: isoTime(entry.addedAt),
    deadline: isoTime(entry.deadline),
    finished_at: isoTime(entry.finishedAt),
  };
}

/** Others may have failed too without being required, and one that ran out of time has been cancelled. */
function failedCheck(checks: Check[], { reason }: Entry): Check | undefined {
  const broken = checks.filter(
    ({ state, caveat }) => ["failed", "cancelled"].includes(state) && caveat !== "tolerated",
  );
  const blamed = [...(reason ?? "").matchAll(/"([^"]+)"/g)].flatMap(([, name = ""]) => checksFor(name, broken));
  return [...blamed, ...broken].find(({ state }) => state === "failed") ?? blamed[0];
}

function whyWaiting({ sha, deadline }: Entry, checks: Check[], required: string[]): string {
  if (!sha) return "Its commit is being built.";
  const reasons = unmetRequirements(required, checks).map(({ verdict, reason }) => {
    return verdict === "missing" ? `${reason} Does its workflow have "on: merge_group"?` : reason;
  });
  return [...reasons, ...(deadline === null ? ["It waits for the entries ahead."] : [])].join(" ");
}
