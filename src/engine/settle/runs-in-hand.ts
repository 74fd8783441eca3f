// The input and jobs of the runs in progress, kept from one transaction to the next. Reading a run's every job and
// checking its seal for each claim and report would make a run cost the square of its size.
import { Recent } from "../../common/recent.ts";
import type { Db } from "../../store/database.ts";
import type { Facts } from "../advance/facts.ts";

const MOST_RUNS = 256;

export type RunInHand = Pick<Facts, "input" | "workflows" | "jobs">;

/** By run id. Whatever writes a job's row outside `settle` has to make the same change here. */
export function runsInHand(db: Db): Recent<number, RunInHand> {
  return db.remembered(emptyHand);
}

function emptyHand(): Recent<number, RunInHand> {
  return new Recent(MOST_RUNS);
}
