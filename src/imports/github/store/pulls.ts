// Pull requests, with their refs, reviews and requests for review.

import { withRepositoryLock } from "../../../forge/change-context.ts";
import { compare } from "../../../forge/pulls/comparison.ts";
import * as pulls from "../../../forge/pulls/pulls.ts";
import { addRequest, requestedReviewersOf, withdrawRequest } from "../../../forge/pulls/review-requests.ts";
import { reviewsWith } from "../../../forge/pulls/reviews.ts";
import { prepareThreadMoves } from "../../../forge/pulls/threads.ts";
import { latestEntry } from "../../../forge/queue/entries.ts";
import { tipOf } from "../../../forge/refs.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { mergeBase } from "../../../git/commits.ts";
import { measureChange } from "../../../git/merge.ts";
import { typesOf } from "../../../git/packs.ts";
import { NO_COMMIT } from "../../../git/refs.ts";
import { KEPT, setRefs } from "../../../git/update-refs.ts";
import type { Db } from "../../../store/database.ts";
import { GHOST, type Pull } from "../records.ts";
import { withOurImages } from "./images.ts";
import { type ImportContext, timeOf } from "./import-context.ts";
import * as issues from "./issues.ts";
import { digests, judge } from "./ledger.ts";
import { teamFor } from "./roles.ts";

const VERDICTS = new Map([
  ["APPROVED", "approved"],
  ["CHANGES_REQUESTED", "changes_requested"],
]);

/** These change together, so that a merge at the source cannot close over commits that were pushed here. */
const PROGRESS = "state or commits";

type Reviewers = { user: number[]; team: number[] };
type PullFields = issues.TopicFields & { draft: boolean; reviewers: Reviewers; [PROGRESS]: string[] };

export function storePull(importing: ImportContext, pull: Pull): Promise<void> {
  const { app, repository } = importing;
  return withRepositoryLock(app, repository, async () => {
    const here = issues.arrived(importing, pull.number);
    if (!here) await addPull(importing, pull);
    else if (here.kind === "pull") await updatePull(importing, pulls.pullOf(app.db, here), pull);
    else app.db.transaction(() => issues.storeIssue(importing, pull));
    app.db.transaction(() => storeReviews(importing, pull));
  });
}

function theirProgress({ merged_at, state, head, base }: Pull): string[] {
  return [merged_at ? "merged" : state, head.sha, base.ref];
}

function ourProgress({ mergedAt, state, headSha, baseBranch }: pulls.Pull): string[] {
  return [mergedAt ? "merged" : state, headSha, baseBranch];
}

function theirFields(importing: ImportContext, pull: Pull): PullFields {
  const teams = pull.requested_teams.flatMap(({ id }) => teamFor(importing.app.db, importing.ofOwner, id)?.id ?? []);
  const reviewers = { user: issues.userIdsOf(importing, pull.requested_reviewers), team: issues.ascending(teams) };
  return { ...issues.theirFields(importing, pull), draft: pull.draft, reviewers, [PROGRESS]: theirProgress(pull) };
}

function ourFields(db: Db, pull: pulls.Pull): PullFields {
  const asked = requestedReviewersOf(db, [pull.id]).get(pull.id) ?? [];
  const idsOf = (wanted: string) => issues.ascending(asked.filter(({ kind }) => kind === wanted).map(({ id }) => id));
  const reviewers = { user: idsOf("user"), team: idsOf("team") };
  return { ...issues.ourFields(db, pull), draft: pull.isDraft === 1, reviewers, [PROGRESS]: ourProgress(pull) };
}

function writeReviewers(db: Db, issueId: number, reviewers: Reviewers): void {
  for (const asked of requestedReviewersOf(db, [issueId]).get(issueId) ?? []) withdrawRequest(db, issueId, asked);
  for (const kind of ["user", "team"] as const) {
    for (const id of reviewers[kind]) addRequest(db, issueId, { kind, id });
  }
}

/** Undefined if the source no longer has its commits. */
async function comparePull({ app, repository }: ImportContext, pull: Pull): Promise<pulls.Comparison | undefined> {
  const directory = gitDirectory(app, repository);
  const headSha = pull.head.sha;
  const tip = tipOf(app.db, repository, pull.base.ref);
  const bases = (pull.state === "open" ? [tip, pull.base.sha] : [pull.base.sha, tip]).flatMap((sha) => sha ?? []);
  const types = await typesOf(directory, [headSha, ...bases]);
  const baseSha = bases.find((sha) => types.get(sha) === "commit");
  if (!baseSha || types.get(headSha) !== "commit") return undefined;
  if (pull.state === "open") return compare(app, repository, baseSha, headSha);

  const forkPoint = (await mergeBase(directory, baseSha, headSha)) ?? baseSha;
  const mergeSha = (pull.merged_at && pull.merge_commit_sha) || null;
  const size = await measureChange(directory, forkPoint, headSha);
  return { baseSha, headSha, forkPoint, mergeSha, conflicts: [], ownedFiles: null, ...size };
}

function publishRefs(
  { app, repository }: ImportContext,
  pull: Pick<Pull, "number" | "state">,
  { headSha, baseSha, mergeSha }: pulls.Comparison,
): Promise<void> {
  return setRefs(gitDirectory(app, repository), {
    [pulls.pullRef(pull, "head")]: headSha,
    [pulls.pullRef(pull, "merge")]: pull.state === "open" ? mergeSha : null,
    [KEPT + baseSha]: baseSha,
  });
}

function mergeColumns(importing: ImportContext, pull: Pull): Pick<pulls.Pull, "mergedAt" | "mergedById" | "mergedBy"> {
  const merger = pull.merged_at ? importing.person(pull.merged_by) : undefined;
  return { mergedAt: timeOf(pull.merged_at), mergedById: merger?.id ?? null, mergedBy: merger?.name ?? null };
}

async function addPull(importing: ImportContext, pull: Pull): Promise<void> {
  const { app, repository } = importing;
  const comparison = issues.numberFor(importing, pull) ? await comparePull(importing, pull) : undefined;
  const number = issues.numberFor(importing, pull);
  if (!number) return;
  if (!comparison) {
    app.db.transaction(() => issues.storeIssue(importing, pull));
    importing.note(`Pull request #${pull.number} is an issue here: ${importing.host} no longer has its commits.`);
    return;
  }
  await publishRefs(importing, { ...pull, number }, comparison);
  // An issue may have been opened here meanwhile.
  if (issues.numberFor(importing, pull) !== number) return addPull(importing, pull);

  const { head, base } = pull;
  app.db.transaction(() => {
    const fields = theirFields(importing, pull);
    const issue = issues.insertTopic(importing, pull, { kind: "pull", number }, fields);
    pulls.insertPull(app.db, issue, {
      ...comparison,
      // A fork does not come along, so its pull requests are like those of one that has been deleted.
      headRepositoryId: head.repo && head.repo.id === base.repo?.id ? repository.id : null,
      headOwner: head.repo?.id === base.repo?.id ? repository.owner : head.user.login,
      headBranch: head.ref,
      pusherId: issue.authorId,
      baseBranch: base.ref,
      isDraft: pull.draft ? 1 : 0,
      ...mergeColumns(importing, pull),
    });
    writeReviewers(app.db, issue.id, fields.reviewers);
    importing.record("pull request", pull.number, issue.id, fields);
  });
}

/** Returns what brings its state and commits up to date, if only the source has changed them. */
async function prepareProgress(importing: ImportContext, here: pulls.Pull, pull: Pull): Promise<(() => void) | string> {
  const { app, repository } = importing;
  if (here.autoMerge || latestEntry(app.db, here.id)?.state === "testing") return "is set to be merged here";
  const comparison = await comparePull(importing, pull);
  if (!comparison) return "its commits have not come";
  await publishRefs(importing, { ...pull, number: here.number }, comparison);
  const moveThreads = await prepareThreadMoves(app, repository, { ...here, ...comparison });
  return () => {
    moveThreads();
    app.db.update("issues", { id: here.id }, issues.stateColumns(pull));
    pulls.updatePull(app.db, here, { ...comparison, baseBranch: pull.base.ref, ...mergeColumns(importing, pull) });
    if (comparison.headSha !== here.headSha) {
      pulls.recordVersion(app.db, here.id, comparison, Date.parse(pull.updated_at));
    }
  };
}

async function updatePull(importing: ImportContext, here: pulls.Pull, pull: Pull): Promise<void> {
  const { db } = importing.app;
  const what = `#${here.number}`;
  const progress = digests({ ours: ourProgress(here), theirs: theirProgress(pull) });
  const agreed = importing.entry("pull request", pull.number)?.agreed[PROGRESS];
  const hasMovedOn = judge(agreed, String(progress.ours), String(progress.theirs)) === "take";
  const prepared = hasMovedOn ? await prepareProgress(importing, here, pull) : undefined;

  db.transaction(() => {
    const ours = ourFields(db, pulls.pullOf(db, here));
    const theirs = theirFields(importing, pull);
    if (typeof prepared === "string") {
      importing.conflict(`${what} has moved on at the source, but ${prepared}.`);
      theirs[PROGRESS] = ours[PROGRESS];
    }
    const changes = importing.reconcile({ kind: "pull request", key: pull.number, what, ours, theirs }) ?? {};
    issues.writeFields(db, here.id, changes);
    if (changes.draft !== undefined) pulls.updatePull(db, here, { isDraft: changes.draft ? 1 : 0 });
    if (changes.reviewers) writeReviewers(db, here.id, changes.reviewers);
    if (changes[PROGRESS] && typeof prepared === "function") prepared();
    // An earlier run may have failed to learn who merged it.
    const isMergerNew = here.mergedBy?.split(" ")[0] === GHOST && pull.merged_at && pull.merged_by.login !== GHOST;
    if (isMergerNew) pulls.updatePull(db, here, mergeColumns(importing, pull));
    issues.touch(db, here, pull);
  });
}

function storeReviews(importing: ImportContext, { number, reviews, updated_at }: Pull): void {
  const { db } = importing.app;
  const issue = issues.arrived(importing, number);
  if (!issue || !reviews) return;
  for (const { id, user, body, state, dismissed, commit_id, submitted_at } of reviews) {
    const verdict = VERDICTS.get(state) ?? "commented";
    const localId = importing.idOf("review", id);
    // GitHub wraps every comment on the diff in a review, which is often otherwise empty.
    if (!submitted_at || (verdict === "commented" && !body && !localId)) continue;
    const [here] = localId ? reviewsWith(db, "id", [localId]) : [];
    const ours = here && { body: here.body, isDismissed: here.isDismissed === 1 };
    const theirs = { body: withOurImages(importing, body), isDismissed: dismissed || state === "DISMISSED" };
    const what = `${user.login}'s review of #${issue.number}`;
    importing.keepInStep({ kind: "review", key: id, what, ours, theirs }, (fields) => {
      if (here) return db.update("reviews", { id: here.id }, fields);
      const authored = importing.authored(user, submitted_at);
      return db.insert("reviews", { issueId: issue.id, verdict, sha: commit_id ?? NO_COMMIT, ...fields, ...authored });
    });
  }
  importing.save("reviews read", number, 0, { mark: updated_at });
}
