// A matrix with no expression in it can be expanded now, so its faults need not wait for a run.

import { isObject, type Json } from "../../common/json.ts";
import { ExpressionError, hasExpression } from "../expressions/syntax.ts";
import { expandMatrix } from "../matrix.ts";
import type { Fault } from "../problem.ts";
import { jobsOf } from "./written.ts";

export function* checkMatrices(root: Json): Generator<Fault> {
  for (const [id, job] of Object.entries(jobsOf(root))) {
    const matrix = isObject(job) && isObject(job.strategy) ? job.strategy.matrix : undefined;
    if (!isObject(matrix) || hasExpression(JSON.stringify(matrix)) || !Object.values(matrix).every(Array.isArray)) {
      continue;
    }
    try {
      expandMatrix(matrix);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      const [message = "", fix = "Correct the matrix."] = error.message.split(/(?<=\.) /);
      yield { rule: "matrix", path: ["jobs", id, "strategy", "matrix"], message, fix };
    }
  }
}
