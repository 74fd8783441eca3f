// Opening and editing issues. What is here besides opening applies to pull requests too.

import { requireUser } from "../../accounts/accounts.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { githubUser } from "../../github/users.ts";
import { roleOf } from "../access.ts";
import type { ChangeContext } from "../change-context.ts";
import { labelPayload } from "../github/issues.ts";
import { announceChange } from "./activity.ts";
import { addNote, type Issue, insertIssue, issueById } from "./issues.ts";
import { assigneesOf, labelsOf, saveLabel } from "./labels.ts";

export type Triage = { labels?: string[]; assignees?: string[] };

export function openIssue(
  context: ChangeContext,
  { title, body, ...wanted }: Pick<Issue, "title" | "body"> & Triage,
): Issue {
  return context.app.db.transaction(() => {
    const issue = insertIssue(context, { kind: "issue", title, body });
    // As on GitHub, the "opened" event already shows the labels, and comes before their own events.
    const changes = applyTriage(context, issue, wanted);
    announceChange(context, issue, "opened");
    announceTriage(context, issue, changes);
    return issueById(context.app.db, issue.id);
  });
}

export function editIssue(context: ChangeContext, issue: Issue, edits: Partial<Pick<Issue, "title" | "body">>): void {
  const { title = issue.title, body = issue.body } = edits;
  const changes = {
    title: title === issue.title ? undefined : { from: issue.title },
    body: body === issue.body ? undefined : { from: issue.body },
  };
  if (!changes.title && !changes.body) return;
  context.app.db.transaction(() => {
    context.app.db.update("issues", { id: issue.id }, { title, body });
    if (changes.title) addNote(context, issue, `changed the title from ${quote(issue.title)}`);
    announceChange(context, issue, "edited", { changes });
  });
}

export type Closing = { note?: string; reason?: "completed" | "not_planned" };

export function closeIssue(context: ChangeContext, issue: Issue, { reason = "completed", note }: Closing = {}): void {
  const { db, now } = context.app;
  db.transaction(() => {
    const closed = { state: "closed", stateReason: issue.kind === "issue" ? reason : null, closedAt: now() };
    if (db.update("issues", { id: issue.id, state: "open" }, closed) === 0) return;
    addNote(context, issue, note ?? (reason === "completed" ? "closed this" : "closed this as not planned"));
    announceChange(context, issue, "closed");
  });
}

export function reopenIssue(context: ChangeContext, issue: Issue): void {
  const { db } = context.app;
  db.transaction(() => {
    const open = { state: "open", stateReason: "reopened", closedAt: null };
    if (db.update("issues", { id: issue.id, state: "closed" }, open) === 0) return;
    addNote(context, issue, "reopened this");
    announceChange(context, issue, "reopened");
  });
}

/** Each list that is given replaces what the issue has. A label that does not exist is created. */
export function triageIssue(context: ChangeContext, issue: Issue, wanted: Triage): void {
  context.app.db.transaction(() => announceTriage(context, issue, applyTriage(context, issue, wanted)));
}

type TriageChange = { action: string; note: string; extra: JsonObject };

function announceTriage(context: ChangeContext, issue: Issue, changes: TriageChange[]): void {
  for (const { action, note, extra } of changes) {
    addNote(context, issue, note);
    announceChange(context, issue, action, extra);
  }
}

function applyTriage(context: ChangeContext, issue: Issue, { labels, assignees }: Triage): TriageChange[] {
  return [
    ...(labels ? setLabels(context, issue, labels) : []),
    ...(assignees ? setAssignees(context, issue, assignees) : []),
  ];
}

function setLabels({ app, repository }: ChangeContext, issue: Issue, names: string[]): TriageChange[] {
  const wanted = names.map((name) => saveLabel(app.db, repository.id, { name }));
  return differences(labelsOf(app.db, issue), wanted).map(({ item, isAdded }) => {
    const link = { issueId: issue.id, labelId: item.id };
    if (isAdded) app.db.insert("issue_labels", link);
    else app.db.run("DELETE FROM issue_labels WHERE issueId = $issueId AND labelId = $labelId", link);
    return {
      action: isAdded ? "labeled" : "unlabeled",
      note: `${isAdded ? "added" : "removed"} the label ${quote(item.name)}`,
      extra: { label: labelPayload(app, repository, item) },
    };
  });
}

function setAssignees({ app, repository }: ChangeContext, issue: Issue, names: string[]): TriageChange[] {
  const wanted = names.map((name) => requireUser(app.db, name));
  return differences(assigneesOf(app.db, issue), wanted).map(({ item, isAdded }) => {
    if (isAdded && !roleOf(app.db, { kind: "user", user: requireUser(app.db, item.name) }, repository)) {
      refuse("invalid", `${item.name} cannot see ${repository.fullName}, so cannot be assigned.`);
    }
    const link = { issueId: issue.id, userId: item.id };
    if (isAdded) app.db.insert("issue_assignees", link);
    else app.db.run("DELETE FROM issue_assignees WHERE issueId = $issueId AND userId = $userId", link);
    const action = isAdded ? "assigned" : "unassigned";
    return { action, note: `${action} @${item.name}`, extra: { assignee: githubUser(app.url, item) } };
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
