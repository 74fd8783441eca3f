// Protected branches and their merge queues.

import * as v from "valibot";
import { Positive, Whole, Words, YesOrNo } from "../../common/fields.ts";
import { resolveBypassList } from "../../forge/bypass.ts";
import { lockRepository } from "../../forge/change-context.ts";
import { recentCheckNames } from "../../forge/checks.ts";
import * as protection from "../../forge/protection.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { type Entry, finishedEntries, latestEntry, waitingEntries } from "../../forge/queue/entries.ts";
import { dequeue, prepareEnqueuing } from "../../forge/queue/membership.ts";
import { changeRules } from "../../forge/rule-changes.ts";
import { Name, Nothing, omittable, Sha } from "../fields.ts";
import { partFor, requirePart } from "../issues/access.ts";
import { Method } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { EntrySummary, summariseEntries, summariseEntry } from "./queue-shapes.ts";
import { BypassNames, bypassNamer, patternOf, ShownBypass } from "./rule-shapes.ts";

const FINISHED_ENTRIES_LISTED = 20;

const RuleSummary = v.object({
  branch: v.string(),
  required_checks: v.array(v.string()),
  required_approvals: v.number(),
  dismiss_stale_approvals: v.boolean(),
  require_code_owners: v.boolean(),
  require_resolved_threads: v.boolean(),
  require_up_to_date: v.boolean(),
  merge_queue: v.boolean(),
  queue_timeout_minutes: v.number(),
  bypass: ShownBypass,
});
export type RuleSummary = v.InferOutput<typeof RuleSummary>;

function summariseRule(rule: protection.BranchRule, bypass: string[] | undefined): RuleSummary {
  return {
    branch: rule.pattern,
    required_checks: rule.requiredChecks,
    required_approvals: rule.requiredApprovals,
    dismiss_stale_approvals: rule.dismissesStaleApprovals,
    require_code_owners: rule.requiresCodeOwners,
    require_resolved_threads: rule.requiresResolvedThreads,
    require_up_to_date: rule.requiresUpToDate,
    merge_queue: rule.usesQueue,
    queue_timeout_minutes: rule.queueTimeoutMinutes,
    bypass,
  };
}

// One to a line, since a matrix job's name has commas in it.
const Lines = v.pipe(
  v.string(),
  v.transform((text) => text.split("\n").filter((line) => line.trim())),
);
const CheckNames = v.pipe(v.union([Lines, Words], "must be a list"), v.maxLength(100), v.array(Name));

export const listBranchRules = repositoryOperation({
  route: "GET /api/repos/branch-protection",
  summary: "List the rules that protect branches, and the checks that have reported lately",
  ability: "repository:read",
  input: Nothing,
  output: v.object({ rules: v.array(RuleSummary), recent_checks: v.array(v.string()) }),
  read: (context) => {
    const { app, repository } = context;
    const name = bypassNamer(context);
    return {
      rules: protection.listRules(app.db, repository.id).map((rule) => summariseRule(rule, name(rule.bypass))),
      recent_checks: recentCheckNames(app.db, repository.id),
    };
  },
});

export const protectBranch = repositoryOperation({
  route: "POST /api/repos/branch-protection",
  summary: "Protect a branch, or those that match a pattern. This replaces the rule of the same name",
  ability: "repository:settings",
  audit: "branch.protected",
  input: v.object({
    branch: patternOf("branch", "main", "release/*"),
    required_checks: v.optional(CheckNames, []),
    required_approvals: omittable(v.pipe(Whole, v.maxValue(10))),
    dismiss_stale_approvals: v.optional(YesOrNo, false),
    require_code_owners: v.optional(YesOrNo, false),
    require_resolved_threads: v.optional(YesOrNo, false),
    require_up_to_date: v.optional(YesOrNo, false),
    bypass: BypassNames,
    merge_queue: v.optional(YesOrNo, false),
    queue_timeout_minutes: omittable(v.pipe(Positive, v.maxValue(protection.LONGEST_QUEUE_TIMEOUT_MINUTES))),
  }),
  output: v.object({ rule: RuleSummary }),
  prepare: lockRepository,
  commit: (context, input) => {
    const rule = {
      pattern: input.branch,
      requiredChecks: [...new Set(input.required_checks)],
      requiredApprovals: input.required_approvals ?? 0,
      dismissesStaleApprovals: input.dismiss_stale_approvals,
      requiresCodeOwners: input.require_code_owners,
      requiresResolvedThreads: input.require_resolved_threads,
      requiresUpToDate: input.require_up_to_date,
      bypass: resolveBypassList(context.app.db, context.repository, input.bypass),
      usesQueue: input.merge_queue,
      queueTimeoutMinutes: input.queue_timeout_minutes ?? 60,
    };
    changeRules(context, () => protection.setRule(context.app, context.repository.id, rule));
    // However long the list is, which would otherwise keep it out of the log.
    context.addToAudit({ bypass: input.bypass.join(", ") });
    return { rule: summariseRule(rule, bypassNamer(context)(rule.bypass)) };
  },
});

export const unprotectBranch = repositoryOperation({
  route: "POST /api/repos/branch-protection/delete",
  summary: "Delete a rule",
  ability: "repository:settings",
  audit: "branch.unprotected",
  input: v.object({ branch: Name }),
  output: Nothing,
  prepare: lockRepository,
  commit: (context, { branch }) => {
    changeRules(context, () => protection.deleteRule(context.app, context.repository.id, branch));
    return {};
  },
});

export const showMergeQueue = repositoryOperation({
  route: "GET /api/repos/merge-queue",
  summary: "List what is in the merge queues, in landing order, and what has lately left them",
  ability: "pull:read",
  input: Nothing,
  output: v.object({ entries: v.array(EntrySummary), finished: v.array(EntrySummary) }),
  read: ({ app: { db }, repository }) => ({
    entries: summariseEntries(db, repository.id, waitingEntries(db, repository.id)),
    finished: summariseEntries(db, repository.id, finishedEntries(db, repository.id, FINISHED_ENTRIES_LISTED)),
  }),
});

export const addToMergeQueue = repositoryOperation({
  route: "POST /api/repos/merge-queue/add",
  summary: "Queue a pull request that is ready to merge. With sha or base, only if that is still its head or its base",
  ability: "pull:merge",
  audit: "pull.queued",
  input: v.object({ number: Positive, method: Method, sha: omittable(Sha), base: omittable(Name) }),
  output: v.object({ entry: EntrySummary }),
  prepare: (context, { number, ...request }) => {
    return prepareEnqueuing(context, findPull(context.app.db, context.repository, number), request);
  },
  commit: ({ app, repository }, _input, enqueue) => {
    const { issueId } = enqueue();
    // The answer has the commit that the queue builds for it, or the reason that it could not.
    return new FollowUp(async () => {
      await app.outbox.deliver(repository.id);
      return { entry: summariseEntry(app.db, latestEntry(app.db, issueId) as Entry) };
    });
  },
});

export const removeFromMergeQueue = repositoryOperation({
  route: "POST /api/repos/merge-queue/remove",
  summary: "Take a pull request out of the queue, as its author or with write access",
  ability: "pull:take-part",
  audit: "pull.dequeued",
  input: v.object({ number: Positive }),
  output: Nothing,
  prepare: lockRepository,
  commit: (context, { number }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, partFor(context, pull));
    dequeue(context, pull);
    return {};
  },
});
