// A repository's commits, branches and tags, at GitHub's addresses.

import type { VNode } from "preact";
import { CommitPage } from "../../../../views/repositories/commit.tsx";
import { HistoryPage } from "../../../../views/repositories/commits.tsx";
import { ComparePage } from "../../../../views/repositories/compare.tsx";
import { RefsPage } from "../../../../views/repositories/refs.tsx";
import { encodePath } from "../../../common/links.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { type DiffPage, listChanges, loadDiffPage } from "../../../git/diff.ts";
import { listAnnotations, listChecks } from "../../../operations/pulls/checks.ts";
import { compareCommits, listCommits, listRefs, showCommit } from "../../../operations/repositories/history.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type Page, repositoryPage } from "../page.ts";
import { hasBranch, refAndPathOf } from "./browse.tsx";

export async function diffBetween(
  context: RepositoryPageContext,
  base: string | undefined,
  head: string,
): Promise<DiffPage> {
  const { app, repository, query } = context;
  const directory = gitDirectory(app, repository);
  const changes = await listChanges(directory, base, head);
  return loadDiffPage(directory, changes, { page: Number(query.page), path: query.path });
}

async function renderHistory(context: RepositoryPageContext): Promise<VNode> {
  const place = await refAndPathOf(context);
  const history = await context.call(listCommits, { ...place, cursor: context.query.cursor });
  return <HistoryPage header={context.header} place={place} {...history} />;
}

/** `base...head` shows what `head` has done since the two parted, and `base..head` every difference between them. */
async function renderComparison(context: RepositoryPageContext): Promise<VNode | Response> {
  const { repository, header, query, rest, call, can } = context;
  const [, written, dots, head = rest] = /^(.*?)(\.\.\.?)(.*)$/s.exec(rest) ?? [];
  const base = written || repository.defaultBranch;
  if (query.head) return redirect(`${header.path}/compare/${encodePath(`${query.base ?? base}...${query.head}`)}`);
  if (!head) return <ComparePage header={header} base={base} head="" />;

  const comparison = await call(compareCommits, { base, head });
  const from = dots === ".." ? comparison.base : (comparison.merge_base ?? comparison.base);
  const areBranches = (await hasBranch(context, base)) && (await hasBranch(context, head));
  const canPropose = areBranches && comparison.ahead > 0 && can("pull:take-part");
  const result = { ...comparison, canPropose, diff: await diffBetween(context, from, comparison.head) };
  return <ComparePage header={header} base={base} head={head} result={result} />;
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
      const { commit } = await call(showCommit);
      const diff = await diffBetween(context, commit.parents[0], commit.sha);
      const { checks } = await call(listChecks, { sha: commit.sha });
      const { annotations } = await call(listAnnotations, { sha: commit.sha });
      return <CommitPage header={header} commit={commit} checks={checks} findings={annotations} diff={diff} />;
    },
  }),

  ...["/compare", "/compare/*"].map((path) => {
    return repositoryPage({ path, ability: "repository:read", render: renderComparison });
  }),

  refsPage("/branches", "branch"),
  refsPage("/tags", "tag"),
];
