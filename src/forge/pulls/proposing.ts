// Opening a pull request, and changing what it proposes.
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { count, quote } from "../../common/words.ts";
import { copyCommit } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { can } from "../access.ts";
import { announceChange } from "../issues/activity.ts";
import { reopenIssue } from "../issues/changes.ts";
import { addNote, type ChangeContext, insertIssue } from "../issues/issues.ts";
import { shareLfsObjects } from "../lfs.ts";
import { gitDirectory, type Repository, repositoryById, SELECT_REPOSITORIES } from "../repositories.ts";
import { compare, publishRefs, recompare, tipOf } from "./comparison.ts";
import { insertPull, inTurn, isFromFork, openPullsFrom, type Pull, pullOf, updatePull } from "./pulls.ts";

export type Head = { repository: Repository; branch: string; sha: string };

/** Reads `branch` or `owner:branch`. Proposing a fork's branch publishes it here, so only its writers may. */
export function findHead(db: Db, actor: Actor, base: Repository, label: string): Head {
  const [, owner = base.owner, branch = ""] = /^(?:([^:]*):)?(.*)$/s.exec(label) ?? [];
  const repository = owner.toLowerCase() === base.owner.toLowerCase() ? base : writableFork(db, actor, base, owner);
  return { repository, branch, sha: requireTip(db, repository, branch) };
}

export function writableForks(db: Db, actor: Actor, { id }: Repository): Repository[] {
  const forks = db.all<Repository>(`${SELECT_REPOSITORIES} WHERE forkOfId = $id`, { id });
  return forks.filter((fork) => can(db, actor, fork, "pull:manage"));
}

function writableFork(db: Db, actor: Actor, base: Repository, owner: string): Repository {
  const fork = writableForks(db, actor, base).find((each) => each.owner.toLowerCase() === owner.toLowerCase());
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

export function openPull(context: ChangeContext, { title, body, head, baseBranch, isDraft }: NewPull): Promise<Pull> {
  const { app, repository, sender } = context;
  return inTurn(app, repository, async () => {
    const baseSha = checkPair(app.db, repository, baseBranch, head);
    await fetchHead(app, repository, head);
    const comparison = await compare(app, repository, baseSha, head.sha);
    if (comparison.commits === 0) refuse("invalid", `${head.branch} has no commits that ${baseBranch} lacks.`);
    if (!comparison.mergeSha && comparison.conflicts.length === 0) {
      refuse("invalid", `${head.branch} and ${baseBranch} have no history in common.`);
    }

    const pull = app.db.transaction(() => {
      // A push that came meanwhile found no pull request to update.
      if (tipOf(app.db, head.repository, head.branch) !== head.sha) {
        refuse("conflict", `${head.branch} has just been pushed to. Try again.`);
      }
      const issue = insertIssue(context, { kind: "pull", title, body });
      const source = {
        headRepositoryId: head.repository.id,
        headOwner: head.repository.owner,
        headBranch: head.branch,
      };
      insertPull(app.db, issue, {
        ...comparison,
        ...source,
        pusherId: sender.id,
        baseBranch,
        isDraft: isDraft ? 1 : 0,
      });
      announceChange(context, issue, "opened");
      return pullOf(app.db, issue);
    });
    await publishRefs(app, repository, pull);
    return pull;
  });
}

export function requireOpen(pull: Pull): Pull {
  if (pull.state === "closed") refuse("conflict", `#${pull.number} is already ${pull.mergedAt ? "merged" : "closed"}.`);
  return pull;
}

function headRepositoryOf(db: Db, pull: Pull): Repository {
  const repository = pull.headRepositoryId === null ? undefined : repositoryById(db, pull.headRepositoryId);
  return repository ?? refuse("conflict", `The fork that #${pull.number} came from has been deleted or detached.`);
}

export function reopenPull(context: ChangeContext, actor: Actor, { id }: Pick<Pull, "id">): Promise<void> {
  const { app, repository, sender } = context;
  return inTurn(app, repository, async () => {
    const pull = pullOf(app.db, { id });
    if (pull.state === "open") return;
    if (pull.mergedAt) refuse("conflict", `#${pull.number} has been merged. Open a new pull request.`);
    const source = { repository: headRepositoryOf(app.db, pull), branch: pull.headBranch };
    if (isFromFork(pull) && source.repository.isPrivate && !can(app.db, actor, source.repository, "pull:manage")) {
      refuse("forbidden", "Reopening would publish what is pushed to a private fork. Only its writers can do that.");
    }
    const baseSha = checkPair(app.db, repository, pull.baseBranch, source);
    const headSha = requireTip(app.db, source.repository, source.branch);
    await fetchHead(app, repository, { ...source, sha: headSha });
    await recompare(app, repository, pull, { baseSha, headSha }, () => {
      if (headSha !== pull.headSha) updatePull(app.db, pull, { pusherId: sender.id });
      reopenIssue(context, pull);
    });
  });
}

export function retargetPull(context: ChangeContext, { id }: Pull, baseBranch: string): Promise<void> {
  const { app, repository } = context;
  return inTurn(app, repository, async () => {
    const pull = pullOf(app.db, { id });
    if (pull.baseBranch === baseBranch) return;
    const source = { repository: headRepositoryOf(app.db, requireOpen(pull)), branch: pull.headBranch };
    const baseSha = checkPair(app.db, repository, baseBranch, source);
    await recompare(app, repository, pull, { baseSha, headSha: pull.headSha }, () =>
      recordNewBase(context, pull, baseBranch),
    );
  });
}

/** Another base makes another diff, so the approvals end, and going back does not revive them. */
export function recordNewBase(context: ChangeContext, pull: Pull, baseBranch: string): void {
  updatePull(context.app.db, pull, { baseBranch });
  endVerdicts(context, pull, `changed the base from ${quote(pull.baseBranch)} to ${quote(baseBranch)}`);
}

/** The base has lost commits that the head has, so the pull request now proposes those too. */
export function recordRewoundBase(context: ChangeContext, pull: Pull): void {
  endVerdicts(context, pull, `force-pushed the base, ${quote(pull.baseBranch)}`);
}

function endVerdicts(context: ChangeContext, pull: Pull, cause: string): void {
  const { db } = context.app;
  const ended = db.update(
    "reviews",
    { issueId: pull.id, verdict: "approved", isDismissed: false },
    { isDismissed: true },
  );
  const effect = ended > 0 ? `, which ended ${count(ended, "approval")}` : "";
  addNote(context, pull, cause + effect);
  const base = { ref: { from: pull.baseBranch }, sha: { from: pull.baseSha } };
  announceChange(context, pull, "edited", { changes: { base } });
}

export function setDraft(context: ChangeContext, pull: Pull, isDraft: boolean): void {
  if (Boolean(pull.isDraft) === isDraft) return;
  context.app.db.transaction(() => {
    updatePull(context.app.db, requireOpen(pull), { isDraft: isDraft ? 1 : 0 });
    addNote(context, pull, isDraft ? "made this a draft" : "marked this ready for review");
    announceChange(context, pull, isDraft ? "converted_to_draft" : "ready_for_review");
  });
}
