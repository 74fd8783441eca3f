// The small print of a conversation, such as "closed this". It is kept as data, and worded when it is shown.
import { count, quote } from "../../common/words.ts";
import type { Db } from "../../store/database.ts";
import type { ChangeContext } from "../change-context.ts";
import type { IssueFact } from "./facts.ts";
import { type Authored, authoredBy, type Issue } from "./issues.ts";

type BaseChange = { old_branch: string; branch: string; ended_approvals: number; parent?: number };

/** Each kind of entry, with its fields under the names that are stored and that the API gives. */
const SENTENCES = {
  renamed: ({ old_title }: { old_title: string }) => `changed the title from ${quote(old_title)}`,
  closed: ({ reason }: { reason: string }) => (reason === "completed" ? "closed this" : "closed this as not planned"),
  closed_by_commit: ({ sha }: { sha: string }) => `closed this in ${sha}`,
  closed_by_pull: ({ number }: { number: number }) => `closed this in #${number}`,
  closed_by_deletion: ({ branch }: { branch: string }) => `closed this by deleting ${quote(branch)}`,
  merged: ({ branch, sha }: { branch: string; sha: string }) => `merged this into ${branch} as ${sha}`,
  reopened: () => "reopened this",
  labeled: ({ label }: { label: string }) => `added the label ${quote(label)}`,
  unlabeled: ({ label }: { label: string }) => `removed the label ${quote(label)}`,
  assigned: ({ assignee }: { assignee: string }) => `assigned @${assignee}`,
  unassigned: ({ assignee }: { assignee: string }) => `unassigned @${assignee}`,
  milestoned: ({ milestone }: { milestone: string }) => `added this to the milestone ${quote(milestone)}`,
  demilestoned: ({ milestone }: { milestone: string }) => `removed this from the milestone ${quote(milestone)}`,
  locked: ({ reason }: { reason?: string }) => `locked the conversation${reason ? ` as ${reason}` : ""}`,
  unlocked: () => "unlocked the conversation",
  pushed: ({ after }: { after: string }) => `pushed ${after}`,
  force_pushed: ({ before, after }: { before: string; after: string }) => `force-pushed from ${before} to ${after}`,
  base_changed: (change: BaseChange) => {
    const deed = change.parent ? `merged #${change.parent}, and so changed` : "changed";
    return `${deed} the base from ${quote(change.old_branch)} to ${quote(change.branch)}${effectOf(change)}`;
  },
  base_rewound: (change: BaseChange) => `force-pushed the base, ${quote(change.branch)}${effectOf(change)}`,
  converted_to_draft: () => "made this a draft",
  ready_for_review: () => "marked this ready for review",
  review_requested: ({ reviewer, as }: { reviewer: string; as: string }) => {
    return `asked ${nameOf(reviewer)} for a review${as === "code_owner" ? ", as a code owner" : ""}`;
  },
  review_request_removed: ({ reviewer }: { reviewer: string }) => `withdrew the request to ${nameOf(reviewer)}`,
  review_dismissed: ({ reviewer, reason }: { reviewer: string; reason: string }) => {
    return `dismissed the review by @${reviewer}: ${reason}`;
  },
  auto_merge_enabled: ({ method }: { method: string }) => `turned on auto-merge (${method})`,
  auto_merge_disabled: () => "turned off auto-merge",
  auto_merge_cancelled: ({ reason }: { reason: string }) => `was turned off. ${reason}`,
  enqueued: () => "added this to the merge queue",
  ejected: ({ reason }: { reason: string }) => `ejected this. ${reason}`,
  rules_bypassed: ({ branch, reason }: { branch: string; reason: string }) => {
    return `bypassed the protection of ${quote(branch)}. ${reason}`;
  },
  branch_restored: ({ branch }: { branch: string }) => `restored the branch ${quote(branch)}`,
  branch_deleted: ({ branch }: { branch: string }) => `deleted the branch ${quote(branch)}`,
};

/** A team has no page to link to. */
function nameOf(reviewer: string): string {
  return reviewer.includes("/") ? `the team ${reviewer}` : `@${reviewer}`;
}

function effectOf({ ended_approvals }: BaseChange): string {
  return ended_approvals > 0 ? `, which ended ${count(ended_approvals, "approval")}` : "";
}

type Kind = keyof typeof SENTENCES;
type FieldsOf<Sentence> = Sentence extends (fields: infer Fields) => string ? Fields : never;
type Entry = { [Each in Kind]: { kind: Each } & FieldsOf<(typeof SENTENCES)[Each]> }[Kind];

export const TIMELINE_KINDS = Object.keys(SENTENCES) as Kind[];

export type TimelineEntry = Authored & { id: number; kind: Kind; fields: Record<string, string | number> };

/** The sentence follows its author's name. */
export function sentenceOf({ kind, fields }: TimelineEntry): string {
  return SENTENCES[kind](fields as never);
}

export function listTimeline(db: Db, { id }: Issue): TimelineEntry[] {
  const sql = "SELECT * FROM timeline_entries WHERE issueId = $id ORDER BY id";
  const rows = db.all<Omit<TimelineEntry, "fields"> & { fields: string }>(sql, { id });
  return rows.map((row) => ({ ...row, fields: JSON.parse(row.fields) }));
}

/** These happen in the name of somebody, such as whoever added the entry to the queue, who did not choose them. */
const IMPERSONAL: Partial<Record<Kind, string>> = { ejected: "The merge queue", auto_merge_cancelled: "Auto-merge" };

export function addToTimeline(context: ChangeContext, issueId: number, fact: IssueFact): void {
  const entry = entryOf(fact);
  if (!entry) return;
  const { kind, ...fields } = entry;
  const author = IMPERSONAL[kind];
  const actor = author ? { authorId: 0, author } : {};
  const row = { issueId, kind, fields: JSON.stringify(fields), ...authoredBy(context), ...actor };
  context.app.db.insert("timeline_entries", row);
}

/** Null for what the conversation shows anyway, such as a comment. */
function entryOf(fact: IssueFact): Entry | null {
  switch (fact.kind) {
    case "opened":
    case "commented":
    case "comment_edited":
    case "comment_deleted":
    case "reviewed":
      return null;
    case "edited":
      return fact.oldTitle === undefined ? null : { kind: "renamed", old_title: fact.oldTitle };
    case "labeled":
    case "unlabeled":
      return { kind: fact.kind, label: fact.label.name };
    case "assigned":
    case "unassigned":
      return { kind: fact.kind, assignee: fact.assignee.name };
    case "milestoned":
    case "demilestoned":
      return { kind: fact.kind, milestone: fact.milestone.title };
    case "locked":
      return { kind: fact.kind, reason: fact.reason ?? undefined };
    case "base_changed":
    case "base_rewound":
      return {
        kind: fact.kind,
        old_branch: fact.oldBranch,
        branch: fact.branch,
        ended_approvals: fact.endedApprovals,
        parent: fact.parent,
      };
    case "review_requested":
      return { kind: fact.kind, reviewer: fact.reviewer.name, as: fact.isCodeOwner ? "code_owner" : "reviewer" };
    case "review_request_removed":
      return { kind: fact.kind, reviewer: fact.reviewer.name };
    case "review_dismissed":
      return { kind: fact.kind, reviewer: fact.review.author, reason: fact.reason };
    case "auto_merge_cancelled":
      return { kind: fact.kind, reason: fact.reason };
    default:
      return fact;
  }
}
