// What some runs add up to. Everything in a tally is a sum, so the tallies of days and of workflows add together.

/**
 * How many times fell in each bucket, from the first that has any. Each bucket is 4% wider than the last, so a
 * percentile is within 2%. A list adds up several times faster than an object with numbers for keys.
 */
export type Histogram = [] | [firstBucket: number, times: number[]];

export type Usage = { jobs: number; milliseconds: number; waits: Histogram };

export type Tally = {
  succeeded: number;
  failed: number;
  cancelled: number;
  /** Runs that were a re-run, or in which a job was tried again. */
  retried: number;
  /** Failed runs in which only flaky tests failed. */
  flaky: number;
  /** Jobs that were reused, and how long the jobs that stood in for them had run. */
  reused: number;
  savedMilliseconds: number;
  durations: Histogram;
  /** By `[job, step]`, as JSON. */
  failures: Record<string, number>;
  /** By `[pool, queue]`, as JSON. */
  queues: Record<string, Usage>;
};

type Sums = { [key: string]: number | Histogram | Sums };

const GROWTH = 1.04;

export function emptyUsage(): Usage {
  return { jobs: 0, milliseconds: 0, waits: [] };
}

export function emptyTally(): Tally {
  return {
    succeeded: 0,
    failed: 0,
    cancelled: 0,
    retried: 0,
    flaky: 0,
    reused: 0,
    savedMilliseconds: 0,
    durations: [],
    failures: {},
    queues: {},
  };
}

/** Changes `total`, and returns it. */
export function add<Total extends Sums>(total: Total, part: Partial<Total>): Total {
  const sums: Sums = total;
  for (const key in part) {
    const value = part[key] as Sums[string];
    if (typeof value === "number") sums[key] = ((sums[key] as number) ?? 0) + value;
    else if (Array.isArray(value)) sums[key] = merge((sums[key] as Histogram) ?? [], value);
    else sums[key] = add((sums[key] as Sums) ?? {}, value);
  }
  return total;
}

export function merge(one: Histogram, other: Histogram): Histogram {
  if (one.length === 0) return other;
  if (other.length === 0) return one;
  const first = Math.min(one[0], other[0]);
  const end = Math.max(one[0] + one[1].length, other[0] + other[1].length);
  const merged = new Array<number>(end - first);
  for (let bucket = first; bucket < end; bucket++) {
    merged[bucket - first] = timesIn(one, bucket) + timesIn(other, bucket);
  }
  return [first, merged];
}

function timesIn(histogram: [number, number[]], bucket: number): number {
  const index = bucket - histogram[0];
  return index < 0 ? 0 : (histogram[1][index] ?? 0);
}

export function histogramOf(milliseconds: number): Histogram {
  return [Math.round(Math.log(Math.max(milliseconds, 1)) / Math.log(GROWTH)), [1]];
}

/** By nearest rank, in milliseconds. Null if nothing was measured. */
export function percentile([first = 0, buckets = []]: Histogram, share: number): number | null {
  let remaining = share * buckets.reduce((sum, times) => sum + times, 0);
  for (const [index, times] of buckets.entries()) {
    remaining -= times;
    if (remaining <= 0) return Math.round(GROWTH ** (first + index));
  }
  return null;
}
