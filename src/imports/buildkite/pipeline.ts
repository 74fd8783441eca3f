// Reads a pipeline file, in any of the forms that Buildkite accepts, into one.
import { parse } from "yaml";
import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { YamlDocument } from "../../workflow/document.ts";
import { formatProblem, type Path } from "../../workflow/problem.ts";

export type Kind = "pipeline" | "group" | "command" | "wait" | "block" | "input" | "trigger";

/** A step, a group of them, or the pipeline itself. */
export type Part = { kind: Kind; line: number; attributes: JsonObject; steps: Part[] };

/** The words that say what kind a step is. The first that a step has decides. */
const KINDS = new Map<string, Kind>([
  ["group", "group"],
  ["wait", "wait"],
  ["waiter", "wait"],
  ["block", "block"],
  ["manual", "block"],
  ["input", "input"],
  ["trigger", "trigger"],
  ["command", "command"],
  ["commands", "command"],
  ["script", "command"],
]);

export function readPipeline(file: string, text: string): Part {
  // Our own reader bounds what aliases expand to, and knows the lines. It does not merge `<<` keys, which may repeat.
  const document = new YamlDocument(text);
  const problem = document.problems.find(({ rule }) => rule !== "duplicate-key");
  if (problem) refuse("invalid", formatProblem(file, problem));
  const root: Json = parse(text, { merge: true, uniqueKeys: false, maxAliasCount: -1, logLevel: "error" });

  const lineOf = (path: Path): number => document.locate({ rule: "", path, message: "", fix: "" }).line;
  const complain = (path: Path, message: string): never => refuse("invalid", `${file}:${lineOf(path)}: ${message}`);

  function readSteps(steps: Json | undefined, path: Path): Part[] {
    if (!Array.isArray(steps) || steps.length === 0) complain(path, 'Expected "steps", with a list of steps under it.');
    // An alias may stand for several steps.
    return (steps as Json[]).flatMap((step, index) => {
      return Array.isArray(step) ? readSteps(step, [...path, index]) : readStep(step, [...path, index]);
    });
  }

  function readStep(step: Json, path: Path): Part {
    if (typeof step === "string" && KINDS.has(step)) return readStep({ [step]: null }, path);
    if (!isObject(step)) return complain(path, `${quote(String(step))} is not a step. Write "- command: …".`);
    const { type, ...written } = step;
    const word = [...KINDS.keys()].find((name) => name in written || name === type) ?? "command";
    const { [word]: value, ...others } = written;
    const { steps, ...attributes } = isObject(value) ? { ...others, ...value } : written;
    const kind = steps === undefined ? (KINDS.get(word) as Kind) : "group";
    return {
      kind,
      line: lineOf(path),
      attributes,
      steps: kind === "group" ? readSteps(steps, [...path, "steps"]) : [],
    };
  }

  const { steps, ...attributes } = isObject(root) ? root : { steps: root };
  return { kind: "pipeline", line: 1, attributes, steps: readSteps(steps, isObject(root) ? ["steps"] : []) };
}
