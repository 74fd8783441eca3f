// Reads a repository's settings on GitHub into our terms, noting each part that has none.

import * as v from "valibot";
import { allOf } from "../../../common/words.ts";
import type { BranchRule, Environment, Records, Variable } from "../records.ts";
import { type HostApi, unlessDenied } from "./api.ts";
import { readBranchRule } from "./branch-rules.ts";
import { environmentPath, readEnvironment, TheirEnvironment } from "./environments.ts";
import { describeRulesLeft } from "./patterns.ts";
import { readMergeSettings, readRulesets } from "./rulesets.ts";
import { asideFrom, Named, SettingsReader } from "./settings-reader.ts";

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

const Valued = v.object({ name: v.string(), value: v.string() });

const TokenSettings = v.object({ default_workflow_permissions: v.string() });

const Hook = v.object({
  type: v.optional(v.string(), "Repository"),
  id: v.number(),
  events: v.array(v.string()),
  config: v.object({ url: v.optional(v.string()) }),
});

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
    environments.push(await readEnvironment(reader, theirs, branches));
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
