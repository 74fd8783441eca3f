import type { Command } from "commander";
import { refuse } from "../common/refusal.ts";
import type { MergeSettings } from "../operations/pulls/merge-settings-shapes.ts";
import type { RuleSummary } from "../operations/pulls/protection.ts";
import type { TagRuleSummary } from "../operations/pulls/tag-protection.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { harmless, table } from "./terminal.ts";

const BRANCHES = "/api/repos/branch-protection";
const TAGS = "/api/repos/tag-protection";
const SETTINGS = "/api/repos/merge-settings";

const METHOD_FIELDS = {
  merge: "allow_merge_commit",
  squash: "allow_squash_merge",
  rebase: "allow_rebase_merge",
} as const;
const BYPASS = [
  "--bypass <names>",
  'users, apps and teams that may bypass it, with commas between them, or ""',
] as const;

export function define(program: Command): void {
  const rules = program.command("rules").description("Protect branches and tags, and choose how pull requests merge");
  const command = repositoryCommands(rules);

  command("list", "List the rules for branches and tags", "list", list);

  command(
    "branch <pattern>",
    "Protect branches, or change what is given of their rule",
    "branch main --approvals 1",
    branch,
  )
    .option("--check <names...>", "the checks that have to pass")
    .option("--no-check", "require none")
    .option("--approvals <number>", "how many approvals are needed")
    .option("--dismiss-stale <boolean>", "whether a new push needs new approvals")
    .option("--code-owners <boolean>", "whether code owners have to approve")
    .option("--resolved-threads <boolean>", "whether every thread has to be resolved")
    .option("--up-to-date <boolean>", "whether a branch has to be up to date")
    .option("--queue <boolean>", "whether changes land through a merge queue")
    .option("--queue-timeout <minutes>", "how long the front of the queue may wait")
    .option(...BYPASS);

  command("tag <pattern>", "Protect tags, or change what is given of their rule", "tag 'v*' --bypass release-bot", tag)
    .option("--restrict-creation <boolean>", "whether only those who may bypass it can create one (at first: true)")
    .option(...BYPASS);

  command("delete <pattern>", "Delete a rule", "delete 'release/*'", remove).option("--tag", "the one for tags");

  command("merging", "Show or change how pull requests merge", "merging --methods squash --delete-branch true", merging)
    .option("--methods <names>", "those of merge, squash and rebase that are allowed, with commas between them")
    .option("--delete-branch <boolean>", "whether a branch is deleted once it is merged");
}

/** Only what is in force, in the API's words. */
function describe(fields: object): string {
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    if (value === true) return name;
    return value && String(value) ? `${name}=${value}` : [];
  });
  return harmless(parts.join(" "));
}

function rowOfBranchRule({ branch, queue_timeout_minutes: timeout, ...rule }: RuleSummary): string[] {
  return ["branch", harmless(branch), describe({ ...rule, queue_timeout_minutes: rule.merge_queue && timeout })];
}

function rowOfTagRule({ tag, ...rule }: TagRuleSummary): string[] {
  return ["tag", harmless(tag), describe(rule)];
}

function given(fields: object): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

const list: Action = async (client) => {
  const { rules: branches } = await client.get<{ rules: RuleSummary[] }>(BRANCHES);
  const { rules: tags } = await client.get<{ rules: TagRuleSummary[] }>(TAGS);
  const rows = [...branches.map(rowOfBranchRule), ...tags.map(rowOfTagRule)];
  return { data: { branches, tags }, text: table(rows) || "Nothing is protected. Try: reviewos rules branch main" };
};

const branch: Action = async (client, options, pattern) => {
  const { rules } = await client.get<{ rules: RuleSummary[] }>(BRANCHES);
  const changes = given({
    required_checks: options.check === false ? [] : options.check,
    required_approvals: options.approvals,
    dismiss_stale_approvals: options.dismissStale,
    require_code_owners: options.codeOwners,
    require_resolved_threads: options.resolvedThreads,
    require_up_to_date: options.upToDate,
    merge_queue: options.queue,
    queue_timeout_minutes: options.queueTimeout,
    bypass: options.bypass,
  });
  const saved = rules.find((rule) => rule.branch === pattern);
  const data = await client.post<{ rule: RuleSummary }>(BRANCHES, { ...saved, ...changes, branch: pattern });
  return { data, text: table([rowOfBranchRule(data.rule)]) };
};

const tag: Action = async (client, { restrictCreation, bypass }, pattern) => {
  const { rules } = await client.get<{ rules: TagRuleSummary[] }>(TAGS);
  const saved = rules.find((rule) => rule.tag === pattern);
  const changes = given({ restrict_creation: restrictCreation, bypass });
  const data = await client.post<{ rule: TagRuleSummary }>(TAGS, { ...saved, ...changes, tag: pattern });
  return { data, text: table([rowOfTagRule(data.rule)]) };
};

const remove: Action = async (client, options, pattern) => {
  const [route, fields] = options.tag ? [TAGS, { tag: pattern }] : [BRANCHES, { branch: pattern }];
  return { data: await client.post(`${route}/delete`, fields), text: `Deleted the rule for ${pattern}.` };
};

const merging: Action = async (client, { methods, deleteBranch }) => {
  const changes = given({
    ...(typeof methods === "string" && methodFields(methods)),
    delete_branch_on_merge: deleteBranch,
  });
  type Answer = { settings: MergeSettings };
  const data = await (Object.keys(changes).length > 0
    ? client.post<Answer>(SETTINGS, changes)
    : client.get<Answer>(SETTINGS));
  return { data, text: table(Object.entries(data.settings).map(([name, value]) => [name, String(value)])) };
};

function methodFields(text: string): object {
  const names = text.split(",").map((name) => name.trim());
  const unknown = names.find((name) => !Object.hasOwn(METHOD_FIELDS, name));
  if (unknown !== undefined) refuse("invalid", `--methods: "${unknown}" is not merge, squash or rebase.`);
  return Object.fromEntries(Object.entries(METHOD_FIELDS).map(([name, field]) => [field, names.includes(name)]));
}
