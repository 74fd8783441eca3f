import type { VNode } from "preact";
import { DAY, HOUR, MINUTE } from "../../src/common/time.ts";
import { duration } from "../../src/common/words.ts";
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
export function When({ time }: { time: string }): VNode {
  const distance = Date.parse(time) - useViewer().now;
  return (
    <time dateTime={time} title={time}>
      {Math.abs(distance) > 60 * DAY ? time.slice(0, 10) : relative(distance)}
    </time>
  );
}

export function Elapsed({ of }: { of: { started_at: string | null; finished_at: string | null } }): VNode {
  const { now } = useViewer();
  const end = of.finished_at ? Date.parse(of.finished_at) : now;
  return <span class="elapsed">{of.started_at && duration(end - Date.parse(of.started_at))}</span>;
}
