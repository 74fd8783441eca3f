// Milestones, and what issues and pull requests have in common. Each keeps its number, so that #12 means what it did.

import { quote } from "../../../common/words.ts";
import {
  issueById,
  LOCK_REASONS,
  lookUpIssue,
  nextNumber,
  type Issue as OurIssue,
} from "../../../forge/issues/issues.ts";
import { loadMilestones, lookUpMilestone, nextMilestoneNumber } from "../../../forge/issues/milestones.ts";
import type { Db } from "../../../store/database.ts";
import type { Issue, Milestone, Pull } from "../records.ts";
import { withOurImages } from "./images.ts";
import { type ImportContext, NOBODY, timeOf } from "./import-context.ts";
import { labelIdsOf } from "./labels.ts";

const STATE_REASONS = new Map([
  ["completed", "completed"],
  ["not_planned", "not_planned"],
  ["duplicate", "not_planned"],
  ["reopened", "reopened"],
]);

/** What either side can change, in our terms. Labels, assignees and the milestone are ids. */
export type TopicFields = {
  title: string;
  body: string;
  labels: number[];
  assignees: number[];
  milestone: number | null;
  lock: { isLocked: boolean; lockReason: string | null };
};

/** It keeps its number if that is free. */
export function storeMilestone(importing: ImportContext, milestone: Milestone): void {
  const { app, repository } = importing;
  const { number, title, description, state } = milestone;
  const namesake = lookUpMilestone(app.db, repository, title);
  if (namesake && !importing.has("milestone", number)) importing.save("milestone", number, namesake.id);
  const id = importing.idOf("milestone", number) ?? 0;
  const here = loadMilestones(app.db, [id]).get(id);
  const ours = here && { title: here.title, description: here.description, state: here.state, dueAt: here.dueAt };
  const theirs = { title, description, state, dueAt: timeOf(milestone.due_on) };
  const what = `The milestone ${quote(title)}`;
  if (here && namesake && namesake.id !== id) {
    importing.conflict(`${what} has been given a name that another has here.`);
    return;
  }
  importing.keepInStep({ kind: "milestone", key: number, what, ours, theirs }, (fields) => {
    const closedAt = fields.state === "closed" ? (timeOf(milestone.closed_at) ?? app.now()) : null;
    const columns = { ...fields, updatedAt: app.now(), closedAt };
    if (here) return app.db.update("milestones", { id }, columns);
    return app.db.insert("milestones", {
      repositoryId: repository.id,
      number: lookUpMilestone(app.db, repository, number) ? nextMilestoneNumber(app.db, repository) : number,
      ...columns,
      ...importing.authored(milestone.creator, milestone.created_at),
    });
  });
}

function milestoneIdOf(importing: ImportContext, milestone: Issue["milestone"]): number | null {
  if (milestone && !importing.has("milestone", milestone.number)) storeMilestone(importing, milestone);
  return (milestone && importing.idOf("milestone", milestone.number)) ?? null;
}

/** What this number at the source became here, if it came. */
export function arrived(importing: ImportContext, number: number): OurIssue | undefined {
  const id = importing.idOf("issue", number) ?? importing.idOf("pull request", number);
  return id === undefined ? undefined : issueById(importing.app.db, id);
}

/** Whether an issue or pull request here was imported, and if so whether the source still has it. */
export function originOf({ app, repository }: ImportContext, issueId: number): "here" | "source" | "removed" {
  const [mark] = app.db.column<string | null>(
    `SELECT agreed ->> 'mark' FROM imported INDEXED BY imported_topics
     WHERE repositoryId = $id AND localId = $issueId AND kind IN ('issue', 'pull request')`,
    { id: repository.id, issueId },
  );
  if (mark === undefined) return "here";
  return mark === "removed" ? mark : "source";
}

/**
 * The number here for one that has yet to come. If something that was opened here has its own, it has to wait for the
 * others, or it would take one of theirs in turn.
 */
export function numberFor(importing: ImportContext, { number, may_renumber }: Issue | Pull): number | undefined {
  const { app, repository } = importing;
  if (!lookUpIssue(app.db, repository, number)) return number;
  return may_renumber ? nextNumber(app.db, repository) : undefined;
}

export function ascending(ids: number[]): number[] {
  return [...new Set(ids)].sort((a, b) => a - b);
}

export function userIdsOf(importing: ImportContext, users: Issue["assignees"]): number[] {
  return ascending(users.map((user) => importing.person(user).id).filter((id) => id !== NOBODY));
}

export function theirFields(importing: ImportContext, topic: Issue | Pull): TopicFields {
  const lockReason = LOCK_REASONS.find((reason) => reason === topic.active_lock_reason) ?? null;
  return {
    title: topic.title,
    body: withOurImages(importing, topic.body),
    labels: ascending(labelIdsOf(importing, topic.labels)),
    assignees: userIdsOf(importing, topic.assignees),
    milestone: milestoneIdOf(importing, topic.milestone),
    lock: { isLocked: topic.locked, lockReason },
  };
}

export function ourFields(db: Db, { id, title, body, milestoneId, isLocked, lockReason }: OurIssue): TopicFields {
  return {
    title,
    body,
    labels: db.column("SELECT labelId FROM issue_labels WHERE issueId = $id ORDER BY 1", { id }),
    assignees: db.column("SELECT userId FROM issue_assignees WHERE issueId = $id ORDER BY 1", { id }),
    milestone: milestoneId,
    lock: { isLocked: Boolean(isLocked), lockReason },
  };
}

/** A label or a milestone that has been deleted here is passed over. */
export function writeFields(db: Db, id: number, fields: Partial<TopicFields>): void {
  const { title, body, labels, assignees, milestone, lock } = fields;
  if (title !== undefined) db.update("issues", { id }, { title });
  if (body !== undefined) db.update("issues", { id }, { body });
  if (lock) db.update("issues", { id }, lock);
  if (milestone !== undefined) {
    const sql = "UPDATE issues SET milestoneId = (SELECT id FROM milestones WHERE id = $milestone) WHERE id = $id";
    db.run(sql, { id, milestone });
  }
  if (labels) db.run("DELETE FROM issue_labels WHERE issueId = $id", { id });
  for (const labelId of labels ?? []) {
    db.run("INSERT INTO issue_labels SELECT $id, id FROM labels WHERE id = $labelId", { id, labelId });
  }
  if (assignees) db.run("DELETE FROM issue_assignees WHERE issueId = $id", { id });
  for (const userId of assignees ?? []) db.insert("issue_assignees", { issueId: id, userId });
}

export function stateColumns(topic: Issue | Pull): Record<string, string | number | null> {
  const stateReason = ("state_reason" in topic && STATE_REASONS.get(topic.state_reason)) || null;
  return { state: topic.state, stateReason, closedAt: timeOf(topic.closed_at) };
}

export function insertTopic(
  importing: ImportContext,
  topic: Issue | Pull,
  { kind, number }: Pick<OurIssue, "kind" | "number">,
  { title, body, lock, ...links }: TopicFields,
): OurIssue {
  const { db } = importing.app;
  const id = db.insert("issues", {
    repositoryId: importing.repository.id,
    ...{ number, kind, title, body, ...lock },
    ...stateColumns(topic),
    ...importing.authored(topic.user, topic.created_at),
    updatedAt: timeOf(topic.updated_at),
  });
  writeFields(db, id, links);
  if (number !== topic.number) {
    importing.conflict(`#${topic.number} was taken on both sides. The one from ${importing.host} is #${number} here.`);
  }
  return issueById(db, id);
}

export function touch(db: Db, { id, updatedAt }: OurIssue, { updated_at }: Issue | Pull): void {
  const theirs = Date.parse(updated_at);
  if (theirs > updatedAt) db.update("issues", { id }, { updatedAt: theirs });
}

export function storeIssue(importing: ImportContext, issue: Issue | Pull): void {
  const { db } = importing.app;
  const here = arrived(importing, issue.number);
  const theirs = { ...theirFields(importing, issue), state: issue.state };
  if (!here) {
    const number = numberFor(importing, issue);
    if (!number) return;
    const { id } = insertTopic(importing, issue, { kind: "issue", number }, theirs);
    importing.record("issue", issue.number, id, theirs);
    return;
  }
  const ours = { ...ourFields(db, here), state: here.state };
  const changes = importing.reconcile({ kind: "issue", key: issue.number, what: `#${here.number}`, ours, theirs });
  if (changes) writeFields(db, here.id, changes);
  if (changes?.state) db.update("issues", { id: here.id }, stateColumns(issue));
  touch(db, here, issue);
}
