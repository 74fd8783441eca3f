import { count } from "./words.ts";

export type FindingCounts = { new: number; fixed: number; existing: number; dismissed: number };

/** "2 new findings, 1 fixed, 14 already in the base" */
export function describeCounts(counts: FindingCounts): string {
  const amount = (number: number, words: string): string | false => number > 0 && count(number, words, words);
  const parts = [
    counts.new > 0 ? count(counts.new, "new finding") : "No new findings",
    amount(counts.dismissed, "dismissed"),
    amount(counts.fixed, "fixed"),
    amount(counts.existing, "already in the base"),
  ];
  return parts.filter(Boolean).join(", ");
}
