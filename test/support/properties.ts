import fc from "fast-check";

/** The same cases every time, unless SEED names others. A failure prints its seed. */
export function holds(property, numRuns = 500) {
  return fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns });
}

/** Text made of the given pieces, which finds a parser's corners far sooner than random characters do. */
export function textOf(pieces, maxLength = 12) {
  return fc.string({ unit: fc.constantFrom(...pieces), maxLength });
}
