// Environments, and what has been deployed to them.
import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import { Positive, Whole, Words } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { reconsiderHeldJobs, removeEnvironment } from "../../engine/control/deployment-reviews.ts";
import * as environments from "../../engine/records/environments.ts";
import { can } from "../../forge/access.ts";
import * as deployments from "../../forge/deployments.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";
import { Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { DeploymentSummary, summariseDeployment, WebAddress } from "./shapes.ts";

// GitHub's limit: 30 days.
const LONGEST_WAIT_MINUTES = 43_200;

const EnvironmentSummary = v.object({
  name: v.string(),
  reviewers: v.array(v.string()),
  wait_minutes: v.number(),
  branches: v.array(v.string()),
});

function summarise({
  name,
  reviewers,
  waitMinutes,
  branches,
}: environments.Environment): v.InferOutput<typeof EnvironmentSummary> {
  return { name, reviewers, wait_minutes: waitMinutes, branches };
}

export const listEnvironments = repositoryOperation({
  route: "GET /api/repos/environments",
  summary: "List a repository's environments, with their rules",
  ability: "workflow:read",
  input: Nothing,
  output: v.object({ environments: v.array(EnvironmentSummary) }),
  read: ({ app, repository }) => ({
    environments: environments.listEnvironments(app.db, repository.id).map(summarise),
  }),
});

const Patterns = v.pipe(
  Words,
  v.maxLength(100),
  v.everyItem((pattern) => whyNotPattern(pattern) === undefined, "must be patterns such as main or release/*"),
);

export const saveEnvironment = repositoryOperation({
  route: "POST /api/repos/environments",
  summary: "Create an environment, or change its rules. A rule that is left out stays as it is",
  ability: "repository:settings",
  audit: "environment.saved",
  input: v.object({
    name: Name,
    reviewers: v.optional(v.pipe(Words, v.maxLength(50))),
    wait_minutes: omittable(v.pipe(Whole, v.maxValue(LONGEST_WAIT_MINUTES))),
    branches: v.optional(Patterns),
  }),
  output: v.object({ environment: EnvironmentSummary }),
  commit: (context, { name, reviewers, wait_minutes, branches }) => {
    const { app, repository } = context;
    const before = environments.environmentNamed(environments.listEnvironments(app.db, repository.id), name);
    environments.saveEnvironment(app, repository.id, {
      name: before?.name ?? name,
      reviewers: reviewers?.map((written) => reviewerNamed(context, written)) ?? before?.reviewers ?? [],
      waitMinutes: wait_minutes ?? before?.waitMinutes ?? 0,
      branches: branches ?? before?.branches ?? [],
    });
    reconsiderHeldJobs(app, repository.id);
    return { environment: summarise(environments.requireEnvironment(app.db, repository.id, name)) };
  },
});

function reviewerNamed({ app: { db }, repository }: RepositoryContext, written: string): string {
  const user = requireUser(db, written.replace(/^@/, ""));
  if (can(db, { kind: "user", user }, repository, "workflow:approve")) return user.name;
  return refuse("invalid", `${user.name} cannot review: that takes write access to ${repository.fullName}.`);
}

export const deleteEnvironment = repositoryOperation({
  route: "POST /api/repos/environments/delete",
  summary: "Delete an environment, with its secrets and variables. The jobs that it holds, or has yet to hold, fail",
  ability: "repository:settings",
  audit: "environment.deleted",
  input: v.object({ name: Name }),
  output: Nothing,
  commit: ({ app, repository }, { name }) => {
    removeEnvironment(app, repository.id, name);
    return {};
  },
});

export const listDeployments = repositoryOperation({
  route: "GET /api/repos/deployments",
  summary: "List what has been deployed, newest first",
  ability: "workflow:read",
  input: v.object({
    environment: omittable(Name),
    state: omittable(v.picklist(deployments.DEPLOYMENT_STATES)),
    pull: omittable(Positive),
    ...PAGE_FIELDS,
  }),
  output: v.object({ deployments: v.array(DeploymentSummary), ...PAGE_INFO }),
  read: ({ app, repository }, input) => {
    const { rows, ...info } = deployments.pageOfDeployments(app.db, { ...input, repositoryId: repository.id }, input);
    return { deployments: rows.map(summariseDeployment), ...info };
  },
});

export const recordDeployment = repositoryOperation({
  route: "POST /api/repos/deployments",
  summary: "Record a deployment that was made elsewhere. With a pull request, it is that one's preview",
  ability: "workflow:approve",
  audit: "deployment.recorded",
  input: v.object({
    environment: Name,
    ref: v.pipe(Name, v.description("A branch, tag or commit.")),
    url: WebAddress,
    pull: omittable(Positive),
  }),
  output: v.object({ deployment: DeploymentSummary }),
  prepare: ({ app, repository }, { ref }) => requireCommit(app, repository, ref),
  commit: ({ app, repository, sender }, { pull, ...fields }, sha) => {
    const id = deployments.recordDeployment(app, repository, { ...fields, sha, pullNumber: pull, actor: sender.name });
    const recorded = deployments.deploymentsById(app.db, [id]).get(id);
    return { deployment: summariseDeployment(recorded as deployments.Deployment) };
  },
});
