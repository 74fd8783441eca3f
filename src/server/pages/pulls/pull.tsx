// The tabs of one pull request.

import type { VNode } from "preact";
import type { PullView } from "../../../../views/issues/discussion.ts";
import { ChecksPage } from "../../../../views/pulls/checks.tsx";
import { FilesPage } from "../../../../views/pulls/files.tsx";
import { PullCommitsPage, PullPage } from "../../../../views/pulls/pull.tsx";
import { findPull } from "../../../forge/pulls/pulls.ts";
import { listDeployments } from "../../../operations/environments/environments.ts";
import { readConversation } from "../../../operations/issues/comments.ts";
import { listLabels } from "../../../operations/issues/issues.ts";
import { listAnnotations, listChecks } from "../../../operations/pulls/checks.ts";
import * as pulls from "../../../operations/pulls/pulls.ts";
import * as reviewing from "../../../operations/pulls/reviews.ts";
import { listPullVersions, showPullDiff } from "../../../operations/pulls/versions.ts";
import { RECORD } from "../../../operations/records.ts";
import { approveForkRun } from "../../../operations/runs/control.ts";
import { listRuns } from "../../../operations/runs/runs.ts";
import { showTestResults } from "../../../operations/test-results/insight.ts";
import type { RepositoryPageContext } from "../context.ts";
import { edits, type FormHandler, submits } from "../forms.ts";
import { backTo, DISCUSSION_FORMS, discussionOf } from "../issues/discussion.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";
import { MERGE_FORMS } from "./merge-forms.ts";
import { patchResponse } from "./patch.ts";

async function loadPullView(context: RepositoryPageContext, { summaries = false } = {}): Promise<PullView> {
  const { call, can } = context;
  const { pull } = await call(pulls.showPull);
  const sha = pull.head_sha;
  const [checks, { annotations }, { runs }] = await Promise.all([
    call(listChecks, { sha, pull: pull.number, summaries }),
    call(listAnnotations, { sha, pull: pull.number }),
    call(listRuns, { sha, pull: pull.number, state: "waiting", limit: 100 }),
  ]);
  return {
    ...discussionOf(context, pull),
    pull,
    checks,
    findings: annotations,
    heldRuns: runs.filter(({ awaits_approval }) => awaits_approval).reverse(),
    canApproveRuns: can("workflow:approve"),
    canMerge: can("pull:merge"),
  };
}

async function renderConversation(context: RepositoryPageContext): Promise<VNode> {
  const { call } = context;
  const scene = await loadPullView(context);
  const [conversation, reviews, { labels }, { deployments }] = await Promise.all([
    call(readConversation),
    call(reviewing.listReviews),
    call(listLabels),
    call(listDeployments, { pull: scene.pull.number }),
  ]);
  return <PullPage scene={scene} conversation={conversation} labels={labels} previews={deployments} {...reviews} />;
}

async function renderFiles(context: RepositoryPageContext): Promise<VNode> {
  const { path, page, side, line, from, to } = context.query;
  const scene = await loadPullView(context);
  const { threads } = await context.call(reviewing.listReviews);
  const { [RECORD]: diff, ...shown } = await context.call(showPullDiff, {
    from,
    to,
    path,
    page: Number(page) || undefined,
  });
  const range = { from: Number(from) || undefined, to: Number(to) || undefined };
  const compared = { ...shown, ...range, ...(await context.call(listPullVersions)) };
  const chosen = { path, side: side === "LEFT" ? side : "RIGHT", line: Number(line) } as const;
  return <FilesPage scene={scene} diff={diff} compared={compared} threads={threads} chosen={chosen} />;
}

async function renderChecks(context: RepositoryPageContext): Promise<VNode> {
  const scene = await loadPullView(context, { summaries: true });
  return <ChecksPage scene={scene} tests={await context.call(showTestResults, { pull: scene.pull.number })} />;
}

const FORMS: Record<string, FormHandler<RepositoryPageContext>> = {
  ...DISCUSSION_FORMS,
  ...MERGE_FORMS,
  propose: submits(pulls.updatePull),
  retarget: edits(pulls.updatePull, ({ app, repository, params }) => {
    return { base: findPull(app.db, repository, Number(params.number)).baseBranch };
  }),
  ask: submits(pulls.requestReviewers),
  "ask-again": submits(pulls.requestReviewers),
  "withdraw-request": submits(pulls.requestReviewers),
  dismiss: submits(reviewing.dismissReview),
  review: submits(reviewing.submitReview, ({ review }, { header, params }) => {
    return `${header.path}/pull/${params.number}#review-${review.id}`;
  }),
  reply: submits(reviewing.replyInThread, ({ comment }, context) => backTo(context, `comment-${comment.id}`)),
  "start-thread": submits(reviewing.startThread, ({ comment }, { url }) => {
    const query = new URLSearchParams(url.search);
    for (const name of ["side", "line"]) query.delete(name);
    return `${url.pathname}?${query}#thread-${comment.thread}`;
  }),

  async resolve(context, fields) {
    await context.call(reviewing.resolveThread, fields);
    return backTo(context, `thread-${Number(fields.thread)}`);
  },

  /** The form names the runs that its sender saw, so that it cannot approve those of a later push. */
  async "decide-runs"({ app, actor, params }, { runs, decision }) {
    for (const number of String(runs).split(",")) {
      await approveForkRun.forward(app, actor, { ...params, number, decision });
    }
    return undefined;
  },
};

const TABS: Record<string, (context: RepositoryPageContext) => Promise<VNode | Response>> = {
  "": (context) => patchResponse(context) ?? renderConversation(context),
  "/files": renderFiles,
  "/checks": renderChecks,
  "/commits": async (context) => (
    <PullCommitsPage scene={await loadPullView(context)} {...(await context.call(pulls.listPullCommits))} />
  ),
};

export const PULL_PAGES: Page[] = Object.entries(TABS).map(([tab, render]) => {
  const path = `/pull/:number${tab}`;
  return repositoryPage({ path, ability: "pull:read", render, topics: repositoryTopics, forms: FORMS });
});
