import { isObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import { hasExpression } from "../../workflow/expressions/syntax.ts";
import { expandMatrix, type Leg } from "../../workflow/matrix.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import type { Choice } from "./choose.ts";

/** Undefined without a matrix, and null when the matrix is known only during the run. */
export function writtenLegs({ strategy }: JobDefinition): Leg[] | null | undefined {
  const matrix = typeof strategy === "string" ? strategy : strategy?.matrix;
  if (matrix === undefined) return undefined;
  return isObject(matrix) && !hasExpression(JSON.stringify(matrix)) ? expandMatrix(matrix) : null;
}

/** A key that no matrix has would narrow nothing, and every leg would run. */
export function requireMatrixKeys(choices: Choice[], wanted: string[]): void {
  if (wanted.length === 0) return;
  const jobs = choices.flatMap(({ workflow }) => Object.values(workflow.jobs));
  const matrices = jobs.map((job) => ("uses" in job ? null : writtenLegs(job)));
  if (matrices.includes(null)) return;
  const legs = matrices.flatMap((matrix) => matrix ?? []);
  const keys = [...new Set(legs.flatMap(({ values }) => Object.keys(values)))];
  const unknown = wanted.find((name) => !keys.some((key) => key.toLowerCase() === name.toLowerCase()));
  if (unknown) refuse("invalid", `--matrix: no matrix here has the key ${quote(unknown)}. ${suggest(unknown, keys)}`);
}
