// Reads what protects a branch on GitHub into one of our rules, noting each part that has no equivalent.

import * as v from "valibot";
import { messageOf } from "../../../common/refusal.ts";
import { allOf } from "../../../common/words.ts";
import type { BranchRule } from "../records.ts";
import { unlessDenied } from "./api.ts";
import { closedToPushes } from "./direct-pushes.ts";
import { patternOfBranch } from "./rulesets.ts";
import type { SettingsReader } from "./settings-reader.ts";

const Switches = v.optional(v.record(v.string(), v.unknown()), {});

const Protection = v.looseObject({
  required_status_checks: v.optional(v.object({ contexts: v.array(v.string()), strict: v.optional(v.boolean()) })),
  required_pull_request_reviews: Switches,
  required_conversation_resolution: v.optional(v.object({ enabled: v.boolean() })),
});
type Protection = v.InferOutput<typeof Protection>;
const Allowances = v.optional(
  v.object({
    users: v.optional(v.array(v.object({ login: v.string() })), []),
    teams: v.optional(v.array(v.object({ slug: v.string() })), []),
    apps: v.optional(v.array(v.object({ slug: v.string() })), []),
  }),
  {},
);
const Rule = v.object({ type: v.string(), parameters: Switches });
type Rule = v.InferOutput<typeof Rule>;

/** Every protected branch here has these. */
const ALWAYS_ON = ["deletion", "non_fast_forward", "enforce_admins"];
const CARRIED = [
  "pull_request",
  "required_status_checks",
  "merge_queue",
  "lock_branch",
  "update",
  "required_approving_review_count",
  "dismiss_stale_reviews",
  "require_code_owner_reviews",
  "require_code_owner_review",
  "dismiss_stale_reviews_on_push",
  "strict",
  "strict_required_status_checks_policy",
  "required_conversation_resolution",
  "required_review_thread_resolution",
];
/** A branch may have a classic protection rule, rulesets, or both. All of them apply. */
export async function readBranchRule(reader: SettingsReader, branch: string): Promise<BranchRule> {
  const { api: github, notes } = reader;
  const name = encodeURIComponent(branch);
  const classic = await github.get(`/branches/${name}/protection`, Protection).catch((error) => {
    // GitHub also answers 404 to a token that may not look.
    if (!/Branch not protected/.test(messageOf(error))) reader.isWhole = false;
    return unlessDenied(error);
  });
  const rules = (await github.all(`/rules/branches/${name}`, Rule).catch(unlessDenied)) ?? [];
  if (!classic && rules.length === 0) {
    notes.push(
      `What protects ${branch} could not be read. It is protected here, with no required checks or approvals.`,
    );
  }

  const parametersOf = (type: string) => rules.filter((rule) => rule.type === type).map(({ parameters }) => parameters);
  const reviews = [classic?.required_pull_request_reviews ?? {}, ...parametersOf("pull_request")];
  const checks = parametersOf("required_status_checks");
  const contexts = checks.flatMap((each) =>
    v.parse(v.array(v.object({ context: v.string() })), each.required_status_checks),
  );
  const required_checks = [
    ...new Set([...(classic?.required_status_checks?.contexts ?? []), ...contexts.map(({ context }) => context)]),
  ];
  const queue = required_checks.length > 0 ? parametersOf("merge_queue")[0] : undefined;

  const lost = rulesWithoutEquivalent(classic, rules, [...reviews, ...checks]);
  if (parametersOf("merge_queue").length > 0 && !queue) lost.add("a merge queue with no required check");
  if (lost.size > 0) {
    notes.push(`The protection of ${branch} comes without ${allOf(lost)}: there is no such rule here.`);
  }

  const needsPull = Object.keys(reviews[0] ?? {}).length > 0 || reviews.length > 1;
  const isLocked = Object(classic?.lock_branch).enabled === true || parametersOf("update").length > 0;
  const hasOtherRules = rules.length + required_checks.length > 0;
  const bypass = readBypass(branch, classic, { needsPull, isLocked, hasOtherRules }, notes);

  const rule = {
    pattern: patternOfBranch(branch),
    bypass,
    require_resolved_threads:
      Boolean(classic?.required_conversation_resolution?.enabled) ||
      reviews.some((each) => each.required_review_thread_resolution),
    require_up_to_date:
      Boolean(classic?.required_status_checks?.strict) ||
      checks.some((each) => each.strict_required_status_checks_policy),
    required_checks,
    required_approvals: Math.max(...reviews.map((each) => Number(each.required_approving_review_count ?? 0))),
    dismiss_stale_approvals: reviews.some((each) => each.dismiss_stale_reviews || each.dismiss_stale_reviews_on_push),
    require_code_owners: reviews.some((each) => each.require_code_owner_reviews || each.require_code_owner_review),
    queue_timeout_minutes: queue && (Number(queue.check_response_timeout_minutes) || 60),
  };
  return needsPull || classic?.restrictions || isLocked ? closedToPushes(rule, notes) : rule;
}

/** By GitHub's names for them. `parameters` are those of the rules for reviews and checks. */
function rulesWithoutEquivalent(classic: Protection | undefined, rules: Rule[], parameters: object[]): Set<string> {
  const inForce = [
    ...Object.entries(classic ?? {}).flatMap(([key, value]) => (Object(value).enabled ? key : [])),
    ...[classic?.required_status_checks ?? {}, ...parameters].flatMap((switches) => {
      return Object.entries(switches).flatMap(([key, value]) => (value === true ? key : []));
    }),
    ...rules.map(({ type }) => type),
  ];
  return new Set(inForce).difference(new Set([...ALWAYS_ON, ...CARRIED]));
}

/** The users who may bypass the rule here. Anybody else whom GitHub spares is noted. */
function readBypass(
  branch: string,
  classic: Protection | undefined,
  { needsPull, isLocked, hasOtherRules }: { needsPull: boolean; isLocked: boolean; hasOtherRules: boolean },
  notes: string[],
): string[] {
  // On GitHub they are spared only the reviews, and here they would be spared the whole rule.
  const allowed = v.parse(Allowances, classic?.required_pull_request_reviews.bypass_pull_request_allowances);
  const pushers = classic?.restrictions ? v.parse(Allowances, classic.restrictions) : undefined;
  const mayPush = (login: string): boolean => !pushers || pushers.users.some((user) => user.login === login);
  const spared = (needsPull ? allowed : pushers)?.users.map(({ login }) => login) ?? [];
  const bypass = hasOtherRules || isLocked ? [] : spared.filter(mayPush);
  const leftOf = ({ users, teams, apps }: typeof allowed): string[] => [
    ...users.map(({ login }) => login).filter((login) => !bypass.includes(login)),
    ...[...teams, ...apps].map(({ slug }) => slug),
  ];
  const left = leftOf(allowed);
  if (left.length > 0) {
    notes.push(`${allOf(left)} may skip the reviews of ${branch} on GitHub. Here, add who may bypass all of its rule.`);
  }

  if (pushers && !needsPull && !isLocked && leftOf(pushers).length > 0) {
    notes.push(`${allOf(leftOf(pushers))} may push to ${branch} on GitHub. Here, add who may bypass all of its rule.`);
  }
  if (pushers || isLocked) {
    notes.push(
      `GitHub limits who can merge into ${branch}. Here any writer can merge a pull request that meets its rule.`,
    );
  }
  return bypass;
}
