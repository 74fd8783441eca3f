// Whether a commit passes its scanners. One scanner's clean report is no pass while another's is still to come.
import { describeCounts } from "../../common/finding-counts.ts";
import { isAtLeast, type Threshold } from "../../common/severities.ts";
import type { Check } from "../../forge/checks.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Db } from "../../store/database.ts";
import { namesOf, silentJobs } from "../reports/expected.ts";
import { type Analysis, isAlsoRunElsewhere } from "./analyses.ts";
import { type Comparison, countsOf } from "./comparison.ts";

type Verdict = Pick<Check, "state" | "description">;

export function judgeFindings(db: Db, comparison: Comparison, threshold: Threshold, checks: Check[]): Verdict {
  const { introduced, pairings, expected, unreported } = comparison;
  const counts = describeCounts(countsOf(comparison));
  if (introduced.some(({ severity }) => isAtLeast(severity, threshold)))
    return { state: "failed", description: counts };

  const heard = pairings.map(({ analysis }) => analysis);
  const named = (analyses: Analysis[]): string => {
    const names = analyses.map(({ tool, category }) => {
      return category && heard.some((other) => other.tool === tool) ? `${tool} (${category})` : tool;
    });
    return [...new Set(names)].join(", ");
  };
  const silent = expected
    .map(({ reporter }) => reporter)
    .filter((reporter) => !heard.some((one) => one.reporter === reporter));
  const jobs = silentJobs(checks, silent);
  if (jobs.failed.length > 0 && threshold !== "never") {
    return { state: "failed", description: `${counts}. ${namesOf(jobs.failed).join(", ")} ended before it reported` };
  }

  // Nothing says when another CI has finished. Only a scan that it runs on the base alone is not waited for.
  const fromOutside = expected.filter((analysis) => {
    const isOfToolHeard = heard.some(({ tool, reporter }) => tool === analysis.tool && !reporter);
    return !analysis.reporter && (isOfToolHeard || isAlsoRunElsewhere(db, analysis));
  });
  const mayFollow = checks.some(({ jobId, state }) => jobId !== null && !isFinished(state));
  const awaited = named([...fromOutside, ...(mayFollow ? unreported : [])]) || namesOf(jobs.unfinished).join(", ");
  if (awaited) return { state: "running", description: `${counts}. Waiting for ${awaited}` };
  return {
    state: "succeeded",
    description: unreported.length > 0 ? `${counts}. Nothing came from ${named(unreported)}` : counts,
  };
}

/** With no analysis there is no verdict, unless every job that scans the base has been skipped here. */
export function judgeUnscanned(ofBase: Analysis[], checks: Check[]): Verdict | undefined {
  const reporters = ofBase.map(({ reporter }) => reporter);
  const { skipped, areAllSkipped } = silentJobs(checks, reporters);
  if (!areAllSkipped) return undefined;
  return { state: "skipped", description: `Nothing was scanned, because ${namesOf(skipped).join(", ")} was skipped` };
}
