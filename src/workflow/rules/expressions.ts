// Every expression must parse, and may read only the contexts that exist at its place in the file.
import { isObject, type Json } from "../../common/json.ts";
import {
  conditionSource,
  ExpressionError,
  hasExpression,
  parseExpression,
  STATUS_FUNCTIONS,
  splitTemplate,
  type Vocabulary,
} from "../expressions/syntax.ts";
import { INSERT_KEY } from "../expressions/template.ts";
import { type Fault, isUnder, type Path } from "../problem.ts";

const RUN = ["github", "reviewos", "inputs", "vars"];
const JOB = [...RUN, "needs"];
const LEG = [...JOB, "strategy", "matrix"];
const RUNNER = [...LEG, "steps", "job", "runner", "env"];

type ExpressionSite = Vocabulary & { pattern: string; isCondition?: boolean };

function place(pattern: string, contexts: string[], functions: string[] = []): ExpressionSite {
  return { pattern, contexts, functions, isCondition: pattern.endsWith(".if") };
}

/** The first match wins. Text at any other place is only text. */
const PLACES: ExpressionSite[] = [
  place("run-name", RUN),
  place("concurrency", RUN),
  place("env", [...RUN, "secrets"]),
  place("defaults", RUN),
  place("on.workflow_call.inputs.*.default", RUN),
  place("on.workflow_call.outputs.*.value", [...RUN, "jobs"]),
  place("jobs.*.if", JOB, STATUS_FUNCTIONS),
  place("jobs.*.strategy", JOB),
  place("jobs.*.env", [...LEG, "secrets"]),
  place("jobs.*.secrets", [...LEG, "secrets"]),
  place("jobs.*.defaults", [...LEG, "env"]),
  place("jobs.*.outputs", [...RUNNER, "secrets"]),
  place("jobs.*.environment.url", RUNNER),
  place("jobs.*.container.credentials", [...LEG, "secrets", "env"]),
  place("jobs.*.container.env", [...RUNNER, "secrets"]),
  place("jobs.*.services.*.credentials", [...LEG, "secrets", "env"]),
  place("jobs.*.services.*.env", [...RUNNER, "secrets"]),
  place("jobs.*.snapshot.if", LEG, STATUS_FUNCTIONS),
  place("jobs.*.steps.*.if", RUNNER, [...STATUS_FUNCTIONS, "hashFiles"]),
  place("jobs.*.steps", [...RUNNER, "secrets"], ["hashFiles"]),
  ...["block.prompt", "await.event", "trigger", "agents", "concurrency-group"].map((key) => {
    return place(`jobs.*.reviewos.${key}`, LEG);
  }),
  place("jobs.*.reviewos", []),
  place("jobs.*", LEG),
];

export function* checkExpressions(value: Json | undefined, path: Path = []): Generator<Fault> {
  if (typeof value === "string") yield* checkText(value, path);
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* checkExpressions(item, [...path, index]);
  }
  if (!isObject(value)) return;
  for (const [key, member] of Object.entries(value)) {
    if (hasExpression(key) && !INSERT_KEY.test(key)) yield* checkText(key, [...path, key]);
    yield* checkExpressions(member, [...path, key]);
  }
}

function* checkText(text: string, path: Path): Generator<Fault> {
  if (!hasExpression(text) && path.at(-1) !== "if") return;
  const found = PLACES.find(({ pattern }) => isUnder(withoutParallel(path), pattern));
  if (!found) return;
  if (found.contexts.length === 0) {
    if (hasExpression(text)) {
      yield { rule: "expression", path, message: "this key takes no expression", fix: "Write the value itself." };
    }
    return;
  }

  let sources: string[] = [];
  yield* attempt(path, text, () => {
    if (found.isCondition) sources = [conditionSource(text)];
    else sources = splitTemplate(text).flatMap((segment) => ("expression" in segment ? [segment.expression] : []));
  });
  for (const source of sources) yield* attempt(path, source, () => parseExpression(source, found));
}

function* attempt(path: Path, source: string, check: () => unknown): Generator<Fault> {
  try {
    check();
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    // The whole line of the expression, because the name alone may also stand in the script around it.
    const line = source.split("\n").find((candidate) => candidate.includes(error.text ?? ""));
    yield { rule: "expression", path, message: error.message, fix: error.fix, atText: line?.trim() };
  }
}

/** A step inside `parallel` reads what any other step does. */
function withoutParallel(path: Path): Path {
  return path[2] === "steps" && path[4] === "parallel"
    ? withoutParallel([...path.slice(0, 4), ...path.slice(6)])
    : path;
}
