// What became of the jobs that usually report, on a commit that has not heard from them.
import type { Check } from "../../forge/checks.ts";
import { isFinished } from "../../protocol/states.ts";

/** Their checks, by what became of them. A job that passed in silence, or whose failure is tolerated, is in none. */
export type SilentJobs = { unfinished: Check[]; failed: Check[]; skipped: Check[]; areAllSkipped: boolean };

/** `checks` are the commit's, and `reporters` are as `ReportOrigin` has them. */
export function silentJobs(checks: Check[], reporters: string[]): SilentJobs {
  const expected = new Set(reporters);
  const own = checks.filter((check) => expected.has(reporterOf(check)));
  const skipped = own.filter(({ state, caveat }) => state === "skipped" && caveat === null);
  return {
    unfinished: own.filter(({ state }) => !isFinished(state)),
    failed: own.filter(({ state, caveat }) => {
      return state === "cancelled" || caveat === "prevented" || (state === "failed" && caveat !== "tolerated");
    }),
    skipped,
    areAllSkipped: own.length > 0 && skipped.length === own.length,
  };
}

/** A job's check comes from its workflow's path, followed by the event in brackets. */
function reporterOf({ origin, slot }: Check): string {
  return `${origin.replace(/ \(\w+\)$/, "")} ${slot}`;
}

export function namesOf(checks: Check[]): string[] {
  return [...new Set(checks.map(({ name }) => name))];
}
