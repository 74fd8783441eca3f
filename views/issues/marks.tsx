// The small signs that lists and pages share.

import type { VNode } from "preact";
import type { IssueSummary, LabelSummary, PullSummary } from "../../src/operations/issues/shapes.ts";
import { RING } from "../components/state.tsx";

type Status = "open" | "draft" | "merged" | "closed" | "completed" | "not planned";
type Subject = IssueSummary | PullSummary;

const node = (x: number, y: number): string => `M${x} ${y - 1.5}a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3z`;
const TRUNK = `${node(4, 3.5)}${node(4, 12.5)}M4 5v6`;

const ISSUE_SHAPES: Partial<Record<Status, string>> = {
  open: `${RING}M8 7.5a.5 .5 0 1 0 0 1a.5 .5 0 0 0 0-1z`,
  completed: `${RING}M5.2 8.2l2 2l3.6-4.2`,
  "not planned": `${RING}M3.7 12.3l8.6-8.6`,
};

const PULL_SHAPES: Partial<Record<Status, string>> = {
  open: `${TRUNK}${node(12, 12.5)}M12 11V5.5a2 2 0 0 0-2-2H8.5`,
  draft: `${TRUNK}${node(12, 12.5)}M12 7.5v.1M12 3.5v.1`,
  merged: `${TRUNK}${node(12.5, 9)}M4 5c0 2.5 3 4 7 4`,
  closed: `${TRUNK}${node(12, 12.5)}M12 11V8.5M10.3 2l3.4 3.4M13.7 2l-3.4 3.4`,
};

function statusOf(subject: Subject): Status {
  if ("draft" in subject) {
    if (subject.state === "open") return subject.draft ? "draft" : "open";
    return subject.merged_at ? "merged" : "closed";
  }
  if (subject.state === "open") return "open";
  return subject.state_reason === "not_planned" ? "not planned" : "completed";
}

export function StatusIcon({ of }: { of: Subject }): VNode {
  return <IconOfStatus kind={of.kind} status={statusOf(of)} />;
}

export function IconOfStatus({ kind, status }: { kind: Subject["kind"]; status: Status }): VNode {
  return (
    <svg class="state-icon" data-status={status} viewBox="0 0 16 16" role="img">
      <title>{status}</title>
      <path d={(kind === "pull" ? PULL_SHAPES : ISSUE_SHAPES)[status]} />
    </svg>
  );
}

export function StatusBadge({ of }: { of: Subject }): VNode {
  return (
    <span class="status" data-status={statusOf(of)}>
      <span aria-hidden="true">
        <StatusIcon of={of} />
      </span>
      <span class="word">{statusOf(of)}</span>
    </span>
  );
}

/** The colour is an attribute of a drawing, because the content security policy allows no inline style. */
export function LabelChip({ label }: { label: LabelSummary }): VNode {
  return (
    <span class="label-chip" title={label.description || undefined}>
      <svg viewBox="0 0 2 2" aria-hidden="true">
        <circle cx="1" cy="1" r="1" fill={`#${label.colour}`} />
      </svg>
      {label.name}
    </span>
  );
}
