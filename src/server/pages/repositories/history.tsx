// A repository's commits, branches and tags, at GitHub's addresses.

import type { VNode } from "preact";
import { CommitPage } from "../../../../views/repositories/commit.tsx";
import { HistoryPage } from "../../../../views/repositories/commits.tsx";
import { RefsPage } from "../../../../views/repositories/refs.tsx";
import { listAnnotations, listChecks } from "../../../operations/pulls/checks.ts";
import { listCommits, listRefs, showCommit } from "../../../operations/repositories/history.ts";
import type { RepositoryPageContext } from "../context.ts";
import { loadDiffCoverage } from "../coverage.tsx";
import { type Page, repositoryPage } from "../page.ts";
import { refAndPathOf } from "./browse.tsx";
import { diffBetween } from "./diff.ts";
import { asPatch } from "./patch.ts";

async function renderHistory(context: RepositoryPageContext): Promise<VNode> {
  const place = await refAndPathOf(context);
  const history = await context.call(listCommits, { ...place, follow: true, cursor: context.query.cursor });
  return <HistoryPage header={context.header} place={place} {...history} />;
}

function refsPage(path: string, kind: "branch" | "tag"): Page {
  return repositoryPage({
    path,
    ability: "repository:read",
    render: async ({ header, repository, query, call }) => {
      const listing = await call(listRefs, { kind, cursor: query.cursor });
      return <RefsPage header={header} kind={kind} defaultBranch={repository.defaultBranch} {...listing} />;
    },
  });
}

export const HISTORY_PAGES: Page[] = [
  ...["/commits", "/commits/*"].map((path) => {
    return repositoryPage({ path, ability: "repository:read", render: renderHistory });
  }),

  repositoryPage({
    path: "/commit/:ref",
    ability: "repository:read",
    render: async (context) => {
      const { header, call } = context;
      const patch = asPatch(context, context.params.ref ?? "");
      if (patch) return patch;
      const { commit } = await call(showCommit);
      const diff = await diffBetween(context, commit.parents[0], commit.sha);
      const { checks } = await call(listChecks, { sha: commit.sha });
      const { annotations } = await call(listAnnotations, { sha: commit.sha });
      const coverage = await loadDiffCoverage(context, commit.sha);
      return (
        <CommitPage
          coverage={coverage}
          header={header}
          commit={commit}
          checks={checks}
          annotations={annotations}
          diff={diff}
        />
      );
    },
  }),

  refsPage("/branches", "branch"),
  refsPage("/tags", "tag"),
];
