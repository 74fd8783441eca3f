// A pull request's diff, as its address asks for it.

import type { VNode } from "preact";
import { readDiffChoices } from "../../../../views/diff/choices.ts";
import type { PullView, ReviewView } from "../../../../views/issues/discussion.ts";
import { FilesPage } from "../../../../views/pulls/files.tsx";
import type { ChosenLines } from "../../../../views/pulls/new-thread.tsx";
import { shownRemarks } from "../../../../views/pulls/shown-remarks.ts";
import { openSuggestions } from "../../../../views/pulls/suggested-change.tsx";
import { linesOfToolRemarks } from "../../../../views/pulls/tool-remarks.tsx";
import { LONGEST_RANGE } from "../../../forge/pulls/anchors.ts";
import { findPull } from "../../../forge/pulls/pulls.ts";
import { mayPushToHead } from "../../../forge/pulls/suggested-changes.ts";
import { listPullFixes } from "../../../operations/findings/pulls.ts";
import { showPullDiff } from "../../../operations/pulls/diff.ts";
import { listPullCommits } from "../../../operations/pulls/pulls.ts";
import { listReviews } from "../../../operations/pulls/reviews.ts";
import { listPullVersions } from "../../../operations/pulls/versions.ts";
import { RECORD } from "../../../operations/records.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { loadDiffCoverage } from "../coverage.tsx";
import { type Page, repositoryPage } from "../page.ts";
import { withRevealedLines } from "../repositories/diff.ts";

export async function loadReviewView(context: RepositoryPageContext, scene: PullView): Promise<ReviewView> {
  const { app, actor, repository, call } = context;
  const [reviews, fixes] = await Promise.all([call(listReviews), call(listPullFixes)]);
  const hasAny = scene.canTakePart && openSuggestions(reviews.threads).length + fixes.fixes.length > 0;
  const canApplySuggestions = hasAny && mayPushToHead(app.db, actor, findPull(app.db, repository, scene.pull.number));
  return { ...scene, ...reviews, fixes, canApplySuggestions };
}

export async function renderFiles(context: RepositoryPageContext, pullView: PullView): Promise<VNode> {
  const { call, query, url } = context;
  const { path, from, to, commit } = query;
  const { ignoresSpace } = readDiffChoices(url.search);
  const [scene, { [RECORD]: diff, ...shown }, versions, { commits }] = await Promise.all([
    loadReviewView(context, pullView),
    call(showPullDiff, {
      from,
      to,
      commit,
      path,
      page: Number(query.page) || undefined,
      ignore_whitespace: ignoresSpace,
    }),
    call(listPullVersions),
    pullView.pull.commits > 1 || commit ? call(listPullCommits) : { commits: [] },
  ]);
  const asked = { from: Number(from) || undefined, to: Number(to) || undefined, commit };
  const compared = { ...shown, ...versions, ...asked, commits };
  const remarks = shownRemarks(scene, compared);
  const chosen = chosenLines(query);
  const discussed = [...remarks, ...(chosen ? [chosen] : [])].flatMap(({ path, side, line, lines }) => {
    return line && side === "RIGHT" ? { path, first: line - lines + 1, last: line } : [];
  });
  const revealed = await withRevealedLines(context, diff, [...discussed, ...linesOfToolRemarks(scene, compared)]);
  const coverage = await loadDiffCoverage(context, compared.head_sha, scene.pull.number);
  return (
    <FilesPage
      coverage={coverage}
      scene={scene}
      diff={revealed}
      compared={compared}
      remarks={remarks}
      chosen={chosen}
    />
  );
}

function chosenLines({ path, side, ...query }: RepositoryPageContext["query"]): ChosenLines | undefined {
  if (!path || (side !== "LEFT" && side !== "RIGHT")) return undefined;
  const [line, start] = [query.line, query.start].map((text) =>
    /^[1-9]\d{0,8}$/.test(text ?? "") ? Number(text) : null,
  );
  const lines = line && start && start < line ? Math.min(line - start + 1, LONGEST_RANGE) : 1;
  return { path, side, line: line ?? null, lines };
}

/** GitHub's address for one commit of a pull request. */
export const PULL_COMMIT_PAGE: Page = repositoryPage({
  path: "/pull/:number/commits/:commit",
  ability: "pull:read",
  render: ({ header, params: { number = "", commit = "" } }) => {
    return redirect(`${header.path}/pull/${encodeURIComponent(number)}/files?${new URLSearchParams({ commit })}`);
  },
});
