import * as v from "valibot";
import { findKey, isObject, type Json } from "../common/json.ts";
import { YamlDocument } from "./document.ts";
import type { Finding, Problem } from "./problem.ts";
import { checkExpressions } from "./rules/expressions.ts";
import { checkMatrices } from "./rules/matrix.ts";
import { checkNeeds } from "./rules/needs.ts";
import { checkSteps } from "./rules/steps.ts";
import { checkTriggers, warnAboutTriggers } from "./rules/triggers.ts";
import { Action } from "./schema/action.ts";
import { type Shape, toFinding } from "./schema/shapes.ts";
import { Workflow } from "./schema/workflow.ts";

const MOST_PROBLEMS = 100;

/** `definition` is present exactly when there are no errors. */
export type Parsed<Definition> = { definition?: Definition; errors: Problem[]; warnings: Problem[] };

// Rules read the file as written rather than the schema's output, so that one pass reports every error.
type Rule = (root: Json) => Iterable<Finding>;

const WORKFLOW_ERRORS: Rule[] = [checkExpressions, checkNeeds, checkSteps, checkMatrices, checkTriggers];
const WORKFLOW_WARNINGS: Rule[] = [warnAboutTriggers];

export function parseWorkflow(text: string): Parsed<Workflow> {
  const parsed = parse(text, Workflow, WORKFLOW_ERRORS, WORKFLOW_WARNINGS);
  const jobs = parsed.definition?.jobs ?? {};
  for (const job of Object.values(jobs)) job.needs = [...new Set(job.needs.map((name) => findKey(jobs, name) ?? name))];
  return parsed;
}

export function parseAction(text: string): Parsed<Action> {
  return parse(text, Action, [], []);
}

function parse<Definition>(
  text: string,
  shape: Shape<Definition>,
  errorRules: Rule[],
  warningRules: Rule[],
): Parsed<Definition> {
  const document = new YamlDocument(text);
  const root = document.value;
  if (root === undefined) return { errors: document.problems, warnings: [] };
  if (!isObject(root)) {
    const message = root === null ? "the file is empty" : "the file is not a mapping";
    const fix = "Write its keys at the top level, or delete the file.";
    return { errors: [document.locate({ rule: "wrong-type", path: [], message, fix })], warnings: [] };
  }

  const apply = (rule: Rule): Finding[] => Iterator.from(rule(root)).take(MOST_PROBLEMS).toArray();
  const locate = (findings: Finding[]): Problem[] =>
    findings.slice(0, MOST_PROBLEMS).map((one) => document.locate(one));

  const result = v.safeParse(shape, root);
  const findings = [...(result.issues ?? []).slice(0, MOST_PROBLEMS).map(toFinding), ...errorRules.flatMap(apply)];
  const errors = inFileOrder([...document.problems, ...locate(findings)]);
  if (!result.success || errors.length > 0) return { errors, warnings: [] };
  return { definition: result.output, errors, warnings: inFileOrder(locate(warningRules.flatMap(apply))) };
}

/** An aliased value is checked once for each use, but its problem is one problem. */
function inFileOrder(problems: Problem[]): Problem[] {
  const distinct = new Map(
    problems.map((problem) => [`${problem.line}:${problem.column}:${problem.message}`, problem]),
  );
  return [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column).slice(0, MOST_PROBLEMS);
}
