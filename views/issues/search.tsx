// Searching across repositories, which is also how a person's own issues and pull requests are listed.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { searchIssues } from "../../src/operations/issues/search.ts";
import type { IssueSummary } from "../../src/operations/issues/shapes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { Layout, type Link, Tabs } from "../components/layout.tsx";
import { useViewer } from "../viewer.ts";
import { Rows, SearchProblem } from "./rows.tsx";

type Found = OutputOf<typeof searchIssues>;

type SearchProps = { kind?: IssueSummary["kind"]; q: string; found?: Found | { problem: string } };

const SECTIONS = {
  all: { label: "Search", path: "/search" },
  issue: { label: "Your issues", path: "/issues" },
  pull: { label: "Your pull requests", path: "/pulls" },
} satisfies Record<string, Link>;

const OWN = { Created: "author:@me", Assigned: "assignee:@me", Mentioned: "mentions:@me" };

const SHORTCUTS = {
  issue: { start: "is:issue is:open", ends: OWN },
  pull: { start: "is:pr is:open", ends: { ...OWN, "Review requests": "review-requested:@me" } },
};

const EXAMPLES = {
  'cart "is empty" -coupon': "Words in any order, a phrase, and a word to leave out",
  "is:pr is:merged base:main": "Kind, state and branch",
  "label:bug,crash no:assignee": "Either label, and nobody assigned",
  "involves:@me updated:>=2030-01-31": "People and dates",
  "org:acme timeout in:title sort:updated": "Where to look, and in what order",
};

export function SearchPage({ kind, q, found }: SearchProps): VNode {
  const { user } = useViewer();
  const { label, path } = SECTIONS[kind ?? "all"];
  const tabs = user && <Tabs label="Issues and pull requests" links={Object.values(SECTIONS)} current={label} />;
  return (
    <Layout title={label} navigation={tabs}>
      <div class="heading">
        <h1>{kind && user ? label : "Search issues and pull requests"}</h1>
        {kind && user && <Shortcuts kind={kind} q={q} />}
      </div>
      <form class="filters" method="get" action={path} aria-label="Search">
        <Field label="Words and qualifiers" name="q" value={q} placeholder="cart empty is:open label:bug" />
        <button type="submit">Search</button>
      </form>
      {found && ("problem" in found ? <SearchProblem {...found} /> : <Results {...found} />)}
      {(!found || "problem" in found) && <SearchExamples examples={EXAMPLES} />}
    </Layout>
  );
}

function Shortcuts({ kind, q }: { kind: IssueSummary["kind"]; q: string }): VNode {
  const { start, ends } = SHORTCUTS[kind];
  return (
    <nav class="segments" aria-label="Whose">
      {Object.entries(ends).map(([label, end]) => {
        const wanted = `${start} ${end}`;
        return (
          <a key={label} href={`?${new URLSearchParams({ q: wanted })}`} aria-current={wanted === q || undefined}>
            {label}
          </a>
        );
      })}
    </nav>
  );
}

function Results({ issues, next, total, total_is_exact, incomplete }: Found): VNode {
  return (
    <>
      {incomplete && <p class="notice">The index is catching up, so a search by words may miss something for now.</p>}
      {issues.length > 0 ? (
        <>
          <p class="muted">
            {total_is_exact || "Over "}
            {count(total, "result")}
          </p>
          <Rows items={issues} />
        </>
      ) : (
        <Empty title="Nothing matches" guide="search">
          <p>Try fewer words, or take a qualifier away. Only whole words are found.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </>
  );
}

export function SearchExamples({ examples }: { examples: Record<string, string> }): VNode {
  return (
    <ul class="card rows search-examples" aria-label="Examples">
      {Object.entries(examples).map(([example, meaning]) => (
        <li key={example}>
          <code>{example}</code>
          <span class="muted">{meaning}</span>
        </li>
      ))}
    </ul>
  );
}
