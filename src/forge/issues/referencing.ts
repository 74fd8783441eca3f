// "#8" in a commit, an issue, a pull request or a comment leaves a reference on #8.
import { enabledUser } from "../../accounts/accounts.ts";
import { firstLine } from "../../common/words.ts";
import { type Commit, listCommits } from "../../git/commits.ts";
import { BRANCHES, branchOf, NO_COMMIT } from "../../git/refs.ts";
import { type App, announce } from "../../store/app.ts";
import { inBatches, inSlices } from "../../store/batches.ts";
import type { Bindings } from "../../store/database.ts";
import type { Event } from "../../store/outbox.ts";
import { can } from "../access.ts";
import type { ChangeContext } from "../change-context.ts";
import { knownSha } from "../refs.ts";
import { findRepository, gitDirectory, type Repository, repositoryById } from "../repositories.ts";
import { authoredBy, type Issue, lookUpIssue } from "./issues.ts";
import { isLockedOut } from "./locking.ts";
import { type IssueAddress, issuesMentionedIn } from "./mentions.ts";

const MOST_COMMITS_READ = 250;
const MOST_FOR_ONE_ISSUE = 20;
const MOST_FOR_ONE_PUSH = 500;
const LONGEST_SUBJECT = 255;

export function referFromActivity(app: App, activity: Event<"issue.activity">): void {
  const { sender, issueId } = activity;
  const addresses = issuesMentionedIn(textOf(activity), app.url);
  const repository = addresses.length > 0 ? repositoryById(app.db, activity.repositoryId) : undefined;
  if (!repository) return;
  const context = { app, repository, sender };
  app.db.transaction(() => {
    for (const target of targetsOf(context, addresses)) {
      if (target.id !== issueId) refer(context, target, { sourceIssueId: issueId });
    }
  });
}

function textOf({ fact, issue }: Event<"issue.activity">): string {
  if (fact.kind === "opened" || fact.kind === "edited") return `${issue.title}\n${issue.body}`;
  if (fact.kind === "commented" || fact.kind === "comment_edited") return fact.comment.body;
  return fact.kind === "reviewed" ? fact.review.body : "";
}

export async function referFromPush(app: App, update: Event<"ref.updated">): Promise<void> {
  const repository = repositoryById(app.db, update.repositoryId);
  // A mirror's numbers are those of its source's issues.
  if (!repository || repository.isMirror) return;
  const context = { app, repository, sender: update.sender };
  const mentions: { target: Issue; commit: Commit }[] = [];
  const counts = new Map<number, number>();
  await inSlices(await newCommits(context, update), (commit) => {
    for (const target of targetsOf(context, issuesMentionedIn(commit.message, app.url))) {
      const count = counts.get(target.id) ?? 0;
      if (count >= MOST_FOR_ONE_ISSUE || mentions.length >= MOST_FOR_ONE_PUSH || isMergeOf(target, commit)) continue;
      counts.set(target.id, count + 1);
      mentions.push({ target, commit });
    }
  });
  await inBatches(app.db, mentions.reverse(), ({ target, commit: { sha, message, author } }) => {
    const subject = firstLine(message).slice(0, LONGEST_SUBJECT);
    const fingerprint = Bun.SHA256.hash([author.email, author.date, subject].join("\n"), "base64");
    refer(context, target, { sha, subject, fingerprint });
  });
}

/** Newest first. A branch does not bring again what the default branch has. */
async function newCommits({ app, repository }: ChangeContext, update: Event<"ref.updated">): Promise<Commit[]> {
  const { ref, before, after } = update;
  if (!branchOf(ref) || after === NO_COMMIT || !app.db.get("SELECT 1 FROM issues")) return [];
  const defaultRef = BRANCHES + repository.defaultBranch;
  const known = [before, ref === defaultRef ? undefined : knownSha(app.db, repository, defaultRef)];
  const not = known.filter((sha): sha is string => sha !== undefined && sha !== NO_COMMIT);
  return listCommits(gitDirectory(app, repository), { from: after, not, limit: MOST_COMMITS_READ });
}

/** A pull request's timeline says already that it was merged. */
function isMergeOf({ kind, number }: Issue, { message }: Commit): boolean {
  const subject = firstLine(message);
  return kind === "pull" && (subject.startsWith(`Merge pull request #${number} `) || subject.endsWith(`(#${number})`));
}

/** Those of them that the sender could have commented on. */
function targetsOf(context: ChangeContext, addresses: IssueAddress[]): Issue[] {
  const { db } = context.app;
  return addresses.flatMap(({ owner, name, number }) => {
    const repository = owner && name ? findRepository(db, owner, name) : context.repository;
    if (!repository || (repository.id !== context.repository.id && !mayReach(context, repository))) return [];
    const issue = lookUpIssue(db, repository, number);
    return issue && !isLockedOut({ ...context, repository }, issue) ? [issue] : [];
  });
}

function mayReach({ app: { db }, sender }: ChangeContext, other: Repository): boolean {
  const user = enabledUser(db, sender.id);
  const limited = "SELECT 1 FROM tokens WHERE id = $id AND repositoryId NOT NULL";
  if (!user || db.get(limited, { id: sender.tokenId ?? 0 })) return false;
  return can(db, { kind: "user", user }, other, "issue:take-part");
}

/** It is not a fact of the issue's: that would tell its watchers, and move its time, for what they may not be able to read. */
function refer(context: ChangeContext, target: Issue, source: Bindings): void {
  const { app, repository } = context;
  const unknown = { sourceIssueId: null, sha: null, subject: null, fingerprint: null };
  app.db.run(
    `INSERT INTO issue_references
       (issueId, sourceRepositoryId, sourceIssueId, sha, subject, fingerprint, authorId, author, createdAt)
     VALUES ($issueId, $sourceRepositoryId, $sourceIssueId, $sha, $subject, $fingerprint, $authorId, $author, $createdAt)
     ON CONFLICT DO UPDATE SET sha = excluded.sha`,
    { issueId: target.id, sourceRepositoryId: repository.id, ...unknown, ...source, ...authoredBy(context) },
  );
  announce(app, `repository:${target.repositoryId}`);
}
