// Environments, and the patterns of the refs that may deploy to them.

import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { environmentNamed } from "../../../engine/records/environments.ts";
import { TAGS } from "../../../git/refs.ts";
import { githubBranchPolicy, githubEnvironment } from "../../../github/environments.ts";
import { deleteEnvironment, saveEnvironment } from "../../../operations/environments/environments.ts";
import { queryEnvironment, queryEnvironments } from "../../../operations/environments/queries.ts";
import { Name } from "../../../operations/fields.ts";
import { queryRoleHolders } from "../../../operations/repositories/queries.ts";
import { type Endpoints, type GitHubContext, requiring } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

const ENVIRONMENT = "/environments/{environment}";
const POLICIES = `${ENVIRONMENT}/deployment-branch-policies`;

/** On GitHub a policy with no patterns lets nothing deploy. Here an empty list lets everything, so this stands in for it. */
const NO_REF = "!**";

const Rules = v.object({
  prevent_self_review: v.optional(v.boolean()),
  reviewers: v.optional(
    v.array(
      v.object({ type: v.optional(v.literal("User", `must be "User": a team cannot review here`)), id: v.number() }),
    ),
  ),
  deployment_branch_policy: v.optional(
    v.object({
      protected_branches: v.literal(false, "is not supported. Name the branches, with custom_branch_policies"),
      custom_branch_policies: v.literal(true),
    }),
  ),
});

const NewPolicy = v.object({ name: Name, type: v.optional(v.picklist(["branch", "tag"]), "branch") });

export const ENVIRONMENT_ENDPOINTS: Endpoints = {
  "GET /environments": async (context) => {
    const { app, repository, call } = context;
    const all = await call(queryEnvironments, {});
    return wholeListResponse(context, all, (each) => githubEnvironment(app.url, repository, each), "environments");
  },
  [`GET ${ENVIRONMENT}`]: show,
  [`PUT ${ENVIRONMENT}`]: requiring("repository:settings", async (context) => {
    const { body, nulls, params } = context;
    const all = await context.call(queryEnvironments, {});
    const rules = validate(Rules, body);
    if (rules.prevent_self_review === false && rules.reviewers?.length) {
      refuse("invalid", "prevent_self_review: cannot be false. Nobody approves their own run here.");
    }
    const kept = rules.deployment_branch_policy && orNoRef(environmentNamed(all, params.environment)?.branches ?? []);
    await context.forward(saveEnvironment, {
      name: params.environment,
      wait_minutes: body.wait_timer,
      reviewers: nulls.includes("reviewers") ? [] : rules.reviewers && (await namesOf(context, rules.reviewers)),
      branches: nulls.includes("deployment_branch_policy") ? [] : kept,
    });
    return show(context);
  }),
  [`DELETE ${ENVIRONMENT}`]: async ({ forward, params }) =>
    void (await forward(deleteEnvironment, { name: params.environment })),

  [`GET ${POLICIES}`]: async (context) => {
    const present = (pattern: string) => githubBranchPolicy(context.repository, pattern);
    return wholeListResponse(context, await patternsOf(context), present, "branch_policies");
  },
  [`POST ${POLICIES}`]: requiring("repository:settings", async (context) => {
    const { name, type } = validate(NewPolicy, context.body);
    const pattern = type === "tag" ? TAGS + name : name;
    await savePatterns(context, [...new Set([...(await patternsOf(context)), pattern])]);
    return githubBranchPolicy(context.repository, pattern);
  }),
  [`GET ${POLICIES}/{policy}`]: async (context) =>
    githubBranchPolicy(context.repository, chosen(context, await patternsOf(context))),
  [`DELETE ${POLICIES}/{policy}`]: requiring("repository:settings", async (context) => {
    const patterns = await patternsOf(context);
    await savePatterns(context, patterns.toSpliced(patterns.indexOf(chosen(context, patterns)), 1));
    return undefined;
  }),
};

async function show({
  app,
  repository,
  forward,
  params,
}: GitHubContext): Promise<ReturnType<typeof githubEnvironment>> {
  return githubEnvironment(app.url, repository, await forward(queryEnvironment, params));
}

/** Only among those with a role, or the refusal would tell whose any id is. */
async function namesOf({ actor, call }: GitHubContext, reviewers: { id: number }[]): Promise<string[]> {
  const people = [...(await call(queryRoleHolders, {})).people, ...(actor.kind === "user" ? [actor.user] : [])];
  return reviewers.map(({ id }) => {
    return (
      people.find((person) => person.id === id)?.name ?? refuse("invalid", `reviewers: user ${id} has no role here.`)
    );
  });
}

async function patternsOf({ forward, params }: GitHubContext): Promise<string[]> {
  return (await forward(queryEnvironment, params)).branches.filter((pattern) => pattern !== NO_REF);
}

function orNoRef(patterns: string[]): string[] {
  return patterns.length > 0 ? patterns : [NO_REF];
}

async function savePatterns({ forward, params }: GitHubContext, patterns: string[]): Promise<void> {
  await forward(saveEnvironment, { name: params.environment, branches: orNoRef(patterns) });
}

function chosen({ repository, params }: GitHubContext, patterns: string[]): string {
  const pattern = patterns.find((each) => String(githubBranchPolicy(repository, each).id) === params.policy);
  return pattern ?? refuse("not_found", `${params.environment} has no such policy.`);
}
