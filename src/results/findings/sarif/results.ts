// What one result says, with everything that it refers to by an index or an id looked up.
import type { FindingLevel, Severity } from "../../../common/severities.ts";
import { clipped } from "../../../common/words.ts";
import type { FindingLocation, FlowStep, ScannedRule } from "../scans.ts";
import type { PathFinder } from "./locations.ts";
import type { Location, Message, Result, Rule, Run } from "./schema.ts";

const LONGEST_NAME = 255;
const LONGEST_MESSAGE = 4096;
const LONGEST_HELP = 32 * 1024;
const MOST_TAGS = 20;
const MOST_FLOWS = 4;
const MOST_STEPS = 100;
const MOST_LINES = 1e9;

const NOT_PROBLEMS = ["pass", "notApplicable", "informational"];

export function isProblem({ kind, baselineState }: Result): boolean {
  return !NOT_PROBLEMS.includes(kind ?? "") && baselineState !== "absent";
}

export function isSuppressed({ suppressions }: Result): boolean {
  return suppressions.some(({ status }) => (status ?? "accepted") === "accepted");
}

/** Returns what finds a result's rule. A rule that the tool does not describe has only its id. */
export function ruleFinder({ tool }: Run): (result: Result) => Rule {
  const described = [tool.driver, ...tool.extensions].flatMap(({ rules }) => rules);
  const byId = new Map(described.map((rule) => [rule.id, rule]));
  return ({ ruleId, ruleIndex, rule: reference }) => {
    const { rules } = tool.extensions[reference?.toolComponent?.index ?? -1] ?? tool.driver;
    const id = ruleId ?? reference?.id;
    const indexed = rules[ruleIndex ?? reference?.index ?? -1];
    if (indexed && (!id || id === indexed.id || !byId.has(id))) return indexed;
    return byId.getOrInsertComputed(id ?? tool.driver.name, (name) => ({ id: name }));
  };
}

export function describeRule({ id, shortDescription, fullDescription, help, helpUri, properties }: Rule): ScannedRule {
  const title = shortDescription?.text;
  // ruff, for one, keeps its whole explanation in the description and repeats the message as the help.
  const [longest] = [help?.text ?? "", fullDescription?.markdown ?? fullDescription?.text ?? ""]
    .filter((text) => text !== title)
    .sort((a, b) => b.length - a.length);
  const explanation = help?.markdown || longest;
  const tags = Array.isArray(properties?.tags) ? properties.tags.filter((tag) => typeof tag === "string") : [];
  return {
    name: clipped(id, LONGEST_NAME),
    title: title ? clipped(title, LONGEST_NAME) : null,
    help: explanation ? clipped(explanation, LONGEST_HELP) : null,
    helpUrl: /^https?:\/\/\S{1,2000}$/i.test(helpUri ?? "") ? (helpUri ?? null) : null,
    tags: tags.slice(0, MOST_TAGS).map((tag) => clipped(tag, LONGEST_NAME)),
  };
}

/** A security severity is a score out of ten, in the bands of CVSS. */
export function severityOf(result: Result, rule: Rule): { level: FindingLevel; severity: Severity } {
  const stated = result.level ?? rule.defaultConfiguration?.level ?? "warning";
  const level = stated === "none" ? "note" : stated;
  const score = Number(result.properties?.["security-severity"] ?? rule.properties?.["security-severity"]);
  if (score >= 9) return { level, severity: "critical" };
  if (score >= 7) return { level, severity: "high" };
  if (score >= 4) return { level, severity: "medium" };
  return { level, severity: score > 0 ? "low" : level };
}

export function textOf(message: Message | null | undefined, run?: Run, rule?: Rule): string {
  if (!message) return "";
  const id = message.id ?? "";
  const stored = rule?.messageStrings?.[id] ?? run?.tool.driver.globalMessageStrings?.[id];
  const template = clipped(message.text ?? stored?.text ?? message.markdown ?? id, LONGEST_MESSAGE);
  const fill = (whole: string, index?: string): string => {
    return index ? (message.arguments[Number(index)]?.slice(0, LONGEST_MESSAGE) ?? whole) : whole.charAt(0);
  };
  // Without arguments, tools mean their braces as they are.
  const text = message.arguments.length > 0 ? template.replace(/\{(\d+)\}|\{\{|\}\}/g, fill) : template;
  // A link to one of the result's other locations is left as its words. `list[i](0)` is code, and no link.
  return clipped(text.replace(/(?<![\w\])])\[([^[\]]+)\]\(\d+\)/g, "$1"), LONGEST_MESSAGE);
}

export function placeOf(paths: PathFinder, run: Run, location: Location | null | undefined): FindingLocation {
  const { artifactLocation, region } = location?.physicalLocation ?? {};
  const { path = "", isInTree = false } = paths.find(run, artifactLocation) ?? {};
  const [line = null, last = null, startColumn = null, endColumn = null] = [
    region?.startLine,
    region?.endLine,
    region?.startColumn,
    region?.endColumn,
  ].map((number) => (number && number > 0 && number < MOST_LINES ? number : null));
  // A region that ends at the start of a line holds nothing of that line.
  const endsEarlier = line !== null && last !== null && last > line && endColumn === 1;
  const endLine = line && Math.max(line, (last ?? line) - Number(endsEarlier));
  return { path, isInTree: isInTree ? 1 : 0, line, endLine, startColumn, endColumn: endsEarlier ? null : endColumn };
}

export function flowsOf(paths: PathFinder, run: Run, { codeFlows }: Result): FlowStep[][] | undefined {
  const threads = codeFlows.flatMap(({ threadFlows }) => threadFlows).filter(({ locations }) => locations.length > 0);
  const flows = threads.slice(0, MOST_FLOWS).map(({ locations }) => {
    // Where the data ends up matters more than the middle of its way.
    const kept = locations.toSpliced(MOST_STEPS - 1, Math.max(locations.length - MOST_STEPS, 0));
    return kept.map((step) => {
      const location = step.location ?? run.threadFlowLocations[step.index ?? -1]?.location;
      const { path, line } = placeOf(paths, run, location);
      return { path, line, message: clipped(textOf(location?.message), LONGEST_NAME) };
    });
  });
  return flows.length > 0 ? flows : undefined;
}
