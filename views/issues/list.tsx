// The list of issues, and that of pull requests.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { CheckState } from "../../src/forge/checks.ts";
import type { IssueSummary, LabelSummary, PullSummary } from "../../src/operations/issues/shapes.ts";
import { Empty, NextPage, useAddress } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { Picker } from "../components/picker.tsx";
import { When } from "../components/time.tsx";
import { ChecksMark } from "../repositories/commits.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { LabelChip, StatusIcon } from "./marks.tsx";

type Item = IssueSummary | (PullSummary & { checks: CheckState | null });

type ListProps = {
  header: RepositoryHeader;
  kind: IssueSummary["kind"];
  items: Item[];
  next: string | null;
  filter: Record<string, string>;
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

export function ListPage({ header, kind, items, next, filter, labels, canOpen }: ListProps): VNode {
  const { title, path, noun, advice } = KINDS[kind];
  const { state = "open", ...narrowing } = filter;
  const isNarrowed = Object.values(narrowing).some(Boolean);
  return (
    <RepositoryLayout header={header} tab={title} title={title}>
      <div class="heading">
        <div class="actions">
          <h1>{title}</h1>
          <StateSwitch current={state} />
        </div>
        <div class="actions">
          <a class="button" href={`${header.path}/labels`}>
            Labels
          </a>
          {kind === "pull" && (
            <a class="button" href={`${header.path}/queue`}>
              Merge queue
            </a>
          )}
          {canOpen && (
            <a class="button primary" href={`${header.path}${path}/new`}>
              New {noun}
            </a>
          )}
        </div>
      </div>
      {(items.length > 0 || isNarrowed) && <Filters filter={{ ...filter, state }} labels={labels} />}
      {items.length > 0 ? (
        <ol class="card rows">
          {items.map((item) => (
            <Row key={item.number} item={item} />
          ))}
        </ol>
      ) : (
        <Empty title={isNarrowed ? `No ${noun} matches` : `No ${state === "all" ? "" : state} ${noun}s`}>
          {isNarrowed ? <a href={header.path + path}>Clear the filters</a> : <p>{advice}</p>}
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function StateSwitch({ current }: { current: string }): VNode {
  const addressWith = useAddress();
  return (
    <nav class="segments" aria-label="State">
      {Object.entries({ open: "Open", closed: "Closed", all: "All" }).map(([state, label]) => (
        <a key={state} href={addressWith({ state, cursor: undefined })} aria-current={state === current || undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

function Filters({ filter, labels }: Pick<ListProps, "filter" | "labels">): VNode {
  // What has no control here, such as the order, stays as the address has it. Only the page starts again.
  const kept = Object.entries(filter).filter(
    ([name]) => !["q", "label", "author", "assignee", "cursor", "page"].includes(name),
  );
  return (
    <form class="filters" method="get" aria-label="Filter the list">
      {kept.map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Field label="Text" name="q" value={filter.q} />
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
      <button type="submit">Filter</button>
    </form>
  );
}

function Row({ item }: { item: Item }): VNode {
  const addressWith = useAddress();
  return (
    <li>
      <StatusIcon of={item} />
      <div class="grow">
        <div class="actions">
          <a class="title" href={new URL(item.url).pathname}>
            {item.title}
          </a>
          {item.labels.map((label) => (
            <a key={label.id} href={addressWith({ label: label.name, cursor: undefined })}>
              <LabelChip label={label} />
            </a>
          ))}
        </div>
        <div class="meta">
          <span>
            #{item.number} by {item.author}, <When time={item.created_at} />
          </span>
          {"head" in item && <code class="ref">{item.head}</code>}
          {item.assignees.length > 0 && <span>assigned to {item.assignees.join(", ")}</span>}
        </div>
      </div>
      {item.comments > 0 && <span class="meta wide-only">{count(item.comments, "comment")}</span>}
      {"checks" in item && <ChecksMark state={item.checks} />}
    </li>
  );
}
