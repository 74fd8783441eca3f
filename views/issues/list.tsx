// The list of issues, and that of pull requests.
import type { VNode } from "preact";
import type { IssueSummary, LabelSummary } from "../../src/operations/issues/shapes.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { choicesOf, Field, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { Picker } from "../components/picker.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { type Item, Rows, SearchProblem, StateSwitch } from "./rows.tsx";

type ListProps = {
  header: RepositoryHeader;
  kind: IssueSummary["kind"];
  items: Item[];
  next: string | null;
  filter: Record<string, string>;
  /** Why the search cannot be read. */
  problem?: string;
  /** Where the search itself names a state: which, if the switch has it, and the search without it. */
  searchedState?: { state?: string; rest: string };
  labels: LabelSummary[];
  canOpen: boolean;
};

const KINDS = {
  issue: { title: "Issues", path: "/issues", noun: "issue", advice: "Open one to track a bug or a task." },
  pull: {
    title: "Pull requests",
    path: "/pulls",
    noun: "pull request",
    advice: "Push a branch, here or to a fork, and propose it.",
  },
};

const SORTS = choicesOf({ "": "creation", updated: "last update", comments: "comments", reactions: "reactions" });

export function ListPage(props: ListProps): VNode {
  const { header, kind, items, next, filter, problem, searchedState, labels, canOpen } = props;
  const { title, path, noun, advice } = KINDS[kind];
  const { state = "open", ...narrowing } = filter;
  const isNarrowed = Object.values(narrowing).some(Boolean);
  return (
    <RepositoryLayout header={header} tab={title} title={title}>
      <div class="heading">
        <div class="actions">
          <h1>{title}</h1>
          <StateSwitch current={searchedState ? searchedState.state : state} q={searchedState?.rest} />
        </div>
        <div class="actions">
          <a class="button" href={`${header.path}/labels`}>
            Labels
          </a>
          <a class="button" href={`${header.path}/milestones`}>
            Milestones
          </a>
          {kind === "pull" && (
            <a class="button" href={`${header.path}/queue`}>
              Merge queue
            </a>
          )}
          {canOpen && (
            <a class="button primary" href={`${header.path}${path}/new${kind === "issue" ? "/choose" : ""}`}>
              New {noun}
            </a>
          )}
        </div>
      </div>
      {(items.length > 0 || isNarrowed) && <Filters filter={{ ...filter, state }} labels={labels} />}
      {problem && <SearchProblem problem={problem} />}
      {items.length > 0 && <Rows items={items} />}
      {items.length === 0 && !problem && (
        <Empty title={isNarrowed ? `No ${noun} matches` : `No ${state === "all" ? "" : state} ${noun}s`}>
          {isNarrowed ? <a href={header.path + path}>Clear the filters</a> : <p>{advice}</p>}
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function Filters({ filter, labels }: Pick<ListProps, "filter" | "labels">): VNode {
  // What has no control here, such as the direction, stays as the address has it. Only the page starts again.
  const kept = Object.entries(filter).filter(
    ([name]) => !["q", "label", "author", "assignee", "milestone", "sort", "cursor", "page"].includes(name),
  );
  return (
    <form class="filters issue-filters" method="get" aria-label="Filter the list">
      {kept.map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Field
        label="Search"
        name="q"
        value={filter.q}
        placeholder="Words, and qualifiers such as author:@me or no:label"
      />
      <Picker
        label="Label"
        name="label"
        value={filter.label}
        blank="any"
        names={labels.map(({ name }) => name)}
        suggests="labels"
      />
      <Field label="Author" name="author" value={filter.author} suggests="people" />
      <Field label="Assignee" name="assignee" value={filter.assignee} suggests="people" />
      <Field label="Milestone" name="milestone" value={filter.milestone} suggests="milestones" />
      <Select label="Order by" name="sort" value={filter.sort} options={SORTS} />
      <button type="submit">Filter</button>
    </form>
  );
}
