// What pull requests have beyond what issues do, as records for GraphQL. A key is a pull request's id unless it says otherwise.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { withAssociations } from "../../forge/issues/associations.ts";
import { threadsWith } from "../../forge/issues/comments.ts";
import { numbersClosedBy } from "../../forge/issues/keywords.ts";
import { listRules, protectionUnder } from "../../forge/protection.ts";
import { pullsOfCommits } from "../../forge/pulls/commit-origins.ts";
import { upToDate } from "../../forge/pulls/comparison.ts";
import { commitsOfPull } from "../../forge/pulls/divergence.ts";
import { usualMessage } from "../../forge/pulls/landing.ts";
import { findPull, loadPulls, MERGE_METHODS, type Pull, pullsMentioning } from "../../forge/pulls/pulls.ts";
import { mergeStatesOf, reviewDecisionsOf } from "../../forge/pulls/readiness.ts";
import { reviewsWith } from "../../forge/pulls/reviews.ts";
import { waitingEntries } from "../../forge/queue/entries.ts";
import { knownShas } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { type Commit, readCommits } from "../../git/commits.ts";
import { type ChangedFile, listChanges } from "../../git/diff.ts";
import { BRANCHES } from "../../git/refs.ts";
import { batchQuery, keyedBy, wholeQuery } from "../batch-query.ts";
import { byIssue, ownRows } from "../issues/issue-batches.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";

const MOST_COMPARED_AT_ONCE = 10;

export function ownPulls({ app, repository }: RepositoryContext, ids: number[]): Pull[] {
  return [...loadPulls(app.db, ids).values()].filter(({ repositoryId }) => repositoryId === repository.id);
}

export const batchReviewsOfPulls = batchQuery("pull:read", (context, ids: number[]) => {
  const { app, repository } = context;
  return byIssue(withAssociations(app.db, repository, ownRows(context, reviewsWith(app.db, "issueId", ids))));
});

export const batchReviews = batchQuery("pull:read", (context, reviewIds: number[]) => {
  const { app, repository } = context;
  const reviews = ownRows(context, reviewsWith(app.db, "id", reviewIds));
  return keyedBy(withAssociations(app.db, repository, reviews), ({ id }) => id);
});

export const batchThreadsOfPulls = batchQuery("pull:read", (context, ids: number[]) => {
  return byIssue(ownRows(context, threadsWith(context.app.db, "issueId", ids)));
});

export const batchThreads = batchQuery("pull:read", (context, threadIds: number[]) => {
  return keyedBy(ownRows(context, threadsWith(context.app.db, "id", threadIds)), ({ id }) => id);
});

export const batchReviewDecisions = batchQuery("pull:read", (context, ids: number[]) => {
  return reviewDecisionsOf(context.app.db, context.repository, ownPulls(context, ids));
});

/** One whose base has moved is compared again. Past a few of those the state is unknown, until it is asked for again. */
export const batchMergeStates = batchQuery("pull:read", async (context, ids: number[]) => {
  const { app, repository } = context;
  const pulls = ownPulls(context, ids);
  const bases = pulls.map(({ baseBranch }) => BRANCHES + baseBranch);
  const tips = knownShas(app.db, repository, bases);
  const { stale = [], current = [] } = Object.groupBy(pulls, ({ state, baseBranch, baseSha }) => {
    return state === "open" && tips.get(BRANCHES + baseBranch) !== baseSha ? "stale" : "current";
  });
  for (const pull of stale.slice(0, MOST_COMPARED_AT_ONCE)) current.push(await upToDate(app, repository, pull));
  return mergeStatesOf(app.db, repository, current);
});

/** By branch, what a pull request into it has to meet. */
export const batchProtections = batchQuery("pull:read", ({ app, repository }, branches: string[]) => {
  const rules = listRules(app.db, repository.id);
  return new Map(branches.map((branch) => [branch, protectionUnder(rules, branch)]));
});

export const queryQueueEntries = wholeQuery("pull:read", ({ app, repository }) => {
  return waitingEntries(app.db, repository.id);
});

export const batchHeadCommits = batchQuery("pull:read", async (context, ids: number[]) => {
  const pulls = ownPulls(context, ids);
  const heads = pulls.map(({ headSha }) => headSha);
  const commits = keyedBy(await readCommits(gitDirectory(context.app, context.repository), heads), ({ sha }) => sha);
  return new Map(pulls.map(({ id, headSha }) => [id, commits.get(headSha)]));
});

/** The latest, oldest first. */
export const queryPullCommits = repositoryQuery({
  ability: "pull:read",
  input: v.object({ number: Positive }),
  read: ({ app, repository }, { number }): Promise<Commit[]> => {
    return commitsOfPull(gitDirectory(app, repository), findPull(app.db, repository, number));
  },
});

export const queryPullFiles = repositoryQuery({
  ability: "pull:read",
  input: v.object({ number: Positive }),
  read: async ({ app, repository }, { number }): Promise<ChangedFile[]> => {
    const { forkPoint, headSha } = findPull(app.db, repository, number);
    return (await listChanges(gitDirectory(app, repository), forkPoint, headSha)).files;
  },
});

export const queryMergeMessage = repositoryQuery({
  ability: "pull:read",
  input: v.object({ number: Positive, method: v.picklist(MERGE_METHODS) }),
  read: ({ app, repository }, { number, method }) => {
    return usualMessage(gitDirectory(app, repository), findPull(app.db, repository, number), method);
  },
});

/** By commit. */
export const batchPullsOfCommits = batchQuery("pull:read", ({ app, repository }, shas: string[]) => {
  return pullsOfCommits(app, repository, shas);
});

/** By an issue's number, the pull requests that say that they close it. */
export const batchClosingPulls = batchQuery("pull:read", ({ app, repository }, numbers: number[]) => {
  const claims = pullsMentioning(app.db, repository, numbers)
    .filter(({ baseBranch }) => baseBranch === repository.defaultBranch)
    .flatMap((pull) => numbersClosedBy(pull.body).map((number) => ({ number, pull })));
  const byNumber = Map.groupBy(claims, ({ number }) => number);
  return new Map(numbers.map((number) => [number, byNumber.get(number)?.map(({ pull }) => pull)]));
});
