import type { VNode } from "preact";
import type { PullView } from "../issues/discussion.ts";

/** The pull requests that this one builds on and those that build on it, in the order in which they land. */
export function Stack({ scene: { header, pull } }: { scene: PullView }): VNode {
  const place = pull.stack.findIndex(({ number }) => number === pull.number);
  const parent = pull.stack[place - 1];
  return (
    <nav class="pull-stack" aria-label="Stack">
      <p>
        <strong>Stacked</strong> on <code class="ref">{pull.stack[0]?.base}</code>{" "}
        <span class="muted">
          {parent
            ? `Merging now adds this to #${parent.number}. Once that is merged, this takes its base.`
            : "Once this is merged, those on top of it take its base."}
        </span>
      </p>
      <ol>
        {pull.stack.map(({ number, title, head, draft, depth }) => (
          <li key={number} aria-current={number === pull.number || undefined}>
            <span class="queue-position">{depth + 1}</span>
            <a class="grow" href={`${header.path}/pull/${number}`}>
              {title} <span class="muted">#{number}</span>
            </a>
            {draft && <span class="badge">draft</span>}
            <code class="ref wide-only">{head}</code>
          </li>
        ))}
      </ol>
    </nav>
  );
}
