// Reads a repository's settings on GitHub into our terms, noting each part that has none.

import * as v from "valibot";
import { messageOf } from "../../../common/refusal.ts";
import { allOf, quote } from "../../../common/words.ts";
import { TAGS } from "../../../git/refs.ts";
import type { BranchRule, Environment, Records, Variable } from "../records.ts";
import { type HostApi, unlessDenied } from "./api.ts";
import { closedToPushes } from "./direct-pushes.ts";
import { describeRulesLeft } from "./patterns.ts";
import { patternOfGlob, readMergeSettings, readRulesets } from "./rulesets.ts";

export type SecretName = { name: string; environment?: string };

export type Settings = {
  records: Pick<
    Records,
    "branch_rules" | "tag_rules" | "merge_settings" | "default_token" | "environments" | "variables" | "webhooks"
  >;
  secrets: SecretName[];
  notes: string[];
  /** Whether every rule and variable could be read. If not, what seems to have been changed or removed may not have been. */
  isWhole: boolean;
};

export const Named = v.object({ name: v.string() });
const Valued = v.object({ name: v.string(), value: v.string() });
const Switches = v.optional(v.record(v.string(), v.unknown()), {});

const Protection = v.looseObject({
  required_status_checks: v.optional(v.object({ contexts: v.array(v.string()), strict: v.optional(v.boolean()) })),
  required_pull_request_reviews: Switches,
  required_conversation_resolution: v.optional(v.object({ enabled: v.boolean() })),
});
const Allowances = v.optional(
  v.object({
    users: v.optional(v.array(v.object({ login: v.string() })), []),
    teams: v.optional(v.array(v.object({ slug: v.string() })), []),
    apps: v.optional(v.array(v.object({ slug: v.string() })), []),
  }),
  {},
);
const Rule = v.object({ type: v.string(), parameters: Switches });

const Reviewer = v.object({ reviewer: v.object({ login: v.optional(v.string()), slug: v.optional(v.string()) }) });
const EnvironmentRule = v.object({
  type: v.string(),
  wait_timer: v.optional(v.number()),
  prevent_self_review: v.optional(v.boolean()),
  reviewers: v.optional(v.array(Reviewer), []),
});
const TheirEnvironment = v.object({
  name: v.string(),
  protection_rules: v.optional(v.array(EnvironmentRule), []),
  deployment_branch_policy: v.nullish(v.object({ protected_branches: v.boolean() })),
});
type TheirEnvironment = v.InferOutput<typeof TheirEnvironment>;
const BranchPolicy = v.object({ name: v.string(), type: v.optional(v.string()) });

const TokenSettings = v.object({ default_workflow_permissions: v.string() });

const Hook = v.object({
  type: v.optional(v.string(), "Repository"),
  id: v.number(),
  events: v.array(v.string()),
  config: v.object({ url: v.optional(v.string()) }),
});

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
const NO_BRANCH = "!**";

/** Most settings take a token that administers the repository. The rest can move without them. */
export class SettingsReader {
  isWhole = true;

  constructor(
    readonly api: HostApi,
    readonly notes: string[] = [],
  ) {}

  /** What the token may not read is noted, and comes back empty. Any other failure is thrown. */
  guards<Shape extends v.GenericSchema>(
    what: string,
    path: string,
    shape: Shape,
    key?: string,
  ): Promise<v.InferOutput<Shape>[]> {
    return this.api.all(path, shape, key).catch((error) => {
      unlessDenied(error);
      this.isWhole = false;
      this.notes.push(`The ${what} could not be read, and did not come. Import again with an administrator's token.`);
      return [];
    });
  }

  /** For what nothing else has to wait for, so no failure is thrown. */
  list<Shape extends v.GenericSchema>(
    what: string,
    path: string,
    shape: Shape,
    key?: string,
  ): Promise<v.InferOutput<Shape>[]> {
    return this.guards(what, path, shape, key).catch((error) => {
      this.isWhole = false;
      this.api.listener.leftOut(`The ${what}: ${messageOf(error)}`);
      return [];
    });
  }
}

/** For webhooks and the names of secrets, which are only ever added, so a gap in them misleads nobody. */
export function asideFrom({ api, notes }: SettingsReader): SettingsReader {
  return new SettingsReader(api, notes);
}

/** Gitea's hooks for Slack and the like speak those services' own formats. */
export async function readWebhooks(reader: SettingsReader): Promise<Records["webhooks"]> {
  const hooks = await asideFrom(reader).list("webhooks", "/hooks", Hook);
  const isPlain = ({ type }: { type: string }): boolean => /^(repository|gitea|forgejo|gogs|)$/i.test(type);
  for (const { type } of hooks.filter((hook) => !isPlain(hook)))
    reader.notes.push(`A webhook for ${type} did not come.`);
  return hooks
    .filter(isPlain)
    .flatMap(({ id, events, config: { url } }) => (url && URL.canParse(url) ? { id, url, events } : []));
}

export async function readSettings(
  github: HostApi,
  repository: { fullName: string; isInOrganisation: boolean },
  inherited: string[],
): Promise<Settings> {
  const reader = new SettingsReader(github);
  const { notes } = reader;
  const aside = asideFrom(reader);

  const branches = (await reader.guards("protected branches", "/branches?protected=true", Named)).map(
    ({ name }) => name,
  );
  const branch_rules: BranchRule[] = [];
  for (const branch of branches) branch_rules.push(await readBranchRule(reader, branch));
  const rulesets = await github.all("/rulesets", v.object({ id: v.number() })).catch(unlessDenied);
  const { tagRules: tag_rules, branchPatterns } = await readRulesets(github, rulesets ?? [], notes);
  notes.push(...(await describeRulesLeft(github, repository.fullName, { branches, ofRulesets: branchPatterns })));
  const merge_settings = await readMergeSettings(github);
  const token = await github.get("/actions/permissions/workflow", TokenSettings).catch(unlessDenied);
  const default_token = token?.default_workflow_permissions === "write" ? ["write" as const] : [];
  const keys = (await github.all("/keys", v.object({ title: v.string() })).catch(unlessDenied)) ?? [];
  if (keys.length > 0) {
    const titles = allOf(keys.map(({ title }) => title));
    notes.push(`Deploy keys do not come: ${titles}. Add those that are still in use with: reviewos deploy-key add`);
  }

  const variables: Variable[] = await reader.list("variables", "/actions/variables", Valued, "variables");
  const secrets: SecretName[] = await aside.list("names of secrets", "/actions/secrets", Named, "secrets");
  if (repository.isInOrganisation) {
    const shared = await reader.list(
      "organisation's variables",
      "/actions/organization-variables",
      Valued,
      "variables",
    );
    const taken = [...inherited, ...variables.map(({ name }) => name)];
    variables.push(...shared.filter(({ name }) => !taken.includes(name)));
    const names = await aside.list(
      "names of the organisation's secrets",
      "/actions/organization-secrets",
      Named,
      "secrets",
    );
    secrets.push(...names);
  }

  const environments: Environment[] = [];
  for (const theirs of await reader.guards("environments", "/environments", TheirEnvironment, "environments")) {
    const { name } = theirs;
    const path = environmentPath(name);
    const inIt = <Item>(items: Item[]): Item[] => items.map((item) => ({ ...item, environment: name }));
    environments.push({
      name,
      branches: await deployableBranches(reader, theirs, branches),
      ...rulesOf(theirs, notes),
    });
    variables.push(...inIt(await reader.list(`variables of ${name}`, `${path}/variables`, Valued, "variables")));
    secrets.push(...inIt(await aside.list(`names of the secrets of ${name}`, `${path}/secrets`, Named, "secrets")));
  }

  const webhooks = await readWebhooks(reader);
  return {
    records: { branch_rules, tag_rules, merge_settings, default_token, environments, variables, webhooks },
    secrets,
    notes,
    isWhole: reader.isWhole,
  };
}

function environmentPath(name: string): string {
  return `/environments/${encodeURIComponent(name)}`;
}

/** As our patterns, of which none means any branch. */
async function deployableBranches(
  reader: SettingsReader,
  { name, deployment_branch_policy: policy }: TheirEnvironment,
  protectedBranches: string[],
): Promise<string[]> {
  if (!policy) return [];
  if (policy.protected_branches) return protectedBranches.map(asPattern);
  const path = `${environmentPath(name)}/deployment-branch-policies`;
  const policies = await reader.guards(`branches of ${name}`, path, BranchPolicy, "branch_policies");
  const patterns = policies.map(({ type, name: glob }) => {
    const pattern = patternOfGlob(glob);
    return type === "tag" ? TAGS + pattern : pattern;
  });
  return patterns.length > 0 ? patterns : [NO_BRANCH];
}

function asPattern(branch: string): string {
  return branch.replace(/\+|^!/g, "\\$&");
}

/** A branch may have a classic protection rule, rulesets, or both. All of them apply. */
async function readBranchRule(reader: SettingsReader, branch: string): Promise<BranchRule> {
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

  const inForce = [
    ...Object.entries(classic ?? {}).flatMap(([key, value]) => (Object(value).enabled ? key : [])),
    ...[classic?.required_status_checks ?? {}, ...reviews, ...checks].flatMap((switches) => {
      return Object.entries(switches).flatMap(([key, value]) => (value === true ? key : []));
    }),
    ...rules.map(({ type }) => type),
  ];
  const lost = new Set(inForce).difference(new Set([...ALWAYS_ON, ...CARRIED]));
  if (parametersOf("merge_queue").length > 0 && !queue) lost.add("a merge queue with no required check");
  if (lost.size > 0) {
    notes.push(`The protection of ${branch} comes without ${allOf(lost)}: there is no such rule here.`);
  }

  // On GitHub they are spared only the reviews, and here they would be spared the whole rule.
  const allowed = v.parse(Allowances, classic?.required_pull_request_reviews.bypass_pull_request_allowances);
  const pushers = classic?.restrictions ? v.parse(Allowances, classic.restrictions) : undefined;
  const isLocked = Object(classic?.lock_branch).enabled === true || parametersOf("update").length > 0;
  const needsPull = Object.keys(reviews[0] ?? {}).length > 0 || reviews.length > 1;
  const mayPush = (login: string): boolean => !pushers || pushers.users.some((user) => user.login === login);
  const spared = (needsPull ? allowed : pushers)?.users.map(({ login }) => login) ?? [];
  const bypass = rules.length + required_checks.length === 0 && !isLocked ? spared.filter(mayPush) : [];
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

  const rule = {
    pattern: asPattern(branch),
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
  return needsPull || pushers || isLocked ? closedToPushes(rule, notes) : rule;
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
