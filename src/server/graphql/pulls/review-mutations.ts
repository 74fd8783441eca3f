// Asking for reviews, giving them, and threads on a diff.

import { requestReviewers } from "../../../operations/pulls/pulls.ts";
import {
  dismissReview,
  replyInThread,
  resolveThread,
  startThread,
  submitReview,
} from "../../../operations/pulls/reviews.ts";
import { RECORD } from "../../../operations/records.ts";
import { organisationOf, type TeamNode } from "../accounts/accounts.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, mutation } from "../definitions.ts";
import { unprocessable } from "../errors.ts";
import { commentNode } from "../issues/comment-mutations.ts";
import { loginsOf } from "../issues/issue-mutations.ts";
import { issueOf, loadThread, requireNode } from "../lookup.ts";
import { held, type PullNode, type ReviewNode, type ThreadNode } from "../nodes.ts";
import { changingPull, type OnPull, requirePull } from "./pull-mutations.ts";

const VERDICTS = { APPROVE: "approved", REQUEST_CHANGES: "changes_requested", COMMENT: "commented" } as const;

const THREAD_INPUT =
  "body: String!, path: String, line: Int, startLine: Int, side: DiffSide = RIGHT, startSide: DiffSide = RIGHT";

type Side = "LEFT" | "RIGHT";
type NewThread = { body: string; path?: string; line?: number; startLine?: number; side?: Side; startSide?: Side };
type NewReview = OnPull & { event?: keyof typeof VERDICTS; body?: string; commitOID?: string; threads?: NewThread[] };
type ReviewRequestInput = OnPull & { union?: boolean };

/** A range that starts on the other side of the diff keeps only its last line. */
function diffCommentOf({ body, path, line, startLine, side, startSide }: NewThread) {
  const start_line = startSide === side ? startLine : undefined;
  return { body, path: path ?? unprocessable("path: is required."), line, start_line, side };
}

/** Without `union`, they take the place of those who have been asked. */
function ask(context: GraphQLContext, pull: PullNode, add: string[], union?: boolean): Promise<unknown> {
  const wanted = add.map((name) => name.toLowerCase());
  const others = pull.requestedReviewers.map(({ name }) => name).filter((name) => !wanted.includes(name.toLowerCase()));
  return context.call(requestReviewers, pull.repository, { number: pull.number, add, remove: union ? [] : others });
}

async function teamName(context: GraphQLContext, id: string): Promise<string> {
  const team = await requireNode<TeamNode>(context, id, "Team");
  return `${(await organisationOf(context, team)).name}/${team.name}`;
}

function refuseBots(bots: string[] = []): void {
  if (bots.length > 0) unprocessable("Only users and teams can be asked for a review.");
}

async function review(context: GraphQLContext, input: NewReview, pending: boolean): Promise<object> {
  const { pullRequestId, event, body, commitOID: sha, threads = [] } = input;
  const { repository, number } = await requirePull(context, pullRequestId);
  if (!event) unprocessable("event: is required. A review cannot be left pending here, so send its threads with it.");
  const fields = { number, verdict: VERDICTS[event], body, sha, pending, comments: threads.map(diffCommentOf) };
  const submitted = await context.call(submitReview, repository, fields);
  return { pullRequestReview: held("PullRequestReview", repository, submitted[RECORD]) };
}

function resolving(name: string, resolved: boolean): Definition[] {
  return mutation(name, {
    input: "threadId: ID!",
    payload: "thread: PullRequestReviewThread",
    run: async (context, { threadId }: { threadId: string }) => {
      const thread = await requireNode<ThreadNode>(context, threadId, "PullRequestReviewThread");
      const { repository, number } = await issueOf(context, thread);
      await context.call(resolveThread, repository, { number, thread: thread.id, resolved });
      return { thread: () => loadThread(context, repository, thread.id) };
    },
  });
}

export const REVIEW_MUTATIONS: Definition[] = [
  changingPull(
    "requestReviews",
    "userIds: [ID!], teamIds: [ID!], botIds: [ID!], union: Boolean = false",
    async (
      context,
      pull,
      input: ReviewRequestInput & { userIds?: string[]; teamIds?: string[]; botIds?: string[] },
    ) => {
      refuseBots(input.botIds);
      const teams = await Promise.all((input.teamIds ?? []).map((id) => teamName(context, id)));
      await ask(context, pull, [...(await loginsOf(context, input.userIds ?? [])), ...teams], input.union);
    },
  ),
  changingPull(
    "requestReviewsByLogin",
    "userLogins: [String!], teamSlugs: [String!], botLogins: [String!], union: Boolean = false",
    (
      context,
      pull,
      input: ReviewRequestInput & { userLogins?: string[]; teamSlugs?: string[]; botLogins?: string[] },
    ) => {
      refuseBots(input.botLogins);
      const teams = input.teamSlugs?.map((slug) => (slug.includes("/") ? slug : `${pull.repository.owner}/${slug}`));
      return ask(context, pull, [...(input.userLogins ?? []), ...(teams ?? [])], input.union);
    },
  ),

  enumType("PullRequestReviewEvent", VERDICTS),
  `input DraftPullRequestReviewThread { ${THREAD_INPUT} }`,
  mutation("addPullRequestReview", {
    input: `pullRequestId: ID!, event: PullRequestReviewEvent, body: String, commitOID: GitObjectID,
      threads: [DraftPullRequestReviewThread]`,
    payload: "pullRequestReview: PullRequestReview",
    run: (context, input: NewReview) => review(context, input, false),
  }),
  // It sends the comments that the caller has gathered on the pull request's page.
  mutation("submitPullRequestReview", {
    input: "pullRequestId: ID, event: PullRequestReviewEvent!, body: String",
    payload: "pullRequestReview: PullRequestReview",
    run: (context, { pullRequestId = "", ...input }: Partial<NewReview>) =>
      review(context, { ...input, pullRequestId }, true),
  }),
  mutation("dismissPullRequestReview", {
    input: "pullRequestReviewId: ID!, message: String!",
    payload: "pullRequestReview: PullRequestReview",
    run: async (
      context,
      { pullRequestReviewId, message: reason }: { pullRequestReviewId: string; message: string },
    ) => {
      const given = await requireNode<ReviewNode>(context, pullRequestReviewId, "PullRequestReview");
      const { repository, number } = await issueOf(context, given);
      const dismissed = await context.call(dismissReview, repository, { number, review: given.id, reason });
      return { pullRequestReview: held("PullRequestReview", repository, dismissed[RECORD]) };
    },
  }),

  mutation("addPullRequestReviewThread", {
    input: `pullRequestId: ID, subjectType: PullRequestReviewThreadSubjectType = LINE, ${THREAD_INPUT}`,
    payload: "thread: PullRequestReviewThread",
    run: async (
      context,
      { pullRequestId = "", subjectType, ...wanted }: Partial<OnPull> & NewThread & { subjectType?: string },
    ) => {
      const { repository, number } = await requirePull(context, pullRequestId);
      if ((subjectType === "FILE") === (wanted.line !== undefined))
        unprocessable("line: give it, unless the subject is a FILE.");
      const started = await context.call(startThread, repository, { number, ...diffCommentOf(wanted) });
      return { thread: () => loadThread(context, repository, started[RECORD].threadId ?? 0) };
    },
  }),
  mutation("addPullRequestReviewThreadReply", {
    input: "pullRequestReviewThreadId: ID!, body: String!",
    payload: "comment: PullRequestReviewComment",
    run: async (
      context,
      { pullRequestReviewThreadId: id, body }: { pullRequestReviewThreadId: string; body: string },
    ) => {
      const thread = await requireNode<ThreadNode>(context, id, "PullRequestReviewThread");
      const { repository, number } = await issueOf(context, thread);
      const replied = await context.call(replyInThread, repository, { number, thread: thread.id, body });
      return { comment: commentNode(repository, replied) };
    },
  }),
  resolving("resolveReviewThread", true),
  resolving("unresolveReviewThread", false),
].flat();
