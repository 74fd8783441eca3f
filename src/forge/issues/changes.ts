// Opening and editing issues. What is here besides opening applies to pull requests too.

import { requireUser } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { roleOf } from "../access.ts";
import { cancelAutoMerge } from "../auto-merge/cancel.ts";
import type { ChangeContext } from "../change-context.ts";
import { recordFact } from "./activity.ts";
import type { Closing, IssueFact } from "./facts.ts";
import { type Issue, insertIssue, issueById } from "./issues.ts";
import { putLabel } from "./label-changes.ts";
import { assigneesOf, labelsOf } from "./labels.ts";
import { requireUnlocked } from "./locking.ts";
import { loadMilestones, namedMilestone } from "./milestones.ts";

/** A milestone is given by its number or its title, and null is none. */
export type Triage = { labels?: string[]; assignees?: string[]; milestone?: number | string | null };

export function openIssue(
  context: ChangeContext,
  { title, body, ...wanted }: Pick<Issue, "title" | "body"> & Triage,
): Issue {
  return context.app.db.transaction(() => {
    const issue = insertIssue(context, { kind: "issue", title, body });
    // As on GitHub, the "opened" event already shows the labels, and comes before their own events.
    const facts = applyTriage(context, issue, wanted);
    recordFact(context, issue, { kind: "opened" });
    for (const fact of facts) recordFact(context, issue, fact);
    return issueById(context.app.db, issue.id);
  });
}

export function editIssue(context: ChangeContext, issue: Issue, edits: Partial<Pick<Issue, "title" | "body">>): void {
  const { title = issue.title, body = issue.body } = edits;
  if (title === issue.title && body === issue.body) return;
  requireUnlocked(context, issue);
  const oldTitle = title === issue.title ? undefined : issue.title;
  const oldBody = body === issue.body ? undefined : issue.body;
  context.app.db.transaction(() => {
    context.app.db.update("issues", { id: issue.id }, { title, body });
    recordFact(context, issue, { kind: "edited", oldTitle, oldBody });
  });
}

export function closeIssue(context: ChangeContext, issue: Issue, closing: Closing): void {
  const { db, now } = context.app;
  const reason = closing.kind === "closed" ? closing.reason : "completed";
  db.transaction(() => {
    const closed = { state: "closed", stateReason: issue.kind === "issue" ? reason : null, closedAt: now() };
    if (db.update("issues", { id: issue.id, state: "open" }, closed) > 0) recordFact(context, issue, closing);
    if (issue.kind === "pull") cancelAutoMerge(context, issue, "The pull request was closed.");
  });
}

export function changeCloseReason({ app }: ChangeContext, { id }: Issue, reason: "completed" | "not_planned"): void {
  app.db.update("issues", { id, kind: "issue", state: "closed" }, { stateReason: reason });
}

export function reopenIssue(context: ChangeContext, issue: Issue): void {
  const { db } = context.app;
  db.transaction(() => {
    const open = { state: "open", stateReason: "reopened", closedAt: null };
    if (db.update("issues", { id: issue.id, state: "closed" }, open) === 0) return;
    recordFact(context, issue, { kind: "reopened" });
  });
}

/** Each list that is given replaces what the issue has. A label that does not exist is created. */
export function triageIssue(context: ChangeContext, issue: Issue, wanted: Triage): void {
  context.app.db.transaction(() => {
    for (const fact of applyTriage(context, issue, wanted)) recordFact(context, issue, fact);
  });
}

function applyTriage(context: ChangeContext, issue: Issue, { labels, assignees, milestone }: Triage): IssueFact[] {
  return [
    ...(labels ? setLabels(context, issue, labels) : []),
    ...(assignees ? setAssignees(context, issue, assignees) : []),
    ...(milestone === undefined ? [] : setMilestone(context, issue, milestone)),
  ];
}

function setLabels(context: ChangeContext, issue: Issue, names: string[]): IssueFact[] {
  const { app } = context;
  const wanted = names.map((name) => putLabel(context, { name }));
  const had = labelsOf(app.db, [issue.id]).get(issue.id) ?? [];
  return differences(had, wanted).map(({ item, isAdded }) => {
    const link = { issueId: issue.id, labelId: item.id };
    if (isAdded) app.db.insert("issue_labels", link);
    else app.db.run("DELETE FROM issue_labels WHERE issueId = $issueId AND labelId = $labelId", link);
    return { kind: isAdded ? "labeled" : "unlabeled", label: item };
  });
}

function setAssignees({ app, repository }: ChangeContext, issue: Issue, names: string[]): IssueFact[] {
  const wanted = names.map((name) => requireUser(app.db, name));
  const had = assigneesOf(app.db, [issue.id]).get(issue.id) ?? [];
  return differences(had, wanted).map(({ item, isAdded }) => {
    if (isAdded && !roleOf(app.db, { kind: "user", user: requireUser(app.db, item.name) }, repository)) {
      refuse("invalid", `${item.name} cannot see ${repository.fullName}, so cannot be assigned.`);
    }
    const link = { issueId: issue.id, userId: item.id };
    if (isAdded) app.db.insert("issue_assignees", link);
    else app.db.run("DELETE FROM issue_assignees WHERE issueId = $issueId AND userId = $userId", link);
    return { kind: isAdded ? "assigned" : "unassigned", assignee: { id: item.id, name: item.name } };
  });
}

function setMilestone({ app, repository }: ChangeContext, issue: Issue, key: number | string | null): IssueFact[] {
  const id = key === null ? null : namedMilestone(app.db, repository, key).id;
  if (id === issue.milestoneId) return [];
  app.db.update("issues", { id: issue.id }, { milestoneId: id });
  const changes = [
    ["demilestoned", issue.milestoneId ?? 0],
    ["milestoned", id ?? 0],
  ] as const;
  const counted = loadMilestones(
    app.db,
    changes.map(([, each]) => each),
  );
  return changes.flatMap(([kind, each]) => {
    const milestone = counted.get(each);
    return milestone ? [{ kind, milestone }] : [];
  });
}

function differences<Item extends { id: number }>(had: Item[], wanted: Item[]): { item: Item; isAdded: boolean }[] {
  const onlyIn = (items: Item[], others: Item[]): Item[] => {
    const byId = new Map(items.map((item) => [item.id, item]));
    for (const { id } of others) byId.delete(id);
    return [...byId.values()];
  };
  return [
    ...onlyIn(had, wanted).map((item) => ({ item, isAdded: false })),
    ...onlyIn(wanted, had).map((item) => ({ item, isAdded: true })),
  ];
}
