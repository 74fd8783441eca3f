// Each expression, matrix and pattern has a limit of its own, but a file may hold thousands, and they run on the
// server's one thread. So they also share an allowance, counted in about the cost of producing one character.
import { ExpressionError } from "./expressions/syntax.ts";

const MOST_EFFORT = 50_000_000;

let left = Infinity;

export class EffortError extends ExpressionError {}

/** `work` has to be synchronous. Outside it, nothing is counted. */
export function withinEffortLimit<Result>(work: () => Result): Result {
  const outer = left;
  left = MOST_EFFORT;
  try {
    return work();
  } finally {
    left = outer;
  }
}

export function spendEffort(amount: number): void {
  left -= amount;
  if (left >= 0) return;
  throw new EffortError("The workflow's expressions, matrices and patterns are over the limit on work. Simplify them.");
}
