import type { VNode } from "preact";
import { CoveragePage } from "../../../views/coverage/coverage.tsx";
import { CoverageSettingsPage } from "../../../views/coverage/settings.tsx";
import type { DiffCoverage, SummaryProps } from "../../../views/coverage/summary.tsx";
import { showCoverageBadge, showCoverageTrend } from "../../operations/coverage/history.ts";
import { queryCoveredFiles } from "../../operations/coverage/queries.ts";
import { listFolderCoverage, showCoverage } from "../../operations/coverage/reading.ts";
import { showCoverageSettings, updateCoverageSettings } from "../../operations/coverage/settings.ts";
import { cachedResponse } from "../http/responses.ts";
import type { RepositoryPageContext } from "./context.ts";
import { edits } from "./forms.ts";
import { type Page, page, repositoryPage } from "./page.ts";

export async function loadCoverage(
  { header, call }: RepositoryPageContext,
  subject: { sha: string } | { pull: number },
): Promise<SummaryProps> {
  const query = "pull" in subject ? `pull=${subject.pull}` : `sha=${subject.sha}`;
  return { coverage: await call(showCoverage, subject), address: `${header.path}/coverage?${query}` };
}

/** `sha` is the diff's new side. */
export async function loadDiffCoverage(
  context: RepositoryPageContext,
  sha: string,
  pull?: number,
): Promise<DiffCoverage> {
  const summary = await loadCoverage(context, pull ? { pull } : { sha });
  const hasNone = summary.coverage.sha === sha && !summary.coverage.project;
  return { ...summary, files: hasNone ? undefined : await context.call(queryCoveredFiles, { sha, pull }) };
}

async function renderCoverage({
  app,
  repository,
  header,
  query,
  call,
  forward,
}: RepositoryPageContext): Promise<VNode> {
  const { pull, cursor, path = "" } = query;
  const trend = query.sha || pull ? undefined : await call(showCoverageTrend, { branch: query.branch });
  const subject = { sha: trend ? trend.latest?.sha : query.sha, pull };
  const hasSubject = Boolean(subject.sha || pull);
  const coverage = hasSubject ? await forward(showCoverage, subject) : undefined;
  const folder = hasSubject ? await forward(listFolderCoverage, { ...subject, path, cursor, limit: 100 }) : undefined;
  return (
    <CoveragePage
      header={header}
      coverage={coverage}
      folder={folder}
      path={path}
      trend={trend && { ...trend, serverUrl: app.url, isDefault: trend.branch === repository.defaultBranch }}
    />
  );
}

export const COVERAGE_PAGES: Page[] = [
  repositoryPage({ path: "/coverage", ability: "check:read", render: renderCoverage }),

  repositoryPage({
    path: "/settings/coverage",
    ability: "repository:settings",
    render: async ({ header, call }) => (
      <CoverageSettingsPage header={header} {...(await call(showCoverageSettings))} />
    ),
    forms: { save: edits(updateCoverageSettings, ({ readNow }) => readNow(showCoverageSettings).settings) },
  }),

  page({
    path: "/:owner/:repo/coverage/badge.svg",
    render: async ({ request, query, call }) => cachedResponse(request, await call(showCoverageBadge, query)),
  }),
];
