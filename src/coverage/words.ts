// Coverage as the pages, the commands and the check all put it.
import { count, percent, shortSha } from "../common/words.ts";
import type { LineRange, Totals } from "./lines.ts";

export function shareOf({ covered, total }: Totals): number | null {
  return total > 0 ? covered / total : null;
}

/** `10 of 16 lines` */
export function linesCovered({ covered, total }: Totals, noun = "line"): string {
  return `${covered.toLocaleString("en-GB")} of ${count(total, noun)}`;
}

/** `62.5% (10 of 16 lines)` */
export function describeTotals(totals: Totals, noun?: string): string {
  return `${percent(shareOf(totals))} (${linesCovered(totals, noun)})`;
}

/** `up 1.25 points` */
function describeChange(now: Totals, before: Totals): string {
  const points = 100 * ((shareOf(now) ?? 0) - (shareOf(before) ?? 0));
  if (points === 0) return "no change";
  const size = Number(Math.abs(points).toFixed(2));
  if (size === 0) return `${points > 0 ? "up" : "down"} under 0.01 points`;
  return `${points > 0 ? "up" : "down"} ${count(size, "point")}`;
}

/** `6–7`, or `9` */
export function describeRange([first, last]: LineRange): string {
  return first === last ? String(first) : `${first}–${last}`;
}

export const TOO_LARGE = "The change is too large for all of its lines to be counted.";
export const NOT_REPORTED = "No coverage has been reported for this commit.";

export function describePatch(patch: Totals): string {
  return patch.total > 0 ? describeTotals(patch) : "none is measured";
}

type Compared = {
  project: Totals | null;
  base: (Totals & { branch: string; sha: string; exact: boolean }) | null;
  pull: number | null;
};

/** `, up 1.25 points against main`, or nothing if there is nothing to compare with. */
export function comparisonOf({ project, base, pull }: Compared): string {
  if (!project || !base) return "";
  const commit = shortSha(base.sha);
  const earlier = base.exact ? "" : ` as of ${commit}, its latest with a report`;
  return `, ${describeChange(project, base)} ${pull ? `against ${base.branch}${earlier}` : `since ${commit}`}`;
}

export function describeMissing(jobs: string[]): string {
  return `The figures are partial, because ${jobs.join(", ")} ended before it reported.`;
}

type Completeness = { pending: boolean; complete: boolean; missing: string[] };

/** Why the figures are not the whole story, if they are not. */
export function remarksOn({ pending, complete, missing }: Completeness): string[] {
  return [
    ...(pending ? ["A run is still in progress, and may report more."] : []),
    ...(missing.length > 0 ? [describeMissing(missing)] : []),
    ...(complete ? [] : [TOO_LARGE]),
  ];
}
