import type { VNode } from "preact";

/** The wider values that a setting takes the place of, widest last. */
export function Overrides({ overrides }: { overrides: { level: string; value: string }[] }): VNode {
  return (
    <>
      {overrides.map(({ level, value }) => (
        <div key={level} class="meta clip">
          <span>
            overrides the {level}'s <s>{value}</s>
          </span>
        </div>
      ))}
    </>
  );
}
