// Opening and editing issues. What is here besides opening applies to pull requests too.
import { requireUser } from "../../accounts/accounts.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { roleOf } from "../access.ts";
import { labelPayload } from "../github/issues.ts";
import { userPayload } from "../payloads.ts";
import { announceChange } from "./activity.ts";
import { type Act, addNote, type Issue, insertIssue, issueById } from "./issues.ts";
import { assigneesOf, labelsOf, saveLabel } from "./labels.ts";

export type Triage = { labels?: string[]; assignees?: string[] };

export function openIssue(act: Act, { title, body, ...wanted }: Pick<Issue, "title" | "body"> & Triage): Issue {
  return act.app.db.transaction(() => {
    const issue = insertIssue(act, { kind: "issue", title, body });
    // As on GitHub, the "opened" event already shows the labels, and comes before their own events.
    const changes = applyTriage(act, issue, wanted);
    announceChange(act, issue, "opened");
    announceTriage(act, issue, changes);
    return issueById(act.app.db, issue.id);
  });
}

export function editIssue(act: Act, issue: Issue, edits: Partial<Pick<Issue, "title" | "body">>): void {
  const { title = issue.title, body = issue.body } = edits;
  const changes = {
    title: title === issue.title ? undefined : { from: issue.title },
    body: body === issue.body ? undefined : { from: issue.body },
  };
  if (!changes.title && !changes.body) return;
  act.app.db.transaction(() => {
    act.app.db.update("issues", { id: issue.id }, { title, body });
    if (changes.title) addNote(act, issue, `changed the title from ${quote(issue.title)}`);
    announceChange(act, issue, "edited", { changes });
  });
}

export type Closing = { note?: string; reason?: "completed" | "not_planned" };

export function closeIssue(act: Act, issue: Issue, { reason = "completed", note }: Closing = {}): void {
  const { db, now } = act.app;
  db.transaction(() => {
    const closed = { state: "closed", stateReason: issue.kind === "issue" ? reason : null, closedAt: now() };
    if (db.update("issues", { id: issue.id, state: "open" }, closed) === 0) return;
    addNote(act, issue, note ?? (reason === "completed" ? "closed this" : "closed this as not planned"));
    announceChange(act, issue, "closed");
  });
}

export function reopenIssue(act: Act, issue: Issue): void {
  const { db } = act.app;
  db.transaction(() => {
    const open = { state: "open", stateReason: "reopened", closedAt: null };
    if (db.update("issues", { id: issue.id, state: "closed" }, open) === 0) return;
    addNote(act, issue, "reopened this");
    announceChange(act, issue, "reopened");
  });
}

/** Each list that is given replaces what the issue has. A label that does not exist is created. */
export function triageIssue(act: Act, issue: Issue, wanted: Triage): void {
  act.app.db.transaction(() => announceTriage(act, issue, applyTriage(act, issue, wanted)));
}

type TriageChange = { action: string; note: string; extra: JsonObject };

function announceTriage(act: Act, issue: Issue, changes: TriageChange[]): void {
  for (const { action, note, extra } of changes) {
    addNote(act, issue, note);
    announceChange(act, issue, action, extra);
  }
}

function applyTriage(act: Act, issue: Issue, { labels, assignees }: Triage): TriageChange[] {
  return [...(labels ? setLabels(act, issue, labels) : []), ...(assignees ? setAssignees(act, issue, assignees) : [])];
}

function setLabels({ app, repository }: Act, issue: Issue, names: string[]): TriageChange[] {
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

function setAssignees({ app, repository }: Act, issue: Issue, names: string[]): TriageChange[] {
  const wanted = names.map((name) => requireUser(app.db, name));
  return differences(assigneesOf(app.db, issue), wanted).map(({ item, isAdded }) => {
    if (isAdded && !roleOf(app.db, { kind: "user", user: requireUser(app.db, item.name) }, repository)) {
      refuse("invalid", `${item.name} cannot see ${repository.fullName}, so cannot be assigned.`);
    }
    const link = { issueId: issue.id, userId: item.id };
    if (isAdded) app.db.insert("issue_assignees", link);
    else app.db.run("DELETE FROM issue_assignees WHERE issueId = $issueId AND userId = $userId", link);
    const action = isAdded ? "assigned" : "unassigned";
    return { action, note: `${action} @${item.name}`, extra: { assignee: userPayload(app.url, item) } };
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
