// What some runs add up to. Everything in a tally is a sum, so the tallies of days and of workflows add together.

/** How many times fell in each bucket. Each bucket is 4% wider than the last, so a percentile is within 2%. */
export type Histogram = Record<number, number>;

export type Usage = { jobs: number; milliseconds: number; waits: Histogram };

export type Tally = {
  succeeded: number;
  failed: number;
  cancelled: number;
  /** Runs that were a re-run, or in which a job was tried again. */
  retried: number;
  /** Failed runs in which only tests already known to be flaky failed. */
  flaky: number;
  durations: Histogram;
  /** By `[job, step]`, as JSON. */
  failures: Record<string, number>;
  /** By `[pool, queue]`, as JSON. */
  queues: Record<string, Usage>;
};

type Sums = { [key: string | number]: number | Sums };

const GROWTH = 1.04;

export function emptyUsage(): Usage {
  return { jobs: 0, milliseconds: 0, waits: {} };
}

export function emptyTally(): Tally {
  return { succeeded: 0, failed: 0, cancelled: 0, retried: 0, flaky: 0, durations: {}, failures: {}, queues: {} };
}

/** Changes `total`, and returns it. */
export function add<Total extends Sums>(total: Total, part: Partial<Total>): Total {
  const sums: Sums = total;
  for (const key in part) {
    const value = part[key] as number | Sums;
    sums[key] =
      typeof value === "number" ? ((sums[key] as number) ?? 0) + value : add((sums[key] as Sums) ?? {}, value);
  }
  return total;
}

export function histogramOf(milliseconds: number): Histogram {
  return { [Math.round(Math.log(Math.max(milliseconds, 1)) / Math.log(GROWTH))]: 1 };
}

/** By nearest rank, in milliseconds. Null if nothing was measured. */
export function percentile(histogram: Histogram, share: number): number | null {
  // Keys that are whole numbers are listed in ascending order.
  const buckets = Object.entries(histogram);
  let remaining = share * buckets.reduce((sum, [, times]) => sum + times, 0);
  for (const [bucket, times] of buckets) {
    remaining -= times;
    if (remaining <= 0) return Math.round(GROWTH ** Number(bucket));
  }
  return null;
}
