// What GitHub's rulesets say of tags and of who may bypass them, and how a repository there merges.
import * as v from "valibot";
import { allOf, quote } from "../../../common/words.ts";
import { BRANCHES, TAGS } from "../../../git/refs.ts";
import { whyNotPattern } from "../../../workflow/patterns.ts";
import type { MergeSettings, TagRule } from "../records.ts";
import type { HostApi } from "./api.ts";

const Globs = v.optional(v.array(v.string()), []);

const Ruleset = v.object({
  name: v.string(),
  target: v.optional(v.string(), "branch"),
  enforcement: v.string(),
  bypass_actors: v.nullish(v.array(v.unknown()), []),
  conditions: v.nullish(v.object({ ref_name: v.optional(v.object({ include: Globs, exclude: Globs })) })),
  rules: v.optional(v.array(v.object({ type: v.string() })), []),
});
type Ruleset = v.InferOutput<typeof Ruleset>;

const CARRIED_FOR_TAGS = ["creation", "update", "deletion", "non_fast_forward"];

/** In our patterns ? and + repeat the character before them. In GitHub's, ? is any character but a slash. */
export function patternOfGlob(glob: string): string {
  return glob.replaceAll("+", "\\+").replaceAll("?", "[!-.0-~]");
}

/** The rules for branches are read branch by branch, so only their patterns are returned. */
export async function readRulesets(
  github: HostApi,
  listed: { id: number }[],
  notes: string[],
): Promise<{ tagRules: TagRule[]; branchPatterns: string[] }> {
  const branchPatterns: string[] = [];
  const rules = new Map<string, TagRule>();
  for (const { id } of listed) {
    const ruleset = await github.get(`/rulesets/${id}`, Ruleset);
    if (ruleset.enforcement !== "active") continue;
    // GitHub gives roles, teams and apps by their numbers, which mean nothing here.
    if (ruleset.bypass_actors.length > 0) {
      notes.push(`Those who may bypass the ruleset ${quote(ruleset.name)} did not come. Add them to its rules here.`);
    }
    if (ruleset.target === "branch") {
      const globs = (ruleset.conditions?.ref_name?.include ?? []).filter((glob) => glob !== "~DEFAULT_BRANCH");
      branchPatterns.push(...globs.map((glob) => (glob === "~ALL" ? "**" : glob.replace(BRANCHES, ""))));
    } else if (ruleset.target !== "tag")
      notes.push(`The ruleset ${quote(ruleset.name)} did not come: there is no such rule here.`);
    for (const rule of ruleset.target === "tag" ? tagRulesOf(ruleset, notes) : []) {
      if (!rules.get(rule.pattern)?.restrict_creation) rules.set(rule.pattern, rule);
    }
  }
  return { tagRules: [...rules.values()], branchPatterns };
}

function tagRulesOf({ name, rules, conditions }: Ruleset, notes: string[]): TagRule[] {
  const { include = [], exclude = [] } = conditions?.ref_name ?? {};
  const types = rules.map(({ type }) => type);
  const patterns = include.map((glob) => (glob === "~ALL" ? "**" : patternOfGlob(glob.replace(TAGS, ""))));
  const unreadable = patterns.filter((pattern) => whyNotPattern(pattern) !== undefined);
  const lost = [
    ...types.filter((type) => !CARRIED_FOR_TAGS.includes(type)),
    ...exclude.map((glob) => `its exception for ${glob}`),
    ...unreadable.map((pattern) => `its pattern ${pattern}`),
  ];
  if (lost.length > 0) notes.push(`The ruleset ${quote(name)} comes without ${allOf(lost)}.`);
  if (!types.some((type) => CARRIED_FOR_TAGS.includes(type))) return [];
  const readable = patterns.filter((pattern) => !unreadable.includes(pattern));
  return readable.map((pattern) => ({ pattern, restrict_creation: types.includes("creation") }));
}

const Switch = v.nullish(v.boolean());
const Merging = v.object({
  allow_merge_commit: Switch,
  allow_squash_merge: Switch,
  allow_rebase_merge: Switch,
  delete_branch_on_merge: Switch,
});

/** None if GitHub keeps them from the token, as it does from one that cannot write. */
export async function readMergeSettings(github: HostApi): Promise<MergeSettings[]> {
  const theirs = await github.get("", Merging);
  const allowed = {
    merge: theirs.allow_merge_commit,
    squash: theirs.allow_squash_merge,
    rebase: theirs.allow_rebase_merge,
  };
  const methods = (["merge", "squash", "rebase"] as const).filter((method) => allowed[method]);
  const deletes = theirs.delete_branch_on_merge === true;
  return methods.length === 0 ? [] : [{ methods, delete_branch_on_merge: deletes }];
}

/** The pattern that matches this branch alone. */
export function patternOfBranch(branch: string): string {
  return branch.replace(/\+|^!/g, "\\$&");
}
