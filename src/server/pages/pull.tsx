// The tabs of one pull request.

import type { VNode } from "preact";
import { ChecksPage } from "../../../views/reviews/checks.tsx";
import { FilesPage } from "../../../views/reviews/files.tsx";
import { PullCommitsPage, PullPage } from "../../../views/reviews/pull.tsx";
import type { PullScene } from "../../../views/reviews/scene.ts";
import { listDeployments } from "../../operations/delivery/environments.ts";
import { addToMergeQueue, removeFromMergeQueue } from "../../operations/reviews/branches.ts";
import { listAnnotations, listChecks } from "../../operations/reviews/checks.ts";
import { readConversation } from "../../operations/reviews/comments.ts";
import { listLabels } from "../../operations/reviews/issues.ts";
import * as pulls from "../../operations/reviews/pulls.ts";
import * as reviewing from "../../operations/reviews/reviewing.ts";
import { approveForkRun } from "../../operations/runs/control.ts";
import { listRuns } from "../../operations/runs/runs.ts";
import { showTestResults } from "../../operations/suites/insight.ts";
import type { Route } from "../http/route.ts";
import { backTo, DISCUSSION_FORMS, sceneOf } from "./discussion.ts";
import { type FormHandler, submits } from "./forms.ts";
import { diffBetween } from "./history.tsx";
import { type RepositoryVisit, repositoryPage, repositoryTopics } from "./page.tsx";

async function loadScene(visit: RepositoryVisit, { summaries = false } = {}): Promise<PullScene> {
  const { call, can } = visit;
  const { pull } = await call(pulls.showPull);
  const sha = pull.head_sha;
  const [checks, { annotations }, { runs }] = await Promise.all([
    call(listChecks, { sha, pull: pull.number, summaries }),
    call(listAnnotations, { sha, pull: pull.number }),
    call(listRuns, { sha, pull: pull.number, state: "waiting", limit: 100 }),
  ]);
  return {
    ...sceneOf(visit, pull),
    pull,
    checks,
    findings: annotations,
    heldRuns: runs.filter(({ awaits_approval }) => awaits_approval).reverse(),
    canApproveRuns: can("workflow:approve"),
    canMerge: can("pull:merge"),
  };
}

async function renderConversation(visit: RepositoryVisit): Promise<VNode> {
  const { call } = visit;
  const scene = await loadScene(visit);
  const [conversation, reviews, { labels }, { deployments }] = await Promise.all([
    call(readConversation),
    call(reviewing.listReviews),
    call(listLabels),
    call(listDeployments, { pull: scene.pull.number }),
  ]);
  return <PullPage scene={scene} conversation={conversation} labels={labels} previews={deployments} {...reviews} />;
}

async function renderFiles(visit: RepositoryVisit): Promise<VNode> {
  const { path, side, line } = visit.query;
  const scene = await loadScene(visit);
  const { threads } = await visit.call(reviewing.listReviews);
  const diff = await diffBetween(visit, scene.pull.fork_point, scene.pull.head_sha);
  const chosen = { path, side: side === "LEFT" ? side : "RIGHT", line: Number(line) } as const;
  return <FilesPage scene={scene} diff={diff} threads={threads} chosen={chosen} />;
}

async function renderChecks(visit: RepositoryVisit): Promise<VNode> {
  const scene = await loadScene(visit, { summaries: true });
  return <ChecksPage scene={scene} tests={await visit.call(showTestResults, { pull: scene.pull.number })} />;
}

const toMergeBox = (_: unknown, visit: RepositoryVisit): string => backTo(visit, "merge");

const FORMS: Record<string, FormHandler<RepositoryVisit>> = {
  ...DISCUSSION_FORMS,
  propose: submits(pulls.updatePull),
  merge: submits(pulls.mergePull, toMergeBox),
  enqueue: submits(addToMergeQueue, toMergeBox),
  dequeue: submits(removeFromMergeQueue, toMergeBox),
  "delete-branch": submits(pulls.deleteHeadBranch, toMergeBox),
  dismiss: submits(reviewing.dismissReview),
  review: submits(reviewing.submitReview, ({ review }, { header, params }) => {
    return `${header.path}/pull/${params.number}#review-${review.id}`;
  }),
  reply: submits(reviewing.replyInThread, ({ comment }, visit) => backTo(visit, `comment-${comment.id}`)),
  "start-thread": submits(reviewing.startThread, ({ comment }, { url }) => {
    const query = new URLSearchParams(url.search);
    for (const name of ["side", "line"]) query.delete(name);
    return `${url.pathname}?${query}#thread-${comment.thread}`;
  }),

  async resolve(visit, fields) {
    await visit.call(reviewing.resolveThread, fields);
    return backTo(visit, `thread-${Number(fields.thread)}`);
  },

  /** The form names the runs that its sender saw, so that it cannot approve those of a later push. */
  async "decide-runs"({ app, actor, params }, { runs, decision }) {
    for (const number of String(runs).split(",")) {
      await approveForkRun.call(app, actor, { ...params, number, decision });
    }
    return undefined;
  },
};

const TABS: Record<string, (visit: RepositoryVisit) => Promise<VNode>> = {
  "": renderConversation,
  "/files": renderFiles,
  "/checks": renderChecks,
  "/commits": async (visit) => (
    <PullCommitsPage scene={await loadScene(visit)} {...(await visit.call(pulls.listPullCommits))} />
  ),
};

export const PULL_PAGES: Route[] = Object.entries(TABS).flatMap(([tab, render]) => {
  const path = `/pull/:number${tab}`;
  return repositoryPage({ path, ability: "pull:read", render, topics: repositoryTopics, forms: FORMS });
});
