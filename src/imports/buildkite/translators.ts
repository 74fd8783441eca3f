// The attributes whose translation takes more than a line. `attributes.ts` says what each becomes.
import type * as v from "valibot";
import { type Json, type JsonObject, lookUp, mapValues } from "../../common/json.ts";
import { allOf } from "../../common/words.ts";
import { MOST_ARTIFACT_GLOBS, MOST_COPIES, MOST_RETRIES } from "../../workflow/schema/extensions.ts";
import { translateCondition, Untranslatable } from "./conditions.ts";
import type { Draft } from "./draft.ts";
import type * as shapes from "./shapes.ts";
import * as variables from "./variables.ts";

type Read<Name extends keyof typeof shapes> = v.InferOutput<(typeof shapes)[Name]>;

/** What to do about each subcommand of `buildkite-agent` that is left in a command. */
export const AGENT_COMMANDS: Record<string, string> = {
  annotate: "Append Markdown to $GITHUB_STEP_SUMMARY.",
  artifact: "Use artifact-paths to keep a file, and reviewos-download NAME to fetch it.",
  cache: "Use actions/cache.",
  lock: "Use concurrency-group.",
  oidc: "Use reviewos-oidc, with the permission id-token: write.",
  pipeline: "Use reviewos-upload, which takes jobs in our own syntax.",
  secret: "Pass ${{ secrets.NAME }} in env.",
};

export function label(text: string, draft: Draft): void {
  const emoji = /(?<![^\s:]):([\w+-]+|\{\{[^{}]*\}\}):(?![^\s:])/g;
  const words = text.replace(emoji, "").trim() || text.replace(emoji, "$1 ");
  draft.label = words.replace(/\s+/g, " ").trim();
  if (draft.label) draft.job.name = variables.fillIn(draft.label, draft);
}

export function commands(lines: string[], draft: Draft): void {
  for (const line of lines) {
    const rewritten = line.replace(/\bbuildkite-agent meta-data (?=[gs]et\b)/g, "reviewos-meta ");
    if (rewritten !== line) draft.changes("buildkite-agent meta-data is now reviewos-meta, which has no --default.");
    for (const [call, name = ""] of rewritten.matchAll(/\bbuildkite-agent ([a-z-]+)/g)) {
      draft.loses(`${call} does not exist here. ${lookUp(AGENT_COMMANDS, name) ?? "Remove it."}`);
    }
    draft.commands.push(variables.interpolateCommand(rewritten, draft).trimEnd());
  }
}

export function env(values: Record<string, string>, draft: Draft): void {
  for (const [name, value] of Object.entries(values)) {
    const pieces = variables.interpolate(value, draft);
    if (draft.kind === "pipeline") draft.shared.env.set(name, pieces);
    if (/[$\\]\$\{?\w/.test(value)) draft.changes(`The $ in ${name} is only a character: no variable is filled in.`);
    draft.env[name] = variables.asTemplate(pieces);
  }
}

export function secrets(keys: Record<string, string>, draft: Draft): void {
  const names = mapValues(keys, (key) => {
    return key
      .toUpperCase()
      .replace(/\W/g, "_")
      .replace(/^(?=\d|GITHUB_|REVIEWOS_)/, "SECRET_");
  });
  for (const [variable, name] of Object.entries(names)) draft.env[variable] = `\${{ secrets.${name} }}`;
  draft.changes(`Set ${allOf(new Set(Object.values(names)))} among the repository's secrets.`);
}

export function agents(tags: Record<string, string>, draft: Draft): void {
  for (const [name, written] of Object.entries(tags)) {
    const value = variables.fillIn(written, draft);
    if (value.includes("*") || !value.trim()) draft.loses(`${name}=${written} is left out: a tag matches exactly.`);
    else if (name !== "queue") draft.extend("agents", { [name]: value });
    else draft.job["runs-on"] = value === "default" ? undefined : value;
  }
}

export function condition(source: string, draft: Draft): void {
  try {
    const translated = translateCondition(source, draft);
    if (translated) draft.conditions.push(translated);
  } catch (error) {
    if (!(error instanceof Untranslatable)) throw error;
    // Either way, nothing runs that the condition might have prevented.
    draft.isHeld = !["wait", "block", "input"].includes(draft.kind);
    const outcome = draft.isHeld ? "It is skipped, with what needs it, until you write one" : "It now always applies";
    draft.loses(`The condition is not translated, because ${error.message}. ${outcome}.`);
  }
}

export function dependsOn(dependencies: Read<"Dependencies">, draft: Draft): void {
  draft.dependsOn = dependencies.map(({ step }) => step);
  const tolerated = dependencies.filter(({ allow_failure }) => allow_failure);
  if (tolerated.length === 0) return;
  if (tolerated.length === dependencies.length) draft.extensions["allow-dependency-failure"] = true;
  else draft.changes("allow_failure applies to all of a job's needs or to none, so all of them now have to pass.");
}

export function branches(words: string[], draft: Draft): void {
  const patterns = words.flatMap((text) => variables.fillInPattern(text, draft).split(/\s+/)).filter(Boolean);
  if (patterns.some((pattern) => /^v[\d*]/.test(pattern))) draft.changes("It does not match tags. For those, use if.");
  const ours = patterns.map((text) => (text === "*" ? text : text.replace(/[+?[\\]/g, "\\$&").replace(/\*+/g, "**")));
  if (ours.length > 0) draft.extensions.branches = ours;
}

export function ifChanged({ include, exclude }: Read<"Changes">, draft: Draft): void {
  const convert = (glob: string): string[] => {
    // In our patterns ? and + repeat the character before them.
    const widened = variables.fillInPattern(glob, draft).replace(/(?<!\\)(\?|\[\^[^\]]*\])+/g, "*");
    if (widened !== glob) draft.changes(`${glob} is now the wider ${widened}.`);
    return expandBraces(widened.replace(/(?<!\\)\+|^!/g, "\\$&").replace(/^\.\//, ""));
  };
  draft.extensions["if-changed"] = [...include.flatMap(convert), ...exclude.flatMap(convert).map((glob) => `!${glob}`)];
}

const MOST_ALTERNATIVES = 1000;

function expandBraces(glob: string): string[] {
  const innermost = /^(.*?)(?<!\\)\{([^{}]*)\}(.*)$/s;
  let globs = [glob];
  while (globs.length <= MOST_ALTERNATIVES && globs.some((one) => innermost.test(one))) {
    globs = globs.flatMap((one) => {
      const [, before, choices, after] = innermost.exec(one) ?? [];
      return choices === undefined ? one : choices.split(/(?<!\\),/).map((choice) => `${before}${choice}${after}`);
    });
  }
  return globs.length > MOST_ALTERNATIVES ? [glob.replace(/\{.*\}/s, "**")] : [...new Set(globs)];
}

export function artifactPaths(lists: string[], draft: Draft): void {
  const globs = lists.flatMap((list) => list.split(/[;\n]/)).map((glob) => variables.fillInPattern(glob.trim(), draft));
  const isInside = (glob: string): boolean => !/^([/\\~]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i.test(glob);
  const kept = globs.filter((glob) => glob && isInside(glob)).slice(0, MOST_ARTIFACT_GLOBS);
  const dropped = globs.filter((glob) => glob && !kept.includes(glob));
  if (dropped.length > 0) {
    draft.loses(`Up to ${MOST_ARTIFACT_GLOBS} globs within the checkout are kept, which leaves out ${allOf(dropped)}.`);
  }
  if (kept.length > 0) draft.extensions["artifact-paths"] = kept;
}

export function parallelism(copies: number, draft: Draft): void {
  if (copies > MOST_COPIES) draft.changes(`There are ${MOST_COPIES} copies, which is the limit.`);
  draft.extensions.parallelism = Math.min(copies, MOST_COPIES);
  Object.assign(draft.env, variables.PARALLEL_VARIABLES);
}

export function matrix({ setup, adjustments }: Read<"Matrix">, draft: Draft): void {
  const isInProduct = (values: JsonObject): boolean => {
    return Object.entries(values).every(([name, value]) => setup[name]?.includes(String(value)));
  };
  const include = adjustments.filter((entry) => !entry.skip && !isInProduct(entry.with)).map((entry) => entry.with);
  const axes = Object.entries(setup).filter(([, values]) => values.length > 0);
  const values = { ...Object.fromEntries(axes), include: include.length > 0 ? include : undefined };
  draft.job.strategy = { "fail-fast": false, matrix: values };

  const ours = adjustments.flatMap((entry) => {
    const changes = { skip: entry.skip || undefined, "soft-fail": toleratedStatuses(entry.soft_fail) };
    return (changes.skip ?? changes["soft-fail"]) ? [{ with: entry.with, ...changes }] : [];
  });
  if (ours.length > 0) draft.extensions.adjustments = ours;
}

function isExitStatus(status: unknown): status is number {
  return typeof status === "number" && status >= 1 && status <= 255;
}

export function toleratedStatuses(rules: Read<"SoftFail">): Json | undefined {
  if (!Array.isArray(rules)) return rules || undefined;
  const statuses = rules.flatMap(({ exit_status }) => exit_status);
  if (statuses.includes("*")) return true;
  return statuses.some(isExitStatus) ? statuses.filter(isExitStatus) : undefined;
}

export function retry({ automatic: rules, manual }: Read<"Retry">, draft: Draft): void {
  if (!manual.allowed) draft.extend("retry", { manual: manual.reason || false });
  if (!manual.permit_on_passed) draft.changes("A job that has passed can still be run again.");
  const wanted = rules.filter(({ limit }) => limit > 0);
  if (wanted.length === 0) return;

  const limits = new Set(rules.map(({ limit }) => limit));
  const attempts = Math.min(Math.max(...limits), MOST_RETRIES);
  if (limits.size > 1 || !limits.has(attempts)) draft.changes(`The rules now share one limit, of ${attempts}.`);
  const isBySignal = (rule: (typeof rules)[number]): boolean => (rule.signal ?? rule.signal_reason ?? "*") !== "*";
  if (wanted.some(isBySignal)) draft.changes("A rule about a signal now retries a job whose runner was lost.");

  const statuses = wanted.flatMap((rule) =>
    isBySignal(rule) && rule.exit_status.includes("*") ? [] : rule.exit_status,
  );
  const named = [...new Set(statuses.filter(isExitStatus))];
  const narrowing = named.length > 0 ? { "exit-status": named } : { "lost-runner": true };
  draft.extend("retry", { attempts, ...(statuses.includes("*") ? {} : narrowing) });
}

export function fields(written: Read<"Fields">, draft: Draft): void {
  const ours = written.map(({ key, text, select, options, required, default: defaults, multiple, format }) => {
    if (multiple) draft.changes(`Only one option of ${key} can be chosen.`);
    if (format) draft.changes(`The format of ${key} is not checked.`);
    const choices = options?.map(({ value }) => value);
    return {
      key: key.replace(/[^\w-]|^(?=[\d-])/g, "_"),
      label: text ?? select,
      type: choices ? "select" : "string",
      options: choices,
      required,
      default: defaults.find((value) => choices?.includes(value) ?? true),
    };
  });
  draft.extend("block", { fields: ours });
}

export function triggeredBuild({ branch, commit, env, meta_data, message }: Read<"Build">, draft: Draft): void {
  const fillIn = (text: string): string => variables.fillIn(text, draft);
  // Unless it is told otherwise, a triggered run is of this run's own ref and commit.
  const unlessOwn = (text?: string): string | undefined => {
    return !text || /^(HEAD|\$\{?BUILDKITE_(BRANCH|COMMIT)\}?)$/.test(text) ? undefined : fillIn(text);
  };
  if (message) draft.changes("A triggered run has its commit's message.");
  draft.extend("trigger", {
    ref: unlessOwn(branch),
    commit: unlessOwn(commit),
    env: env && mapValues(env, fillIn),
    metadata: meta_data && mapValues(meta_data, fillIn),
  });
}
