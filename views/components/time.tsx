import type { VNode } from "preact";
import { DAY, HOUR, MINUTE } from "../../src/common/time.ts";
import { duration } from "../../src/common/words.ts";
import { useViewer } from "../viewer.ts";

const UNITS = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
] as const;

// Made on first use, which takes milliseconds that `reviewos exec` has no reason to spend.
let relative: Intl.RelativeTimeFormat | undefined;

/** "5 minutes ago" or "in 2 days", and the date once it is further off than a month or two. */
export function When({ time }: { time: string }): VNode {
  const distance = Date.parse(time) - useViewer().now;
  const [unit, length] = UNITS.find(([, size]) => Math.abs(distance) >= size) ?? [];
  relative ??= new Intl.RelativeTimeFormat("en");
  const near = unit && length ? relative.format(Math.round(distance / length), unit) : "just now";
  return (
    <time dateTime={time} title={time}>
      {Math.abs(distance) > 60 * DAY ? time.slice(0, 10) : near}
    </time>
  );
}

export function Elapsed({ of }: { of: { started_at: string | null; finished_at: string | null } }): VNode {
  const { now } = useViewer();
  const end = of.finished_at ? Date.parse(of.finished_at) : now;
  return <span class="elapsed">{of.started_at && duration(end - Date.parse(of.started_at))}</span>;
}
