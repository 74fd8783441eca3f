// What every list of issues and pull requests is made of.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { CheckState } from "../../src/forge/checks.ts";
import type { IssueSummary, PullSummary } from "../../src/operations/issues/shapes.ts";
import { Avatar } from "../components/avatar.tsx";
import { useAddress } from "../components/blocks.tsx";
import { When } from "../components/time.tsx";
import { ChecksMark } from "../repositories/commits.tsx";
import { LabelChip, StatusIcon } from "./marks.tsx";

/** `repository` is given in a list that spans several. */
export type Item = (IssueSummary | PullSummary) & { checks?: CheckState | null; repository?: string };

export function Rows({ items }: { items: Item[] }): VNode {
  return (
    <ol class="card rows">
      {items.map((item) => (
        <Row key={item.url} item={item} />
      ))}
    </ol>
  );
}

function Row({ item }: { item: Item }): VNode {
  const addressWith = useAddress();
  const { repository, milestone } = item;
  const withLabel = (label: string): string => {
    if (!repository) return addressWith({ label, cursor: undefined });
    return `/${repository}/${item.kind}s?${new URLSearchParams({ label })}`;
  };
  return (
    <li>
      <StatusIcon of={item} />
      <div class="grow">
        <div class="actions">
          <a class="title" href={new URL(item.url).pathname}>
            {item.title}
          </a>
          {item.labels.map((label) => (
            <a key={label.id} href={withLabel(label.name)}>
              <LabelChip label={label} />
            </a>
          ))}
        </div>
        <div class="meta">
          <span>
            {repository}#{item.number} by <Avatar name={item.author} size={16} />
            {item.author}, <When time={item.created_at} />
          </span>
          {"head" in item && <code class="ref">{item.head}</code>}
          {item.assignees.length > 0 && <span>assigned to {item.assignees.join(", ")}</span>}
          {milestone && (
            <a class="muted" href={new URL(milestone.url).pathname}>
              in {milestone.title}
            </a>
          )}
        </div>
      </div>
      {item.comments > 0 && <span class="meta wide-only">{count(item.comments, "comment")}</span>}
      {item.checks !== undefined && <ChecksMark state={item.checks} />}
    </li>
  );
}

/** `q` replaces the address's search, where that names a state and would overrule the switch. */
export function StateSwitch({ current, q }: { current?: string; q?: string }): VNode {
  const addressWith = useAddress();
  const reset = { cursor: undefined, ...(q === undefined ? {} : { q: q || undefined }) };
  return (
    <nav class="segments" aria-label="State">
      {Object.entries({ open: "Open", closed: "Closed", all: "All" }).map(([state, label]) => (
        <a key={state} href={addressWith({ state, ...reset })} aria-current={state === current || undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function SearchProblem({ problem }: { problem: string }): VNode {
  return (
    <p class="notice danger" role="alert">
      {problem}
    </p>
  );
}
