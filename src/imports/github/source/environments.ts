// Reads an environment's protection on GitHub into our terms.

import * as v from "valibot";
import { allOf, quote } from "../../../common/words.ts";
import { TAGS } from "../../../git/refs.ts";
import type { Environment } from "../records.ts";
import { patternOfBranch, patternOfGlob } from "./rulesets.ts";
import type { SettingsReader } from "./settings-reader.ts";

const Reviewer = v.object({ reviewer: v.object({ login: v.optional(v.string()), slug: v.optional(v.string()) }) });
const EnvironmentRule = v.object({
  type: v.string(),
  wait_timer: v.optional(v.number()),
  prevent_self_review: v.optional(v.boolean()),
  reviewers: v.optional(v.array(Reviewer), []),
});
export const TheirEnvironment = v.object({
  name: v.string(),
  protection_rules: v.optional(v.array(EnvironmentRule), []),
  deployment_branch_policy: v.nullish(v.object({ protected_branches: v.boolean() })),
});
export type TheirEnvironment = v.InferOutput<typeof TheirEnvironment>;
const BranchPolicy = v.object({ name: v.string(), type: v.optional(v.string()) });

const NO_BRANCH = "!**";

export function environmentPath(name: string): string {
  return `/environments/${encodeURIComponent(name)}`;
}

export async function readEnvironment(
  reader: SettingsReader,
  theirs: TheirEnvironment,
  protectedBranches: string[],
): Promise<Environment> {
  const branches = await deployableBranches(reader, theirs, protectedBranches);
  return { name: theirs.name, branches, ...rulesOf(theirs, reader.notes) };
}

/** As our patterns, of which none means any branch. */
async function deployableBranches(
  reader: SettingsReader,
  { name, deployment_branch_policy: policy }: TheirEnvironment,
  protectedBranches: string[],
): Promise<string[]> {
  if (!policy) return [];
  if (policy.protected_branches) return protectedBranches.map(patternOfBranch);
  const path = `${environmentPath(name)}/deployment-branch-policies`;
  const policies = await reader.guards(`branches of ${name}`, path, BranchPolicy, "branch_policies");
  const patterns = policies.map(({ type, name: glob }) => {
    const pattern = patternOfGlob(glob);
    return type === "tag" ? TAGS + pattern : pattern;
  });
  return patterns.length > 0 ? patterns : [NO_BRANCH];
}

function rulesOf(theirs: TheirEnvironment, notes: string[]): Omit<Environment, "name" | "branches"> {
  const { name, protection_rules: rules } = theirs;
  const reviewers = rules.flatMap((rule) => rule.reviewers).map(({ reviewer }) => reviewer);
  const teams = reviewers.flatMap(({ slug }) => slug ?? []);
  const others = rules.filter(({ type }) => !["wait_timer", "required_reviewers", "branch_policy"].includes(type));
  if (teams.length > 0) notes.push(`Reviewers here are users. Add the members of ${allOf(teams)} to ${quote(name)}.`);
  if (others.length > 0) notes.push(`An app guards ${quote(name)} on GitHub. Here it needs a reviewer instead.`);
  if (reviewers.length > 0 && !rules.some((rule) => rule.prevent_self_review)) {
    notes.push(`A reviewer of ${quote(name)} cannot approve their own run here, as they can on GitHub.`);
  }
  return {
    needs_review: reviewers.length + others.length > 0,
    reviewers: reviewers.flatMap(({ login }) => login ?? []),
    wait_minutes: Math.max(0, ...rules.map(({ wait_timer }) => wait_timer ?? 0)),
  };
}
