// What can be known of a step's values before it runs. The rest is written with the marks of needs.ts.

import { JOB_TOKEN, OTHER_TOKEN, OWN_API, OWN_REPOSITORY, VARIES } from "./needs.ts";

export type Values = Record<string, string>;

/** `inputs` are those of the composite action that the step is in. */
export type Scope = { env: Values; inputs: Values };

const OWN_ADDRESS = `${OWN_API}/repos/${OWN_REPOSITORY}`;

const OF_CONTEXTS = new Map([
  ["github.token", JOB_TOKEN],
  ["secrets.github_token", JOB_TOKEN],
  ["secrets.reviewos_token", JOB_TOKEN],
  ["github.repository", OWN_REPOSITORY],
  ["github.event.repository.full_name", OWN_REPOSITORY],
  ["github.repository_owner", "{owner}"],
  ["github.event.repository.name", "{repo}"],
  ["github.api_url", OWN_API],
  ["github.graphql_url", `${OWN_API}/graphql`],
  ["github.event.repository.url", OWN_ADDRESS],
  ["github.event.issue.url", `${OWN_ADDRESS}/issues/${VARIES}`],
  ["github.event.issue.comments_url", `${OWN_ADDRESS}/issues/${VARIES}/comments`],
  ["github.event.issue.pull_request.url", `${OWN_ADDRESS}/pulls/${VARIES}`],
  ["github.event.comment.issue_url", `${OWN_ADDRESS}/issues/${VARIES}`],
  ["github.event.pull_request.url", `${OWN_ADDRESS}/pulls/${VARIES}`],
  ["github.event.pull_request.issue_url", `${OWN_ADDRESS}/issues/${VARIES}`],
  ["github.event.pull_request.comments_url", `${OWN_ADDRESS}/issues/${VARIES}/comments`],
]);

export const JOB_VARIABLES: Values = {
  GITHUB_REPOSITORY: OWN_REPOSITORY,
  GITHUB_REPOSITORY_OWNER: "{owner}",
  GITHUB_API_URL: OWN_API,
  GITHUB_GRAPHQL_URL: `${OWN_API}/graphql`,
};

export function fill(template: string, scope: Scope): string {
  return template.replace(/\$\{\{(.*?)\}\}/gs, (_, source: string) => {
    // Of `a || b`, the first that is not known to be empty.
    const choices = source.split("||").map((choice) => knownValue(choice.split("&&").at(-1)?.trim() ?? "", scope));
    return choices.find(Boolean) ?? "";
  });
}

function knownValue(source: string, { env, inputs }: Scope): string {
  const known = OF_CONTEXTS.get(source.toLowerCase());
  if (known) return known;
  const [, context, name = ""] = /^(env|inputs)\.([\w-]+)$/.exec(source) ?? [];
  if (context) return (context === "env" ? env[name] : inputs[name.toLowerCase()]) ?? VARIES;
  return /^secrets\b|^(steps|needs)\..*token/i.test(source) ? OTHER_TOKEN : VARIES;
}

export function fillAll(values: unknown, scope: Scope): Values {
  const entries = typeof values === "object" ? Object.entries(values ?? {}) : [];
  return Object.fromEntries(entries.map(([name, value]) => [name, fill(String(value), scope)]));
}
