// One job, or one name, to stand for several.
import type { JobSummary } from "../../src/operations/runs/shapes.ts";

const BY_INTEREST = ["failed", "paused", "running", "cancelling", "queued", "cancelled", "succeeded"];

/** What failed, or else what is happening now. */
export function defaultJob(jobs: JobSummary[]): JobSummary | undefined {
  const found = BY_INTEREST.map((wanted) => jobs.find(({ state, tolerated }) => state === wanted && !tolerated));
  return found.find(Boolean) ?? jobs[0];
}

/** `test` for `test (20)` and `test (22)`. */
export function sharedName(legs: JobSummary[]): string {
  const [{ name = "", key = "" } = {}] = legs;
  if (legs.length === 1) return name;
  const stem = name.replace(/ \([^/]*\)$| \(\d+\/\d+\)$/, "");
  return legs.every((leg) => leg.name.startsWith(stem)) ? stem : key;
}
