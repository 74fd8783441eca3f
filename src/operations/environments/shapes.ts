import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { authorise, can } from "../../forge/access.ts";
import * as deployments from "../../forge/deployments.ts";
import { omittable, Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

export const DeploymentSummary = v.object({
  id: v.number(),
  environment: v.string(),
  state: v.picklist(deployments.DEPLOYMENT_STATES),
  sha: v.string(),
  ref: v.string(),
  url: v.nullable(v.string()),
  pull: v.nullable(v.number()),
  run: v.nullable(v.number()),
  actor: v.string(),
  created_at: Time,
  ended_at: v.nullable(Time),
});

export function summariseDeployment(deployment: deployments.Deployment): v.InferOutput<typeof DeploymentSummary> {
  const { id, environment, state, sha, ref, url, actor } = deployment;
  return {
    id,
    environment,
    state,
    sha,
    ref,
    url,
    actor,
    pull: deployment.pullNumber,
    run: deployment.runNumber,
    created_at: isoTime(deployment.createdAt),
    ended_at: isoTime(deployment.endedAt),
  };
}

export const WebAddress = omittable(
  v.pipe(v.string(), v.maxLength(2000), v.check(deployments.isWebAddress, "must be an http(s) URL")),
);

/** Deployments have a scope of their own, which a job can be given. Whoever may read runs or open gates needs no other. */
export function requireDeploymentAccess({ app, actor, repository }: RepositoryContext, level: "read" | "write"): void {
  if (can(app.db, actor, repository, level === "read" ? "workflow:read" : "workflow:approve")) return;
  authorise(app.db, actor, repository, `deployment:${level}`);
}
