// Issues, pull requests, and what was said on them. Each keeps its number, so that #12 still means what it did.

import { withRepositoryLock } from "../../../forge/change-context.ts";
import type { Anchor } from "../../../forge/issues/comments.ts";
import { LOCK_REASONS, lookUpIssue, type Issue as OurIssue } from "../../../forge/issues/issues.ts";
import { listLabels, saveLabel } from "../../../forge/issues/labels.ts";
import { lookUpMilestone, nextMilestoneNumber } from "../../../forge/issues/milestones.ts";
import { compare, tipOf } from "../../../forge/pulls/comparison.ts";
import { type Comparison, insertPull, pullOf, pullRef } from "../../../forge/pulls/pulls.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { mergeBase } from "../../../git/commits.ts";
import { measureChange } from "../../../git/merge.ts";
import { typesOf } from "../../../git/packs.ts";
import { NO_COMMIT } from "../../../git/refs.ts";
import { KEPT, setRefs } from "../../../git/update-refs.ts";
import type { Comment, Issue, Milestone, Pull, Records, ReviewComment } from "../records.ts";
import { type ImportContext, NOBODY, timeOf } from "./import-context.ts";

const STATE_REASONS = new Map([
  ["completed", "completed"],
  ["not_planned", "not_planned"],
  ["duplicate", "not_planned"],
  ["reopened", "reopened"],
]);

const VERDICTS = new Map([
  ["APPROVED", "approved"],
  ["CHANGES_REQUESTED", "changes_requested"],
]);

const EXCERPT_LINES = 4;

export function storeLabel(importing: ImportContext, { name, color, description }: Records["labels"][number]): void {
  const { db } = importing.app;
  const { id } = importing.repository;
  const isTaken = listLabels(db, id).some((label) => label.name.toLowerCase() === name.toLowerCase());
  if (isTaken || importing.has("label", name)) return;
  saveLabel(db, id, { name, description, colour: /^[\da-f]{6}$/i.test(color) ? color.toLowerCase() : undefined });
  importing.record("label", name);
}

/** What this number became here, if it came. One that somebody opened here under the same number does not count. */
function arrived(importing: ImportContext, number: number): OurIssue | undefined {
  const hasCome = importing.has("issue", number) || importing.has("pull request", number);
  return hasCome ? lookUpIssue(importing.app.db, importing.repository, number) : undefined;
}

function isNew(importing: ImportContext, number: number): boolean {
  if (!lookUpIssue(importing.app.db, importing.repository, number)) return true;
  if (!arrived(importing, number))
    importing.note(`#${number} is left out: something that was opened here has its number.`);
  return false;
}

/** It comes with the first of its issues, and keeps its number if that is free. */
function milestoneIdOf(importing: ImportContext, milestone: Milestone): number | undefined {
  const { app, repository } = importing;
  const { number, title, description, state } = milestone;
  if (importing.has("milestone", number)) {
    // It may have been renamed or deleted since.
    return app.db.column<number>("SELECT id FROM milestones WHERE id = $id", {
      id: importing.idOf("milestone", number),
    })[0];
  }
  const id =
    lookUpMilestone(app.db, repository, title)?.id ??
    app.db.insert("milestones", {
      repositoryId: repository.id,
      number: lookUpMilestone(app.db, repository, number) ? nextMilestoneNumber(app.db, repository) : number,
      title,
      description,
      state,
      ...importing.authored(milestone.creator, milestone.created_at),
      dueAt: timeOf(milestone.due_on),
      updatedAt: app.now(),
      closedAt: timeOf(milestone.closed_at),
    });
  importing.record("milestone", number, id);
  return id;
}

function insertTopic(importing: ImportContext, kind: OurIssue["kind"], topic: Issue | Pull): OurIssue {
  const { app, repository } = importing;
  const { number, title, body, state } = topic;
  const issueId = app.db.insert("issues", {
    repositoryId: repository.id,
    number,
    kind,
    title,
    body,
    state,
    ...importing.authored(topic.user, topic.created_at),
    stateReason: "state_reason" in topic ? STATE_REASONS.get(topic.state_reason) : null,
    updatedAt: timeOf(topic.updated_at),
    closedAt: timeOf(topic.closed_at),
    milestoneId: topic.milestone && milestoneIdOf(importing, topic.milestone),
    isLocked: topic.locked,
    lockReason: LOCK_REASONS.find((reason) => reason === topic.active_lock_reason),
  });
  for (const { name } of topic.labels) {
    const labelId = saveLabel(app.db, repository.id, { name }).id;
    app.db.run("INSERT OR IGNORE INTO issue_labels VALUES ($issueId, $labelId)", { issueId, labelId });
  }
  for (const { id: userId } of topic.assignees.map((user) => importing.person(user))) {
    if (userId !== NOBODY) {
      app.db.run("INSERT OR IGNORE INTO issue_assignees VALUES ($issueId, $userId)", { issueId, userId });
    }
  }
  importing.record(kind === "pull" ? "pull request" : "issue", number, issueId);
  return arrived(importing, number) as OurIssue;
}

export function storeIssue(importing: ImportContext, issue: Issue): void {
  if (isNew(importing, issue.number)) insertTopic(importing, "issue", issue);
}

export function storePull(importing: ImportContext, pull: Pull): Promise<void> {
  const { app, repository } = importing;
  return withRepositoryLock(app, repository, async () => {
    const isWanted = isNew(importing, pull.number);
    const comparison = isWanted ? await publishPull(importing, pull) : undefined;
    app.db.transaction(() => {
      if (isWanted) insertProposal(importing, pull, comparison);
      storeReviews(importing, pull);
    });
  });
}

/** Sets its refs. Undefined if GitHub no longer has its commits. */
async function publishPull({ app, repository }: ImportContext, pull: Pull): Promise<Comparison | undefined> {
  const directory = gitDirectory(app, repository);
  const headSha = pull.head.sha;
  const tip = tipOf(app.db, repository, pull.base.ref);
  const bases = (pull.state === "open" ? [tip, pull.base.sha] : [pull.base.sha, tip]).flatMap((sha) => sha ?? []);
  const types = await typesOf(directory, [headSha, ...bases]);
  const baseSha = bases.find((sha) => types.get(sha) === "commit");
  if (!baseSha || types.get(headSha) !== "commit") return undefined;

  const refs = { [pullRef(pull, "head")]: headSha, [KEPT + baseSha]: baseSha };
  if (pull.state === "open") {
    const comparison = await compare(app, repository, baseSha, headSha);
    await setRefs(directory, { ...refs, [pullRef(pull, "merge")]: comparison.mergeSha });
    return comparison;
  }
  await setRefs(directory, refs);
  const forkPoint = (await mergeBase(directory, baseSha, headSha)) ?? baseSha;
  const mergeSha = (pull.merged_at && pull.merge_commit_sha) || null;
  return {
    baseSha,
    headSha,
    forkPoint,
    mergeSha,
    conflicts: [],
    ownedFiles: null,
    ...(await measureChange(directory, forkPoint, headSha)),
  };
}

function insertProposal(importing: ImportContext, pull: Pull, comparison: Comparison | undefined): void {
  const issue = insertTopic(importing, comparison ? "pull" : "issue", pull);
  if (!comparison) {
    importing.note(`Pull request #${pull.number} is an issue here: GitHub no longer has its commits.`);
    return;
  }
  const { head, base } = pull;
  const merger = pull.merged_at ? importing.person(pull.merged_by) : undefined;
  insertPull(importing.app.db, issue, {
    ...comparison,
    // A fork does not come along, so its pull requests are like those of one that has been deleted.
    headRepositoryId: head.repo && head.repo.id === base.repo?.id ? importing.repository.id : null,
    headOwner: head.repo?.id === base.repo?.id ? importing.repository.owner : head.user.login,
    headBranch: head.ref,
    pusherId: issue.authorId,
    baseBranch: base.ref,
    isDraft: pull.draft ? 1 : 0,
    mergedAt: timeOf(pull.merged_at),
    mergedById: merger?.id,
    mergedBy: merger?.name,
  });
}

function storeReviews(importing: ImportContext, { number, reviews }: Pull): void {
  const issueId = arrived(importing, number)?.id;
  for (const { id, user, body, state, commit_id, submitted_at } of reviews) {
    const verdict = VERDICTS.get(state) ?? "commented";
    // GitHub wraps every comment on the diff in a review, which is often otherwise empty.
    if (!issueId || !submitted_at || (verdict === "commented" && !body) || importing.has("review", id)) continue;
    const row = { issueId, verdict, body, sha: commit_id ?? NO_COMMIT, ...importing.authored(user, submitted_at) };
    importing.record("review", id, importing.app.db.insert("reviews", row));
  }
}

function numberIn(url: string): number {
  return Number(url.split("/").at(-1)) || 0;
}

function insertComment(
  importing: ImportContext,
  issueId: number,
  comment: Comment | ReviewComment,
  threadId?: number,
): number {
  const { user, body, created_at, updated_at } = comment;
  const row = { issueId, threadId, body, updatedAt: timeOf(updated_at), ...importing.authored(user, created_at) };
  return importing.app.db.insert("comments", row);
}

export function storeComment(importing: ImportContext, comment: Comment): void {
  const issue = arrived(importing, numberIn(comment.issue_url));
  if (!issue || importing.has("comment", comment.id)) return;
  importing.record("comment", comment.id, insertComment(importing, issue.id, comment));
}

export function storeReviewComment(importing: ImportContext, comment: ReviewComment): void {
  const { db } = importing.app;
  const issue = arrived(importing, numberIn(comment.pull_request_url));
  if (!issue || importing.has("review comment", comment.id)) return;

  const parentId = importing.idOf("review comment", comment.in_reply_to_id ?? 0);
  const sql = "SELECT threadId FROM comments WHERE id = $parentId AND issueId = $issueId";
  let [threadId] = db.column<number | undefined>(sql, { parentId, issueId: issue.id });
  if (!threadId && issue.kind === "pull") {
    const anchor = anchorOf(comment, pullOf(db, issue));
    threadId = db.insert("threads", { issueId: issue.id, ...anchor, createdAt: timeOf(comment.created_at) });
  }
  importing.record("review comment", comment.id, insertComment(importing, issue.id, comment, threadId));
}

/** The commit that an outdated comment was written on may have been forced away, so such a thread stays outdated. */
function anchorOf(comment: ReviewComment, pull: Comparison): Anchor {
  const { side, path, start_line, original_line, diff_hunk, subject_type: subject } = comment;
  const line = subject === "file" ? 1 : (comment.line ?? null);
  const earlierLines = line && start_line ? Math.max(line - start_line, 0) : 0;
  const otherSide = side === "LEFT" ? "+" : "-";
  const shown = diff_hunk.split("\n").filter((text) => !/^(@@|\\)/.test(text) && !text.startsWith(otherSide));
  const excerpt = shown.slice(-Math.max(EXCERPT_LINES, earlierLines + 1)).map((text) => text.slice(1));
  const current = side === "LEFT" ? pull.forkPoint : pull.headSha;
  const original = {
    originalSha: line ? current : NO_COMMIT,
    originalPath: path,
    originalLine: line ?? original_line ?? 1,
  };
  return { side, path, line, subject, earlierLines, excerpt: excerpt.join("\n"), ...original };
}
