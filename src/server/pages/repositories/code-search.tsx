// Blame, the file finder and code search, at GitHub's addresses.

import type { VNode } from "preact";
import { BlamePage } from "../../../../views/repositories/blame.tsx";
import { FinderPage } from "../../../../views/repositories/finder.tsx";
import { CodeSearchPage } from "../../../../views/repositories/search.tsx";
import { REFUSAL_STATUS, Refusal } from "../../../common/refusal.ts";
import { showBlame } from "../../../operations/repositories/authorship.ts";
import { findFiles, searchCode } from "../../../operations/repositories/code-search.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type Page, repositoryPage } from "../page.ts";
import { respond } from "../respond.tsx";
import { refAndPathOf } from "./browse.tsx";

const FILES_SHOWN = 50;

async function renderBlame(context: RepositoryPageContext): Promise<VNode> {
  const showsIgnored = context.query.ignore_revs === "false";
  const blame = await context.call(showBlame, { ...(await refAndPathOf(context)), ignore_revs: !showsIgnored });
  return <BlamePage header={context.header} blame={blame} showsIgnored={showsIgnored} />;
}

async function renderFinder({ header, rest, query: { q = "" }, call }: RepositoryPageContext): Promise<VNode> {
  const found = await call(findFiles, { ref: rest.replace(/\/$/, ""), q, limit: FILES_SHOWN });
  return <FinderPage header={header} q={q} found={found} />;
}

async function renderSearch(context: RepositoryPageContext): Promise<VNode | Response> {
  const { header, repository, call } = context;
  const { q = "", ref, cursor } = context.query;
  const form = { header, q, at: ref || repository.defaultBranch };
  if (q === "") return <CodeSearchPage {...form} />;
  try {
    return <CodeSearchPage {...form} found={await call(searchCode, { q, ref, cursor })} />;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The search stays on the page, to be corrected or sent again.
    const page = <CodeSearchPage {...form} found={{ problem: error.message }} />;
    return respond(context, page, REFUSAL_STATUS[error.code]);
  }
}

export const CODE_SEARCH_PAGES: Page[] = [
  repositoryPage({ path: "/blame/*", ability: "repository:read", render: renderBlame }),
  ...["/find", "/find/*"].map((path) => repositoryPage({ path, ability: "repository:read", render: renderFinder })),
  repositoryPage({ path: "/search", ability: "repository:read", render: renderSearch }),
];
