import { data, Evaluator, type Expr } from "@actions/expressions";
import type { FunctionCall } from "@actions/expressions/ast";
import type { Json, JsonObject } from "../../common/json.ts";
import { messageOf } from "../../common/refusal.ts";
import { Budget } from "./budget.ts";
import { BOUNDED_FUNCTIONS } from "./functions.ts";
import {
  conditionSource,
  ExpressionError,
  type ParsedExpression,
  parseExpression,
  STATUS_FUNCTIONS,
} from "./syntax.ts";
import { fromData, toData, toDictionary } from "./values.ts";

export type Status = { success: boolean; failure: boolean; cancelled: boolean };

/** Everything an expression can read. */
export type Scope = {
  contexts: JsonObject;
  status?: Status;
  hashFiles?: (patterns: string[]) => string;
};

class ScopedEvaluator extends Evaluator {
  constructor(
    tree: Expr,
    private readonly scope: Scope,
    private readonly budget: Budget,
  ) {
    super(tree, toDictionary(scope.contexts));
  }

  override visitFunctionCall(call: FunctionCall): data.ExpressionData {
    const name = call.functionName.lexeme.toLowerCase();
    if (name === "always") return toData(true);
    if (STATUS_FUNCTIONS.includes(name)) return toData(this.scope.status?.[name as keyof Status]);
    if (name === "case") return this.#firstMatch(call.args);

    const bounded = BOUNDED_FUNCTIONS[name];
    if (!bounded && name !== "hashfiles") return super.visitFunctionCall(call);
    const [first = new data.Null(), ...rest] = call.args.map((argument) => argument.accept(this));
    if (bounded) return bounded(this.budget, first, ...rest);
    return toData(this.scope.hashFiles?.([first, ...rest].map((pattern) => pattern.coerceString())));
  }

  // The library evaluates every branch. GitHub evaluates only the one it takes, so a guard can protect a fromJSON.
  #firstMatch([predicate, value, ...rest]: Expr[]): data.ExpressionData {
    const outcome = predicate?.accept(this) ?? new data.Null();
    if (!value) return outcome;
    if (!(outcome instanceof data.BooleanData)) throw new Error("case predicate must evaluate to a boolean value");
    return outcome.value ? value.accept(this) : this.#firstMatch(rest);
  }
}

export function evaluate(source: string, scope: Scope, budget: Budget = new Budget()): Json {
  return explainFailure(source, () => evaluateParsed(parseIn(scope, source), scope, budget));
}

/** Decides an `if`. One that calls no status function also requires `success()`. */
export function evaluateCondition(condition: string | undefined, scope: Scope & { status: Status }): boolean {
  if (!condition?.trim()) return scope.status.success;
  return explainFailure(condition, () => {
    const parsed = parseIn(scope, conditionSource(condition));
    if (!parsed.usesStatus && !scope.status.success) return false;
    return Boolean(evaluateParsed(parsed, scope, new Budget()));
  });
}

function parseIn(scope: Scope, source: string): ParsedExpression {
  const functions = [...(scope.status ? STATUS_FUNCTIONS : []), ...(scope.hashFiles ? ["hashFiles"] : [])];
  return parseExpression(source, { contexts: Object.keys(scope.contexts), functions });
}

function evaluateParsed({ tree }: ParsedExpression, scope: Scope, budget: Budget): Json {
  return tree ? fromData(new ScopedEvaluator(tree, scope, budget).evaluate()) : null;
}

function explainFailure<Result>(source: string, attempt: () => Result): Result {
  try {
    return attempt();
  } catch (error) {
    const shown = source.length > 200 ? `${source.slice(0, 200)}…` : source.trim();
    throw new ExpressionError(`Could not evaluate \`${shown}\`: ${messageOf(error).slice(0, 500)}`);
  }
}
