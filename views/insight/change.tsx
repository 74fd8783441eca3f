import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";

/** `better` is the good direction, if there is one. A rate moves by points, and anything else by a share of itself. */
type ChangeProps = { now: number; before: number; better?: "up" | "down"; isRate?: boolean };

export function Change({ now, before, better, isRate }: ChangeProps): VNode {
  const size = Math.round((Math.abs(now - before) / (isRate ? 1 : before)) * 100);
  if (now === before || size === 0) return <small class="change">no change</small>;

  const direction = now > before ? "up" : "down";
  const share = before === 0 ? "from none" : `${size.toLocaleString("en-GB")}%`;
  return (
    <small class="change" data-verdict={better && (direction === better ? "better" : "worse")}>
      <span aria-hidden="true">{direction === "up" ? "▲" : "▼"}</span> {direction}{" "}
      {isRate ? count(size, "point") : share}
    </small>
  );
}
