// Coverage as the pages, the commands and the check all put it.
import { count, percent } from "../common/words.ts";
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
export function describeChange(now: Totals, before: Totals): string {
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

/** `up 1.25 points against main` */
export function describeBase(project: Totals, base: Totals & { branch: string; sha: string; exact: boolean }): string {
  const earlier = base.exact ? "" : ` as of ${base.sha.slice(0, 7)}, its latest with a report`;
  return `${describeChange(project, base)} against ${base.branch}${earlier}`;
}

/** Why the figures are not the whole story, if they are not. */
export function remarksOn({ pending, complete }: { pending: boolean; complete: boolean }): string[] {
  return [...(pending ? ["A run is still in progress, and may report more."] : []), ...(complete ? [] : [TOO_LARGE])];
}
