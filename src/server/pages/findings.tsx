import type { VNode } from "preact";
import { type Excerpt, FindingPage } from "../../../views/findings/finding.tsx";
import { FindingsPage, RunFindings } from "../../../views/findings/list.tsx";
import { Refusal } from "../../common/refusal.ts";
import { knownSha } from "../../forge/refs.ts";
import { linesOf } from "../../forge/revisions.ts";
import { deleteAnalysis, listAnalyses } from "../../operations/findings/analyses.ts";
import * as findings from "../../operations/findings/findings.ts";
import { changeFindingSettings, showFindingSettings } from "../../operations/findings/settings.ts";
import type { FindingSummary } from "../../operations/findings/shapes.ts";
import { showContents } from "../../operations/repositories/contents.ts";
import { fullRef, hasAnalyses } from "../../results/findings/analyses.ts";
import type { RepositoryPageContext } from "./context.ts";
import { edits, submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

const LINES_AROUND = 3;
const MOST_LINES = 20;
const LONGEST_LINE = 500;

/** For a workflow run's page. Nothing, if none of its jobs reported findings. */
export async function runFindings(context: RepositoryPageContext, run: number): Promise<VNode | undefined> {
  const { app, repository, header, call } = context;
  if (!header.seesFindings || !hasAnalyses(app.db, repository.id)) return undefined;
  const { analyses } = await call(listAnalyses, { run, limit: 100 });
  return analyses.length > 0 ? <RunFindings header={header} run={run} analyses={analyses} /> : undefined;
}

async function renderList(context: RepositoryPageContext): Promise<VNode> {
  const { app, repository, header, query, call, forward, can } = context;
  const listed = await forward(findings.listFindings, { ...query, state: query.state || undefined, limit: 50 });
  const { fail_on: failOn } = await call(showFindingSettings);
  const ref = query.ref || repository.defaultBranch;
  const other = (query.pull && `pull request #${query.pull}`) || (query.run && `run ${query.run}`);
  const where = other ? { subject: other } : { subject: ref, tip: knownSha(app.db, repository, fullRef(ref)) };
  return (
    <FindingsPage
      header={header}
      filter={query}
      failOn={failOn}
      canDecide={can("finding:write")}
      {...where}
      {...listed}
    />
  );
}

async function excerptOf({ call }: RepositoryPageContext, finding: FindingSummary): Promise<Excerpt | undefined> {
  const { sha: ref, path, line, end_line, in_repository } = finding;
  if (!line || !in_repository) return undefined;
  // The commit may have been forced off its branch, and dropped.
  const file = await call(showContents, { ref, path }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const first = Math.max(line - LINES_AROUND, 1);
  const last = Math.min((end_line ?? line) + LINES_AROUND, first + MOST_LINES);
  const lines = linesOf(file?.text ?? "").slice(first - 1, last);
  return lines.length > 0 ? { first, lines: lines.map((text) => text.slice(0, LONGEST_LINE)) } : undefined;
}

export const FINDING_PAGES: Page[] = [
  repositoryPage({
    path: "/findings",
    ability: "finding:read",
    render: renderList,
    forms: {
      forget: submits(deleteAnalysis),
      threshold: edits(changeFindingSettings, ({ readNow }) => readNow(showFindingSettings)),
    },
  }),

  repositoryPage({
    path: "/findings/:finding",
    ability: "finding:read",
    render: async (context) => {
      const shown = await context.call(findings.showFinding);
      const excerpt = await excerptOf(context, shown.finding);
      return (
        <FindingPage header={context.header} excerpt={excerpt} canDecide={context.can("finding:write")} {...shown} />
      );
    },
    forms: { dismiss: submits(findings.dismissFinding), reopen: submits(findings.reopenFinding) },
  }),
];
