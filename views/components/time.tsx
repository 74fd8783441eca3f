import type { VNode } from "preact";
import { DAY, duration, HOUR, MINUTE } from "../../src/common/time.ts";
import { markup } from "../template.ts";
import { useViewer } from "../viewer.ts";

const UNITS = [
  { name: "day", length: DAY },
  { name: "hour", length: HOUR },
  { name: "minute", length: MINUTE },
];

function relative(distance: number): string {
  const unit = UNITS.find(({ length }) => Math.abs(distance) >= length);
  if (!unit) return distance > 0 ? "in a moment" : "just now";
  const amount = Math.round(Math.abs(distance) / unit.length);
  const span = `${amount} ${unit.name}${amount === 1 ? "" : "s"}`;
  return distance > 0 ? `in ${span}` : `${span} ago`;
}

/** "5 minutes ago" or "in 2 days", and the date once it is further off than a month or two. */
function whenText(time: string, now: number): string {
  const distance = Date.parse(time) - now;
  return Math.abs(distance) > 60 * DAY ? time.slice(0, 10) : relative(distance);
}

export function When({ time }: { time: string }): VNode {
  return markup`<time datetime="${time}" title="${time}">${whenText(time, useViewer().now)}</time>`;
}

type Timed = { started_at: string | null; finished_at: string | null };

function elapsedText({ started_at, finished_at }: Timed, now: number): string {
  const end = finished_at ? Date.parse(finished_at) : now;
  return started_at ? duration(end - Date.parse(started_at)) : "";
}

export function Elapsed({ of }: { of: Timed }): VNode {
  return <span class="elapsed">{elapsedText(of, useViewer().now)}</span>;
}
