import * as v from "valibot";
import { isObject, type Json } from "../common/json.ts";
import { impliedNeeds } from "./barriers.ts";
import { YamlDocument } from "./document.ts";
import { withinEffortLimit } from "./effort.ts";
import { type Fault, MOST_PROBLEMS, type Problem } from "./problem.ts";
import { warnAboutDifferences } from "./rules/conformance.ts";
import { checkExpressions } from "./rules/expressions.ts";
import { checkExtensions } from "./rules/extensions.ts";
import { checkMatrices } from "./rules/matrix.ts";
import { checkNeeds } from "./rules/needs.ts";
import { checkSteps } from "./rules/steps.ts";
import { checkTriggers, warnAboutTriggers } from "./rules/triggers.ts";
import { Action } from "./schema/action.ts";
import { PluginManifest } from "./schema/plugin.ts";
import { type Shape, toFault } from "./schema/shapes.ts";
import { Upload, Workflow } from "./schema/workflow.ts";

/** `definition` is present exactly when there are no errors. */
export type Parsed<Definition> = { definition?: Definition; errors: Problem[]; warnings: Problem[] };

// Rules read the file as written rather than the schema's output, so that one pass reports every error.
export type Rule = (root: Json) => Iterable<Fault>;

const JOB_RULES: Rule[] = [checkExpressions, checkSteps, checkMatrices, checkExtensions];

export function parseWorkflow(text: string): Parsed<Workflow> {
  const parsed = parse(
    text,
    Workflow,
    [...JOB_RULES, checkNeeds, checkTriggers],
    [warnAboutTriggers, warnAboutDifferences],
  );
  if (parsed.definition) completeNeeds(parsed.definition.jobs, []);
  return parsed;
}

/** Jobs for a run that already has `existing`. They are held to every rule for a file's jobs, and to `limits`. */
export function parseUpload(text: string, existing: string[], limits: Rule[] = []): Parsed<Upload> {
  const rules = [...JOB_RULES, (root: Json) => checkNeeds(root, existing), ...limits];
  const parsed = parse(text, Upload, rules, [warnAboutDifferences]);
  if (parsed.definition) completeNeeds(parsed.definition.jobs, existing);
  return parsed;
}

/** Adds what barriers imply, and spells each name as its job does. */
function completeNeeds(jobs: Workflow["jobs"], existing: string[]): void {
  const implied = impliedNeeds(jobs);
  const spellings = new Map([...existing, ...Object.keys(jobs)].map((key) => [key.toLowerCase(), key]));
  for (const [key, job] of Object.entries(jobs)) {
    const names = [...job.needs, ...(implied.get(key) ?? [])];
    job.needs = [...new Set(names.map((name) => spellings.get(name.toLowerCase()) ?? name))];
  }
}

export function parseAction(text: string): Parsed<Action> {
  return parse(text, Action, [], []);
}

export function parsePlugin(text: string): Parsed<PluginManifest> {
  return parse(text, PluginManifest, [], []);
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

  const apply = (rule: Rule): Fault[] => {
    return withinEffortLimit(() => Iterator.from(rule(root)).take(MOST_PROBLEMS).toArray());
  };
  const locate = (faults: Fault[]): Problem[] => faults.slice(0, MOST_PROBLEMS).map((one) => document.locate(one));

  const result = v.safeParse(shape, root);
  const faults = [...(result.issues ?? []).slice(0, MOST_PROBLEMS).map(toFault), ...errorRules.flatMap(apply)];
  const errors = inFileOrder([...document.problems, ...locate(faults)]);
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
