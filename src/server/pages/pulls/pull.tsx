// The tabs of one pull request.

import type { VNode } from "preact";
import type { PullView } from "../../../../views/issues/discussion.ts";
import { ChecksPage } from "../../../../views/pulls/checks.tsx";
import { PullCommitsPage, PullPage } from "../../../../views/pulls/pull.tsx";
import { lookUpIssue } from "../../../forge/issues/issues.ts";
import { findPull } from "../../../forge/pulls/pulls.ts";
import { listDeployments } from "../../../operations/environments/environments.ts";
import { showPullFindings } from "../../../operations/findings/pulls.ts";
import { readConversation } from "../../../operations/issues/comments.ts";
import { listLabels } from "../../../operations/issues/issues.ts";
import { listAnnotations, listChecks } from "../../../operations/pulls/checks.ts";
import * as pulls from "../../../operations/pulls/pulls.ts";
import { approveForkRun } from "../../../operations/runs/control.ts";
import { listRuns } from "../../../operations/runs/runs.ts";
import { showTestResults } from "../../../operations/test-results/insight.ts";
import type { Topic } from "../../../store/signals.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { loadCoverage } from "../coverage.tsx";
import { edits, type FormHandler, submits } from "../forms.ts";
import { DISCUSSION_FORMS, discussionOf } from "../issues/discussion.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";
import { loadReviewView, renderFiles } from "./files.tsx";
import { MERGE_FORMS } from "./merge-forms.ts";
import { patchResponse } from "./patch.ts";
import { REVIEW_FORMS } from "./review-forms.ts";

async function loadPullView(context: RepositoryPageContext, { summaries = false } = {}): Promise<PullView> {
  const { call, can } = context;
  const { pull } = await call(pulls.showPull);
  const sha = pull.head_sha;
  const [checks, { annotations }, findings, { runs }] = await Promise.all([
    call(listChecks, { sha, pull: pull.number, summaries }),
    call(listAnnotations, { sha, pull: pull.number }),
    call(showPullFindings, { limit: 100 }),
    call(listRuns, { sha, pull: pull.number, state: "waiting", limit: 100 }),
  ]);
  return {
    ...discussionOf(context, pull),
    pull,
    checks,
    annotations,
    findings,
    heldRuns: runs.filter(({ awaits_approval }) => awaits_approval).reverse(),
    canApproveRuns: can("workflow:approve"),
    canMerge: can("pull:merge"),
  };
}

async function renderConversation(context: RepositoryPageContext): Promise<VNode> {
  const { call } = context;
  const scene = await loadPullView(context);
  const [conversation, reviewing, { labels }, { deployments }, coverage] = await Promise.all([
    call(readConversation),
    loadReviewView(context, scene),
    call(listLabels),
    call(listDeployments, { pull: scene.pull.number }),
    loadCoverage(context, { pull: scene.pull.number }),
  ]);
  return (
    <PullPage
      scene={reviewing}
      conversation={conversation}
      labels={labels}
      previews={deployments}
      coverage={coverage}
    />
  );
}

async function renderChecks(context: RepositoryPageContext): Promise<VNode> {
  const scene = await loadPullView(context, { summaries: true });
  const coverage = await loadCoverage(context, { pull: scene.pull.number });
  return (
    <ChecksPage
      scene={scene}
      coverage={coverage}
      tests={await context.call(showTestResults, { pull: scene.pull.number })}
    />
  );
}

const FORMS: Record<string, FormHandler<RepositoryPageContext>> = {
  ...DISCUSSION_FORMS,
  ...MERGE_FORMS,
  ...REVIEW_FORMS,
  propose: submits(pulls.updatePull),
  retarget: edits(pulls.updatePull, ({ app, repository, params }) => {
    return { base: findPull(app.db, repository, Number(params.number)).baseBranch };
  }),
  ask: submits(pulls.requestReviewers),
  "ask-again": submits(pulls.requestReviewers),
  "withdraw-request": submits(pulls.requestReviewers),

  /** The form names the runs that its sender saw, so that it cannot approve those of a later push. */
  async "decide-runs"({ app, actor, params }, { runs, decision }) {
    for (const number of String(runs).split(",")) {
      await approveForkRun.forward(app, actor, { ...params, number, decision });
    }
    return undefined;
  },
};

/** As on GitHub, either address of a number leads to what it is. */
function toIssue({ app, repository, header, params }: RepositoryPageContext): Promise<Response> | undefined {
  const issue = lookUpIssue(app.db, repository, Number(params.number));
  return issue?.kind === "issue" ? Promise.resolve(redirect(`${header.path}/issues/${issue.number}`)) : undefined;
}

const TABS: Record<string, (context: RepositoryPageContext) => Promise<VNode | Response>> = {
  "": (context) => patchResponse(context) ?? toIssue(context) ?? renderConversation(context),
  "/files": async (context) => renderFiles(context, await loadPullView(context)),
  "/checks": renderChecks,
  "/commits": async (context) => (
    <PullCommitsPage scene={await loadPullView(context)} {...(await context.call(pulls.listPullCommits))} />
  ),
};

/** A diff is costly to draw, so once its checks have ended it follows only its own discussion and head. */
async function filesTopics(context: RepositoryPageContext): Promise<Topic[]> {
  const { id, number, headSha } = findPull(context.app.db, context.repository, Number(context.params.number));
  const { state } = await context.call(listChecks, { sha: headSha, pull: number });
  return state === "running" || state === "queued" ? repositoryTopics(context) : [`issue:${id}`];
}

export const PULL_PAGES: Page[] = Object.entries(TABS).map(([tab, render]) => {
  const path = `/pull/:number${tab}`;
  const topics = tab === "/files" ? filesTopics : repositoryTopics;
  return repositoryPage({ path, ability: "pull:read", render, topics, forms: FORMS });
});
