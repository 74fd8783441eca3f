// Reads a repository's settings on Gitea into our terms, noting each part that has none.
import * as v from "valibot";
import { allOf } from "../../common/words.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";
import type { BranchRule, MergeSettings } from "../github/records.ts";
import { type HostApi, unlessDenied } from "../github/source/api.ts";
import { closedToPushes } from "../github/source/direct-pushes.ts";
import { patternOfGlob } from "../github/source/rulesets.ts";
import { readWebhooks, type Settings } from "../github/source/settings.ts";
import { asideFrom, Named, SettingsReader } from "../github/source/settings-reader.ts";
import type { SourceRepository } from "../source.ts";

export const Variable = v.pipe(
  v.object({ name: v.string(), data: v.string() }),
  v.transform(({ name, data }) => ({ name, value: data })),
);

const Switch = v.optional(v.boolean(), false);

const Protection = v.looseObject({
  rule_name: v.string(),
  enable_push: Switch,
  enable_push_whitelist: Switch,
  push_whitelist_usernames: v.nullish(v.array(v.string()), []),
  push_whitelist_teams: v.nullish(v.array(v.string()), []),
  push_whitelist_deploy_keys: Switch,
  enable_status_check: Switch,
  status_check_contexts: v.nullish(v.array(v.string()), []),
  required_approvals: v.number(),
  dismiss_stale_approvals: Switch,
  ignore_stale_approvals: Switch,
  block_on_outdated_branch: Switch,
});

const NOT_CARRIED = [
  "enable_force_push",
  "enable_merge_whitelist",
  "enable_approvals_whitelist",
  "block_on_official_review_requests",
  "require_signed_commits",
  "protected_file_patterns",
  "unprotected_file_patterns",
];

const Merging = v.object({
  allow_merge_commits: Switch,
  allow_squash_merge: Switch,
  allow_rebase: Switch,
  default_delete_branch_after_merge: Switch,
});

function branchRuleOf(theirs: v.InferOutput<typeof Protection>, notes: string[]): BranchRule {
  const { rule_name: name } = theirs;
  const lost = NOT_CARRIED.filter((key) => theirs[key]);
  if (lost.length > 0)
    notes.push(`The protection of ${name} comes without ${allOf(lost)}: there is no such rule here.`);
  const required_checks = theirs.enable_status_check ? theirs.status_check_contexts : [];
  if (required_checks.length > 0) {
    notes.push(
      `${name} requires ${allOf(required_checks)}. A job's check has only the job's name here, so rename those.`,
    );
  }
  const hasPushers = theirs.enable_push && theirs.enable_push_whitelist;
  const others = [...theirs.push_whitelist_teams, ...(theirs.push_whitelist_deploy_keys ? ["deploy keys"] : [])];
  if (hasPushers && others.length > 0) {
    notes.push(`${allOf(others)} may push to ${name} at the source. Here, add who may bypass its rule.`);
  }
  const rule = {
    pattern: patternOfGlob(name),
    required_checks,
    required_approvals: theirs.required_approvals,
    dismiss_stale_approvals: theirs.dismiss_stale_approvals || theirs.ignore_stale_approvals,
    require_up_to_date: theirs.block_on_outdated_branch,
    require_code_owners: false,
    require_resolved_threads: false,
    // A push there is held to no checks or approvals either.
    bypass: hasPushers ? theirs.push_whitelist_usernames : [],
  };
  return theirs.enable_push && !hasPushers ? rule : closedToPushes(rule, notes);
}

async function readMerging(api: HostApi): Promise<MergeSettings[]> {
  const theirs = await api.get("", Merging);
  const allowed = { merge: theirs.allow_merge_commits, squash: theirs.allow_squash_merge, rebase: theirs.allow_rebase };
  const methods = (["merge", "squash", "rebase"] as const).filter((method) => allowed[method]);
  return methods.length > 0 ? [{ methods, delete_branch_on_merge: theirs.default_delete_branch_after_merge }] : [];
}

export async function readGiteaSettings(
  api: HostApi,
  repository: SourceRepository,
  inherited: string[],
): Promise<Settings> {
  const reader = new SettingsReader(api);
  const { notes } = reader;
  // Gitea also takes a regular expression between slashes, and a choice in braces.
  const isReadable = (glob: string): boolean => {
    const isPlain = !/^\/|\{/.test(glob) && whyNotPattern(patternOfGlob(glob)) === undefined;
    if (!isPlain) notes.push(`The protection of ${glob} did not come: write that pattern again as a glob.`);
    return isPlain;
  };
  const protections = await reader.guards("protected branches", "/branch_protections", Protection);
  const tags = await reader.guards("protected tags", "/tag_protections", v.object({ name_pattern: v.string() }));
  const patterns = tags.map(({ name_pattern }) => name_pattern).filter(isReadable);
  if (patterns.length > 0)
    notes.push(`Nobody may create the tags ${allOf(patterns)} until you add them to the rules here.`);

  const variables = await reader.list("variables", "/actions/variables", Variable);
  const secrets = await asideFrom(reader).list("names of secrets", "/actions/secrets", Named);
  // There is no such organisation if the owner is a user.
  const owner = api.at(`/orgs/${repository.fullName.split("/")[0]}`);
  const shared = await owner.all("/actions/variables", Variable).catch((error) => {
    unlessDenied(error);
    if (error.code !== "not_found") reader.isWhole = false;
    return [];
  });
  const taken = [...inherited, ...variables.map(({ name }) => name)];
  variables.push(...shared.filter(({ name }) => !taken.includes(name)));
  secrets.push(...((await owner.all("/actions/secrets", Named).catch(unlessDenied)) ?? []));

  const records = {
    branch_rules: protections.filter(({ rule_name }) => isReadable(rule_name)).map((each) => branchRuleOf(each, notes)),
    tag_rules: patterns.map((glob) => ({ pattern: patternOfGlob(glob), restrict_creation: true })),
    merge_settings: await readMerging(api),
    default_token: [],
    environments: [],
    variables,
    webhooks: await readWebhooks(reader),
  };
  return { records, secrets, notes, isWhole: reader.isWhole };
}
