// Whether coverage meets a repository's minimums.
import type { Totals } from "./lines.ts";
import type { PatchCoverage } from "./patch.ts";
import type { CoverageSettings } from "./settings.ts";
import { describeMissing, describeTotals, TOO_LARGE } from "./words.ts";

export type Verdict = { state: "succeeded" | "failed" | "running" | "skipped"; description: string };

/** Without `patch`, only the project's minimum applies. */
export type Measured = { project: Totals; patch?: Pick<PatchCoverage, "totals" | "isComplete">; missing: string[] };

type Judgement = { isMet: boolean; sentence: string };

export const AWAITING_REPORTS: Verdict = {
  state: "running",
  description: "Waiting for the runs that report coverage.",
};

export function judgeCoverage(
  { project, patch, missing }: Measured,
  { minimumPatch, minimumProject }: Pick<CoverageSettings, "minimumPatch" | "minimumProject">,
): Verdict {
  // The lines that such a job would have measured are not counted at all, and would pass.
  if (missing.length > 0) return { state: "failed", description: describeMissing(missing) };
  const judgements = [
    ...(patch && minimumPatch !== null ? [judgePatch(patch, minimumPatch)] : []),
    compare("Project", project, minimumProject),
  ];
  const state = judgements.every(({ isMet }) => isMet) ? "succeeded" : "failed";
  return { state, description: judgements.map(({ sentence }) => sentence).join(" ") };
}

function judgePatch({ totals, isComplete }: NonNullable<Measured["patch"]>, minimum: number): Judgement {
  if (!isComplete) return { isMet: false, sentence: TOO_LARGE };
  if (totals.total === 0) return { isMet: true, sentence: "No changed line is measured." };
  return compare("Changed lines", totals, minimum);
}

function compare(label: string, totals: Totals, minimum: number | null): Judgement {
  const measured = `${label}: ${describeTotals(totals)}`;
  if (minimum === null) return { isMet: true, sentence: `${measured}.` };
  // In whole hundredths, so that 29 of 100 meets 29.
  const isMet = totals.total > 0 && totals.covered * 10_000 >= Math.round(minimum * 100) * totals.total;
  return { isMet, sentence: `${measured}, ${isMet ? "meeting" : "under"} the minimum of ${minimum}%.` };
}
