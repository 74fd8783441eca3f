// Opening a pull request, and changing what it proposes.

import { findAccount } from "../../accounts/accounts.ts";
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { copyCommit } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import { onceCommitted, type PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { can } from "../access.ts";
import { cancelAutoMerge } from "../auto-merge/cancel.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { reopenIssue } from "../issues/changes.ts";
import { insertIssue } from "../issues/issues.ts";
import { shareLfsObjects } from "../lfs.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository, repositoryById, SELECT_REPOSITORIES } from "../repositories.ts";
import { compare, prepareRecomparison, publishRefs } from "./comparison.ts";
import { insertPull, isFromFork, openPullsFrom, type Pull, pullOf, updatePull } from "./pulls.ts";

export type Head = { repository: Repository; branch: string; sha: string };

/** Reads `branch`, `owner:branch` or `owner:fork:branch`. Proposing a fork's branch publishes it here, so only its writers may. */
export function findHead(db: Db, actor: Actor, base: Repository, label: string): Head {
  const [, owner = base.owner, name, branch = ""] = /^(?:([^:]*):(?:([^:]*):)?)?(.*)$/s.exec(label) ?? [];
  const isBase = findAccount(db, owner)?.id === base.ownerId && isNamed(base, name);
  const repository = isBase ? base : writableFork(db, actor, base, owner, name);
  return { repository, branch, sha: requireTip(db, repository, branch) };
}

export function writableForks(db: Db, actor: Actor, { id }: Repository): Repository[] {
  const forks = db.all<Repository>(`${SELECT_REPOSITORIES} WHERE forkOfId = $id`, { id });
  return forks.filter((fork) => can(db, actor, fork, "pull:manage"));
}

function isNamed(repository: Repository, name = repository.name): boolean {
  return repository.name.toLowerCase() === name.toLowerCase();
}

function writableFork(db: Db, actor: Actor, base: Repository, owner: string, name?: string): Repository {
  const ownerId = findAccount(db, owner)?.id;
  const fork = writableForks(db, actor, base).find((each) => each.ownerId === ownerId && isNamed(each, name));
  return fork ?? refuse("not_found", `${quote(owner)} has no fork of ${base.fullName} that you can write to.`);
}

function requireTip(db: Db, repository: Repository, branch: string): string {
  const tip = tipOf(db, repository, branch);
  return tip ?? refuse("invalid", `${repository.fullName} has no branch ${quote(branch)}. Push it first.`);
}

/** Refuses a pair of branches that cannot have another open pull request. Returns the base's tip. */
function checkPair(db: Db, base: Repository, baseBranch: string, head: Omit<Head, "sha">): string {
  if (head.repository.id === base.id && head.branch === baseBranch) {
    refuse("invalid", `The head and the base are both ${quote(baseBranch)}. Choose two different branches.`);
  }
  const twin = openPullsFrom(db, head.repository, head.branch).find((pull) => {
    return pull.repositoryId === base.id && pull.baseBranch === baseBranch;
  });
  if (twin) refuse("conflict", `Pull request #${twin.number} is already open for these branches.`);
  return requireTip(db, base, baseBranch);
}

export async function fetchHead(app: App, base: Repository, head: Head): Promise<void> {
  if (head.repository.id === base.id) return;
  await copyCommit(gitDirectory(app, base), gitDirectory(app, head.repository), head.sha);
  await shareLfsObjects(app, head.repository, base, head.sha);
}

export type NewPull = { title: string; body: string; head: Head; baseBranch: string; isDraft: boolean };

export async function preparePull(context: PrepareContext, proposal: NewPull): Promise<PreparedChange<Pull>> {
  const { app, repository, sender } = context;
  const { title, body, head, baseBranch, isDraft } = proposal;
  await lockRepository(context);
  const baseSha = checkPair(app.db, repository, baseBranch, head);
  await fetchHead(app, repository, head);
  const comparison = await compare(app, repository, baseSha, head.sha);
  if (comparison.commits === 0) refuse("invalid", `${head.branch} has no commits that ${baseBranch} lacks.`);
  if (!comparison.mergeSha && comparison.conflicts.length === 0) {
    refuse("invalid", `${head.branch} and ${baseBranch} have no history in common.`);
  }

  return () => {
    // A push that came meanwhile found no pull request to update.
    if (tipOf(app.db, head.repository, head.branch) !== head.sha) {
      refuse("conflict", `${head.branch} has just been pushed to. Try again.`);
    }
    const issue = insertIssue(context, { kind: "pull", title, body });
    const source = { headRepositoryId: head.repository.id, headOwner: head.repository.owner, headBranch: head.branch };
    insertPull(app.db, issue, { ...comparison, ...source, pusherId: sender.id, baseBranch, isDraft: isDraft ? 1 : 0 });
    recordFact(context, issue, { kind: "opened" });
    const pull = pullOf(app.db, issue);
    onceCommitted(context, () => publishRefs(app, repository, pull));
    return pull;
  };
}

export function requireOpen(pull: Pull): Pull {
  if (pull.state === "closed") refuse("conflict", `#${pull.number} is already ${pull.mergedAt ? "merged" : "closed"}.`);
  return pull;
}

function headOf(db: Db, pull: Pull): Omit<Head, "sha"> {
  const repository = pull.headRepositoryId === null ? undefined : repositoryById(db, pull.headRepositoryId);
  return { repository: repository ?? forkHasGone(pull), branch: pull.headBranch };
}

export function forkHasGone({ number }: Pull): never {
  return refuse("conflict", `The fork that #${number} came from has been deleted or detached.`);
}

export type ProposalChanges = { reopens?: boolean; base?: string };

/** Reopening and a new base both need another comparison, so they are made together. */
export async function prepareProposalChange(
  context: PrepareContext & { actor: Actor },
  pull: Pull,
  { reopens, base: baseBranch = pull.baseBranch }: ProposalChanges,
): Promise<PreparedChange> {
  const { app, repository, sender } = context;
  const isReopened = reopens && pull.state === "closed";
  if (!isReopened && baseBranch === pull.baseBranch) return () => {};
  const source = isReopened ? headToReopen(context, pull) : headOf(app.db, requireOpen(pull));
  if (baseBranch === pull.baseBranch && !tipOf(app.db, repository, baseBranch)) {
    refuse(
      "invalid",
      `Its base, ${baseBranch}, has been deleted. Reopen it with another base, or push that one again.`,
    );
  }
  const baseSha = checkPair(app.db, repository, baseBranch, source);
  const headSha = isReopened ? requireTip(app.db, source.repository, source.branch) : pull.headSha;
  if (isReopened) await fetchHead(app, repository, { ...source, sha: headSha });
  const recordComparison = await prepareRecomparison(context, pull, { baseSha, headSha });

  return () => {
    recordComparison();
    if (headSha !== pull.headSha) updatePull(app.db, pull, { pusherId: sender.id });
    if (baseBranch !== pull.baseBranch) recordNewBase(context, pull, baseBranch);
    if (isReopened) reopenIssue(context, pull);
  };
}

function headToReopen({ app, actor }: { app: App; actor: Actor }, pull: Pull): Omit<Head, "sha"> {
  if (pull.mergedAt) refuse("conflict", `#${pull.number} has been merged. Open a new pull request.`);
  const head = headOf(app.db, pull);
  if (isFromFork(pull) && head.repository.isPrivate && !can(app.db, actor, head.repository, "pull:manage")) {
    refuse("forbidden", "Reopening would publish what is pushed to a private fork. Only its writers can do that.");
  }
  return head;
}

/**
 * Another base makes another diff, under other rules, so the approvals end, and going back does not revive them.
 * `parent` is the number of the pull request whose merging moved it.
 */
export function recordNewBase(context: ChangeContext, pull: Pull, baseBranch: string, parent?: number): void {
  updatePull(context.app.db, pull, { baseBranch });
  endVerdicts(context, pull, "base_changed", baseBranch, parent);
}

/** The base has lost commits that the head has, so the pull request now proposes those too. */
export function recordRewoundBase(context: ChangeContext, pull: Pull): void {
  endVerdicts(context, pull, "base_rewound", pull.baseBranch);
}

function endVerdicts(
  context: ChangeContext,
  pull: Pull,
  kind: "base_changed" | "base_rewound",
  branch: string,
  parent?: number,
): void {
  const { db } = context.app;
  const endedApprovals = db.update(
    "reviews",
    { issueId: pull.id, verdict: "approved", isDismissed: false },
    { isDismissed: true },
  );
  recordFact(context, pull, { kind, oldBranch: pull.baseBranch, oldSha: pull.baseSha, branch, endedApprovals, parent });
  cancelAutoMerge(context, pull, kind === "base_changed" ? "The base was changed." : "The base was force-pushed.");
}

export function setDraft(context: ChangeContext, pull: Pull, isDraft: boolean): void {
  if (Boolean(pull.isDraft) === isDraft) return;
  context.app.db.transaction(() => {
    updatePull(context.app.db, requireOpen(pull), { isDraft: isDraft ? 1 : 0 });
    recordFact(context, pull, { kind: isDraft ? "converted_to_draft" : "ready_for_review" });
    if (isDraft) cancelAutoMerge(context, pull, "The pull request was made a draft.");
  });
}
