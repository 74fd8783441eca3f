import type { VNode } from "preact";
import { duration, whenText } from "../../src/common/time.ts";
import { markup } from "../template.ts";
import { useViewer } from "../viewer.ts";

export function When({ time }: { time: string }): VNode {
  return markup`<time datetime="${time}" title="${time}" class="when">${whenText(time, useViewer().now)}</time>`;
}

type Timed = { started_at: string | null; finished_at: string | null };

function elapsedText({ started_at, finished_at }: Timed, now: number): string {
  const end = finished_at ? Date.parse(finished_at) : now;
  return started_at ? duration(end - Date.parse(started_at)) : "";
}

export function Elapsed({ of }: { of: Timed }): VNode {
  const since = of.finished_at ? undefined : of.started_at;
  return (
    <span class="elapsed" data-since={since}>
      {elapsedText(of, useViewer().now)}
    </span>
  );
}
