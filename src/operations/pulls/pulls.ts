import * as v from "valibot";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { authorise, can } from "../../forge/access.ts";
import { combinedState } from "../../forge/checks.ts";
import { type DetailedPull, detailedPull, detailIssues } from "../../forge/issues/details.ts";
import { listIssues } from "../../forge/issues/listing.ts";
import { checksOfPulls } from "../../forge/own-checks.ts";
import { changeReviewers, findReviewer, MOST_REVIEWERS } from "../../forge/pulls/asking.ts";
import { upToDate } from "../../forge/pulls/comparison.ts";
import { commitsOfPull, MOST_COMMITS_LISTED } from "../../forge/pulls/divergence.ts";
import * as merging from "../../forge/pulls/merging.ts";
import * as proposing from "../../forge/pulls/proposing.ts";
import { findPull, type Pull } from "../../forge/pulls/pulls.ts";
import { hasBeenAsked } from "../../forge/pulls/review-requests.ts";
import { bindingReviews } from "../../forge/pulls/reviews.ts";
import { proposableBranches, suggestText } from "../../forge/pulls/suggestions.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { Name, omittable, PAGE_INFO, Sha } from "../fields.ts";
import { partFor, requirePart } from "../issues/access.ts";
import { isTriage, prepareEdits } from "../issues/editing.ts";
import { Body, FILTER_FIELDS, Method, Remark, State, TRIAGE_FIELDS } from "../issues/fields.ts";
import { PullSummary, ReviewSummary, summarisePull, summariseReview } from "../issues/shapes.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { ChecksState, CommitSummary, summariseCommits } from "../repositories/history-shapes.ts";
import { MergeStanding, mergeStandingOf } from "./merge-shapes.ts";

const OnePull = v.object({ pull: PullSummary, ...recordField<DetailedPull>() });

function onePull(context: RepositoryContext, pull: Pull): v.InferOutput<typeof OnePull> {
  const detailed = detailedPull(context.app.db, context.repository, pull);
  return { pull: summarisePull(context, detailed), [RECORD]: detailed };
}

export const listPulls = repositoryOperation({
  route: "GET /api/repos/pulls",
  summary: "List pull requests, by default newest first",
  ability: "pull:read",
  input: v.object({
    ...FILTER_FIELDS,
    base: omittable(v.string()),
    head: omittable(v.string()),
    commit: omittable(v.pipe(Sha, v.description("Only those whose head or merge commit this is."))),
  }),
  output: v.object({
    pulls: v.array(v.object({ ...PullSummary.entries, checks: ChecksState })),
    ...PAGE_INFO,
    ...recordField<DetailedPull[]>(),
  }),
  read: (context, search) => {
    const { app, actor, repository } = context;
    const { rows, ...info } = listIssues(app.db, repository, { ...search, kind: "pull" }, actor);
    const found = detailIssues(app.db, repository, rows).filter((issue) => issue.kind === "pull");
    const checks = can(app.db, actor, repository, "check:read") ? checksOfPulls(app.db, repository.id, found) : [];
    const pulls = found.map((pull, place) => {
      return { ...summarisePull(context, pull), checks: combinedState(checks[place] ?? []) ?? null };
    });
    return { pulls, ...info, [RECORD]: found };
  },
});

export const showPull = repositoryOperation({
  route: "GET /api/repos/pulls/show",
  summary: "Read a pull request, with whatever stands in the way of merging it",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    pull: v.object({
      ...PullSummary.entries,
      ...MergeStanding.entries,
      verdicts: v.pipe(v.array(ReviewSummary), v.description("The reviews that count: each writer's latest.")),
    }),
    ...recordField<DetailedPull>(),
  }),
  read: async (context, { number }) => {
    const { app, repository } = context;
    const current = await upToDate(app, repository, findPull(app.db, repository, number));
    const pull = detailedPull(app.db, repository, current);
    return {
      pull: {
        ...summarisePull(context, pull),
        ...mergeStandingOf(context, pull),
        verdicts: bindingReviews(app.db, repository, pull).map(summariseReview),
      },
      [RECORD]: pull,
    };
  },
});

export const listPullCommits = repositoryOperation({
  route: "GET /api/repos/pulls/commits",
  summary: `List a pull request's latest ${MOST_COMMITS_LISTED} commits, oldest first`,
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({ commits: v.array(CommitSummary) }),
  read: async (context, { number }) => {
    const { app, repository } = context;
    const pull = findPull(app.db, repository, number);
    return { commits: summariseCommits(context, await commitsOfPull(gitDirectory(app, repository), pull)) };
  },
});

export const prepareProposal = repositoryOperation({
  route: "GET /api/repos/pulls/new",
  summary: "List the branches that the caller can propose, and suggest a title and description for one",
  ability: "repository:read",
  input: v.object({ head: omittable(Name) }),
  output: v.object({
    bases: v.array(v.string()),
    heads: v.array(v.string()),
    forks: v.pipe(
      v.array(v.object({ name: v.string(), default_branch: v.string() })),
      v.description("Those that the caller can write to."),
    ),
    title: v.string(),
    body: v.string(),
  }),
  read: async ({ app, actor, repository }, { head: label }) => {
    const head = label === undefined ? undefined : proposing.findHead(app.db, actor, repository, label);
    return { ...proposableBranches(app.db, actor, repository), ...(await suggestText(app, repository, head)) };
  },
});

export const openPull = repositoryOperation({
  route: "POST /api/repos/pulls",
  summary: "Open a pull request from a branch, or from a fork's as owner:branch",
  ability: "pull:take-part",
  audit: "pull.opened",
  input: v.object({
    title: Name,
    body: v.optional(Body, ""),
    head: Name,
    base: omittable(Name),
    draft: v.optional(YesOrNo, false),
  }),
  output: OnePull,
  prepare: (context, { title, body, draft: isDraft, ...branches }) => {
    const { app, actor, repository } = context;
    const head = proposing.findHead(app.db, actor, repository, branches.head);
    return proposing.preparePull(context, {
      title,
      body,
      head,
      baseBranch: branches.base ?? repository.defaultBranch,
      isDraft,
    });
  },
  commit: (context, _input, open) => {
    const pull = open();
    context.addToAudit({ number: pull.number });
    return onePull(context, pull);
  },
});

export const updatePull = repositoryOperation({
  route: "POST /api/repos/pulls/update",
  summary: "Edit, close, reopen or retarget a pull request. Labels, assignees and a milestone need write access",
  ability: "pull:take-part",
  audit: "pull.updated",
  input: v.object({
    number: Positive,
    title: v.optional(Name),
    body: v.optional(Body),
    state: omittable(State),
    base: omittable(Name),
    draft: v.optional(YesOrNo),
    ...TRIAGE_FIELDS,
  }),
  output: OnePull,
  prepare: (context, { number, ...edits }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, isTriage(edits) ? "manage" : partFor(context, pull));
    return prepareEdits(context, pull, edits);
  },
  commit: (context, { number }, edit) => {
    edit();
    return onePull(context, findPull(context.app.db, context.repository, number));
  },
});

const Reviewers = v.optional(v.pipe(Words, v.maxLength(MOST_REVIEWERS)), []);

export const requestReviewers = repositoryOperation({
  route: "POST /api/repos/pulls/reviewers",
  summary:
    "Ask users and teams (organisation/team) for a review, or withdraw that. Its author can ask a reviewer again",
  ability: "pull:take-part",
  requires: "pull:manage, or pull:take-part for its author to ask somebody again",
  audit: "pull.reviewers_changed",
  input: v.object({ number: Positive, add: Reviewers, remove: Reviewers }),
  output: OnePull,
  commit: (context, { number, add, remove }) => {
    const { app, actor, repository } = context;
    const pull = findPull(app.db, repository, number);
    authorise(app.db, actor, repository, `pull:${remove.length > 0 ? "manage" : partFor(context, pull)}`);
    const reviewers = add.map((name) => findReviewer(app.db, repository, name));
    // Otherwise anybody could send a message to any user, by opening a pull request.
    if (!reviewers.every((each) => hasBeenAsked(app.db, pull.id, each)))
      authorise(app.db, actor, repository, "pull:manage");
    changeReviewers(context, pull, reviewers, remove);
    return onePull(context, pull);
  },
});

export const mergePull = repositoryOperation({
  route: "POST /api/repos/pulls/merge",
  summary: "Merge, squash or rebase a pull request. With sha or base, only if that is still its head or its base",
  ability: "pull:merge",
  audit: "pull.merged",
  input: v.object({
    number: Positive,
    method: Method,
    sha: omittable(Sha),
    base: omittable(Name),
    message: omittable(Remark),
    bypass: omittable(v.pipe(YesOrNo, v.description("Set aside the rules that list the caller. It is audited."))),
  }),
  output: OnePull,
  prepare: (context, { number, ...request }) => {
    return merging.prepareMerge(context, findPull(context.app.db, context.repository, number), request);
  },
  commit: (context, _input, merge) => onePull(context, merge()),
});
