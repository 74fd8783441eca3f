// The lists of issues and of pull requests, in a repository and across all of them.
import type { VNode } from "preact";
import { ListPage } from "../../../../views/issues/list.tsx";
import { SearchPage } from "../../../../views/issues/search.tsx";
import { Refusal, refuse } from "../../../common/refusal.ts";
import { isAboutState } from "../../../forge/issues/search/plan.ts";
import { parseQuery, type Qualifier, withoutQualifiers } from "../../../forge/issues/search/query.ts";
import { listIssues, listLabels } from "../../../operations/issues/issues.ts";
import { searchIssues } from "../../../operations/issues/search.ts";
import type { IssueSummary } from "../../../operations/issues/shapes.ts";
import { listPulls } from "../../../operations/pulls/pulls.ts";
import { redirect } from "../../http/responses.ts";
import type { PageContext, RepositoryPageContext } from "../context.ts";
import { type Page, page } from "../page.ts";
import { mayOpen } from "./discussion.ts";

type Kind = IssueSummary["kind"];

const PATHS = { issue: "/issues", pull: "/pulls" };
const ASKS_FOR = { issue: /^(is|type):issue$/i, pull: /^(is|type):(pr|pull-request)$/i };

/** A search that cannot be read is shown in its box, with the reason. */
function problemOf(error: unknown): { problem: string } {
  if (error instanceof Refusal && error.code === "invalid" && !error.faults) return { problem: error.message };
  throw error;
}

export async function renderList(context: RepositoryPageContext, kind: Kind): Promise<VNode | Response> {
  const { header, query, url, call } = context;
  const { q = "" } = query;
  const read = async (): Promise<Pick<Parameters<typeof ListPage>[0], "items" | "next">> => {
    const found = kind === "issue" ? await call(listIssues, query) : await call(listPulls, query);
    return { items: "pulls" in found ? found.pulls : found.issues, next: found.next };
  };
  const found = await read().catch(problemOf);
  const qualifiers = "problem" in found ? [] : parseQuery(q).qualifiers;

  // GitHub's links ask either list for either kind.
  const asksFor = (wanted: Kind): boolean => qualifiers.some(({ text }) => ASKS_FOR[wanted].test(text));
  const other = kind === "issue" ? "pull" : "issue";
  if (asksFor(other) && !asksFor(kind)) return redirect(header.path + PATHS[other] + url.search);

  const states = qualifiers.filter(isAboutState);
  return (
    <ListPage
      header={header}
      kind={kind}
      items={[]}
      next={null}
      {...found}
      filter={query}
      searchedState={
        states.length > 0 ? { state: stateNamedBy(states), rest: withoutQualifiers(q, states) } : undefined
      }
      labels={(await call(listLabels)).labels}
      canOpen={mayOpen(context, kind)}
    />
  );
}

function stateNamedBy(states: Qualifier[]): string | undefined {
  return /^(?:is|state):(open|closed)$/.exec(states.map(({ text }) => text).join(" "))?.[1];
}

async function renderSearch({ query, call }: PageContext, q: string, kind?: Kind): Promise<VNode> {
  const found = q.trim() ? await call(searchIssues, { ...query, q }).catch(problemOf) : undefined;
  return <SearchPage kind={kind} q={q} found={found} />;
}

function ownList(kind: Kind, usual: string): Page {
  return page({
    path: PATHS[kind],
    render: (context) => {
      const { actor, query } = context;
      if (actor.kind !== "user" && !query.q) refuse("unauthenticated", "Sign in.");
      return renderSearch(context, query.q || usual, kind);
    },
  });
}

export const SEARCH_PAGES: Page[] = [
  ownList("issue", "is:issue is:open author:@me"),
  ownList("pull", "is:pr is:open author:@me"),
  page({ path: "/search", render: (context) => renderSearch(context, context.query.q ?? "") }),
];
