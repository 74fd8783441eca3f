import type { VNode } from "preact";
import { REACTIONS } from "../../src/forge/issues/reactions.ts";
import type { ReactionSummary } from "../../src/operations/issues/shapes.ts";

/** Those to one comment, or for null to the description. */
export function Reactions({ all, to }: { all: ReactionSummary[]; to: number | null }): VNode | null {
  const own = all.filter(({ comment }) => comment === to);
  if (own.length === 0) return null;
  return (
    <div class="actions reactions">
      {[...Map.groupBy(own, ({ content }) => content)].map(([content, given]) => (
        <span key={content} class="badge" title={given.map(({ author }) => author).join(", ")}>
          {REACTIONS[content]} {given.length}
        </span>
      ))}
    </div>
  );
}
