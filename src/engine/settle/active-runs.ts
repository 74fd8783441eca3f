// The input and jobs of the runs in progress, kept from one transaction to the next. Reading a run's every job and
// checking its seal for each claim and report would make a run cost the square of its size.
import { LruCache } from "../../common/lru-cache.ts";
import type { Db } from "../../store/database.ts";
import type { Facts } from "../advance/facts.ts";

const MOST_RUNS = 256;

export type ActiveRun = Pick<Facts, "input" | "workflows" | "jobs">;

/** By run id. Whatever writes a job's row outside `settle` has to make the same change here. */
export function activeRuns(db: Db): LruCache<number, ActiveRun> {
  return db.remembered(emptyHand);
}

function emptyHand(): LruCache<number, ActiveRun> {
  return new LruCache(MOST_RUNS);
}
