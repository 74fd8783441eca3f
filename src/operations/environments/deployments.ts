// Deployments that one party asks for and another makes, and those that wait for an environment's reviewers.
import * as v from "valibot";
import { actorName } from "../../accounts/actor.ts";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { KIB } from "../../common/sizes.ts";
import { count, quote } from "../../common/words.ts";
import { heldDeployments } from "../../engine/control/deployment-reviews.ts";
import { decideGate } from "../../engine/control/gates.ts";
import { requireEnvironment } from "../../engine/records/environments.ts";
import { findRun } from "../../engine/records/runs.ts";
import { type DeploymentStatus, findStatus, STATE_AFTER } from "../../forge/deployment-statuses.ts";
import * as deployments from "../../forge/deployments.ts";
import { checksForPush } from "../../forge/own-checks.ts";
import { findRef, tipOf } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { unmetRequirements } from "../../forge/required-checks.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { branchOf, isAncestor } from "../../git/refs.ts";
import { AnyObject, Name, Nothing, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { DeploymentSummary, requireDeploymentAccess, summariseDeployment, WebAddress } from "./shapes.ts";

const LARGEST_PAYLOAD_BYTES = 64 * KIB;
const DEPLOYER = { ability: "repository:see", requires: "deployment:write, or workflow:approve" } as const;

const Description = omittable(v.pipe(v.string(), v.maxLength(1000)));
const Payload = v.pipe(
  v.union([v.string(), AnyObject], "must be an object or text"),
  v.check((value) => JSON.stringify(value).length <= LARGEST_PAYLOAD_BYTES, "is over the limit of 64 KiB"),
);

export const requestDeployment = repositoryOperation({
  route: "POST /api/repos/deployments/request",
  summary: "Ask for a deployment. It is pending until whoever makes it reports a status",
  ...DEPLOYER,
  audit: "deployment.requested",
  input: v.object({
    ref: v.pipe(Name, v.description("A branch, tag or commit.")),
    environment: v.optional(Name, "production"),
    task: omittable(Name),
    description: Description,
    payload: omittable(Payload),
    transient: v.optional(YesOrNo),
    production: v.optional(YesOrNo),
    required_checks: v.optional(v.pipe(Words, v.maxLength(100), v.description("By default, all that have reported."))),
    require_up_to_date: v.optional(v.pipe(YesOrNo, v.description("Refuse a branch that is behind the default one."))),
  }),
  output: v.object({ deployment: DeploymentSummary, ...recordField<deployments.Deployment>() }),
  prepare: async (context, { ref, require_up_to_date }) => {
    requireDeploymentAccess(context, "write");
    const sha = await requireCommit(context.app, context.repository, ref);
    if (require_up_to_date) await requireUpToDate(context, ref, sha);
    return sha;
  },
  commit: ({ app, repository, sender }, input, sha) => {
    const { ref, environment, task, description, transient: isTransient, production: isProduction } = input;
    const checks = checksForPush(app.db, repository, findRef(app.db, repository, ref) ?? ref, sha);
    const [unmet] = unmetRequirements(input.required_checks ?? checks.map(({ name }) => name), checks);
    // It starts with GitHub's own words, which clients look for.
    if (unmet) refuse("conflict", `Conflict: Commit status checks failed for ${ref}. ${unmet.reason}`);
    const fields = { ref, sha, environment, task, description, isTransient, isProduction, actor: sender.name };
    const opened = deployments.openDeployment(app, repository, {
      ...fields,
      payload: JSON.stringify(input.payload ?? {}),
    });
    return { deployment: summariseDeployment(opened), [RECORD]: opened };
  },
});

async function requireUpToDate({ app, repository }: RepositoryContext, ref: string, sha: string): Promise<void> {
  const { defaultBranch } = repository;
  const tip = tipOf(app.db, repository, defaultBranch);
  const isBranch = branchOf(findRef(app.db, repository, ref) ?? "") !== undefined;
  if (!tip || !isBranch || (await isAncestor(gitDirectory(app, repository), tip, sha))) return;
  refuse("conflict", `${ref} is behind ${defaultBranch}. Merge that into it first, or deploy its commit, ${sha}.`);
}

export const reportDeploymentStatus = repositoryOperation({
  route: "POST /api/repos/deployments/statuses",
  summary: "Report how a deployment stands. A success replaces the earlier ones in its environment",
  ...DEPLOYER,
  audit: "deployment.reported",
  input: v.object({
    deployment: Positive,
    state: v.picklist(Object.keys(STATE_AFTER) as DeploymentStatus["state"][]),
    description: Description,
    environment: omittable(Name),
    url: WebAddress,
    log_url: WebAddress,
    replace_earlier: v.optional(YesOrNo, true),
  }),
  output: v.object({ deployment: DeploymentSummary, ...recordField<DeploymentStatus>() }),
  commit: (context, { deployment: id, log_url: logUrl, replace_earlier, ...status }) => {
    const { app, repository, sender } = context;
    requireDeploymentAccess(context, "write");
    const before = deployments.findDeployment(app.db, repository, id);
    const statusId = deployments.reportOnDeployment(
      app,
      before,
      { ...status, logUrl, actor: sender.name },
      !replace_earlier,
    );
    const deployment = summariseDeployment(deployments.findDeployment(app.db, repository, id));
    context.addToAudit({ environment: deployment.environment });
    return { deployment, [RECORD]: findStatus(app.db, id, statusId) };
  },
});

export const deleteDeployment = repositoryOperation({
  route: "POST /api/repos/deployments/delete",
  summary: "Delete a deployment that is no longer active, with its statuses",
  ...DEPLOYER,
  audit: "deployment.deleted",
  input: v.object({ deployment: Positive }),
  output: Nothing,
  commit: (context, { deployment: id }) => {
    requireDeploymentAccess(context, "write");
    const deployment = deployments.findDeployment(context.app.db, context.repository, id);
    deployments.deleteDeployment(context.app, deployment);
    context.addToAudit({ environment: deployment.environment, sha: deployment.sha });
    return {};
  },
});

export const reviewDeployments = repositoryOperation({
  route: "POST /api/repos/workflow-runs/review-deployments",
  summary: "Approve or reject every job of a run that waits for the reviewers of these environments",
  ability: "workflow:approve",
  audit: "gate.decided",
  input: v.object({
    number: Positive,
    environments: v.pipe(Words, v.nonEmpty(), v.maxLength(100)),
    decision: v.picklist(["approve", "reject"]),
    comment: omittable(v.pipe(v.string(), v.maxLength(1000), v.description("Kept in the audit log."))),
  }),
  output: Nothing,
  commit: ({ app, actor, repository, addToAudit }, { number, environments, decision, comment }) => {
    const run = findRun(app.db, repository, number);
    const held = heldDeployments(app.db, run);
    const jobs = [...new Set(environments)].flatMap((name) => {
      const { id } = requireEnvironment(app.db, repository.id, name);
      const waiting = held.find(({ environment }) => environment.id === id)?.awaitingReview ?? [];
      return waiting.length > 0
        ? waiting
        : refuse("conflict", `No job of run ${number} awaits a review for ${quote(name)}.`);
    });
    decideGate(app, run, jobs, { by: actorName(actor), inputs: {}, isApproved: decision === "approve" });
    const job_name = jobs.length === 1 ? jobs[0]?.name : count(jobs.length, "job");
    addToAudit({ job_name, sha: run.sha, environments: environments.join(", "), comment });
    return {};
  },
});
