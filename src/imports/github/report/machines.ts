import * as v from "valibot";
import type { Json } from "../../../common/json.ts";
import { ExpressionError, hasExpression } from "../../../workflow/expressions/syntax.ts";
import { resolve } from "../../../workflow/expressions/template.ts";
import { expandMatrix } from "../../../workflow/matrix.ts";
import { readRunsOn } from "../../../workflow/runs-on.ts";
import type { StepsJob } from "../../../workflow/schema/jobs.ts";
import { expressionsIn } from "./expressions.ts";

export const Machine = v.object({ labels: v.array(v.string()), pool: v.optional(v.string()) });
export type Machine = v.InferOutput<typeof Machine>;

/** What each leg of the job asks for, or undefined if that depends on the event, on inputs or on other jobs. */
export function machinesFor(
  { "runs-on": runsOn, strategy }: StepsJob,
  newName: string | undefined,
): Machine[] | undefined {
  const github = { repository: newName ?? "", repository_owner: newName?.split("/")[0] ?? "" };
  const fill = (value: Json | undefined, matrix: Json = null): Json => {
    if (contextsReadBy(value).some((name) => !/^(matrix\b|github\.repository(_owner)?$)/i.test(name))) {
      throw new ExpressionError("unknown");
    }
    return resolve(value, { contexts: { github, matrix } });
  };

  try {
    if (!contextsReadBy(runsOn).some((name) => /^matrix\b/i.test(name))) return [readRunsOn(fill(runsOn))];
    if (hasExpression(strategy) || hasExpression(strategy?.matrix)) return undefined;
    // A dimension that is not known yet matters only if it is read.
    const isWanted = ([name, values]: [string, unknown]): boolean =>
      !hasExpression(values) || name === "include" || JSON.stringify(runsOn).includes(name);
    const matrix = Object.fromEntries(Object.entries(strategy?.matrix ?? {}).filter(isWanted));
    const legs = expandMatrix(matrix).map(({ values }) => values);
    const machines = legs.map((values) => readRunsOn(fill(fill(runsOn, values))));
    return machines.filter(({ labels, pool }) => labels.length > 0 || pool);
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** Such as `matrix.os`. The names of functions and the words `true`, `false` and `null` are not among them. */
function contextsReadBy(value: Json | undefined): string[] {
  return [...expressionsIn(value)].flatMap(({ source }) => {
    const names = source.replace(/'(?:[^']|'')*'/g, "").match(/(?<![\w.\])-])[a-z_][\w.-]*(?![\w.-]*\s*\()/gi) ?? [];
    return names.filter((name) => !/^(true|false|null)$/.test(name));
  });
}
