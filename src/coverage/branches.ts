// The ways through one line, and which of them no test took.

/**
 * `names` says which were missed, where the format does. Its first letter is the scheme of naming, and the rest is
 * the names with commas between, such as `n0,2` for the first and the third.
 */
export type Branches = { missed: number; total: number; names?: string };

export const BRANCHES_OF_LINE = /^[1-9]\d{0,6}:\d{1,9}\/\d{1,9}(:[a-z][\w,-]{1,200})?$/;

const LONGEST_NAMES = 200;

export function namedBranches(scheme: string, missed: (string | number)[], total: number): Branches {
  const names = missed.join(",");
  const isNamed = names.length <= LONGEST_NAMES && /^[\w,-]+$/.test(names);
  return { missed: missed.length, total, names: isNamed ? scheme + names : undefined };
}

/** From whether each was taken, in an order that is the same in every run. */
export function numberedBranches(taken: boolean[]): Branches {
  const missed = taken.flatMap((isTaken, index) => (isTaken ? [] : index));
  return namedBranches("n", missed, taken.length);
}

/** Two shards that each took one of two branches have taken both only if the reports show that they differ. */
export function mergeBranches(one: Branches, other: Branches | undefined): Branches {
  if (!other) return one;
  if (!one.names || !other.names || one.names[0] !== other.names[0] || one.total !== other.total) {
    return other.missed < one.missed ? other : one;
  }
  const alsoMissed = other.names.slice(1).split(",");
  const missed = one.names.slice(1).split(",");
  return namedBranches(
    one.names.charAt(0),
    missed.filter((name) => alsoMissed.includes(name)),
    one.total,
  );
}

/** `5:1/2:n0 9:2/4` says that line 5 missed the first of its two, and line 9 some two of its four. */
export function formatBranches(byLine: Iterable<[number, Branches]>): string {
  return [...byLine]
    .sort(([a], [b]) => a - b)
    .map(([line, { missed, total, names }]) => `${line}:${missed}/${total}${names ? `:${names}` : ""}`)
    .join(" ");
}

export function parseBranches(text: string): Map<number, Branches> {
  const byLine = new Map<number, Branches>();
  for (const entry of text ? text.split(" ") : []) {
    const [line, missed, total, names] = entry.split(/[:/]/);
    byLine.set(Number(line), { missed: Number(missed), total: Number(total), names });
  }
  return byLine;
}
