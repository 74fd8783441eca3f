import type { JsonObject } from "../common/json.ts";
import type { DeploymentStatus } from "../forge/deployment-statuses.ts";
import type { Deployment, DeploymentActivity } from "../forge/deployments.ts";
import type { Repository } from "../forge/repositories.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

export function githubDeployment(url: string, repository: Repository, deployment: Deployment): Rest<"deployment"> {
  const { id, sha, task, environment, description } = deployment;
  const api = apiUrl(url, repository, `deployments/${id}`);
  return {
    id,
    node_id: nodeId("Deployment", repository.id, id),
    sha,
    ref: deployment.ref.replace(/^refs\/(heads|tags)\//, ""),
    task,
    payload: JSON.parse(deployment.payload),
    environment,
    original_environment: environment,
    description,
    creator: githubUser(url, { id: deployment.actorId, name: deployment.actor }),
    transient_environment: deployment.isTransient === 1,
    production_environment: deployment.isProduction === 1,
    created_at: githubTime(deployment.createdAt),
    updated_at: githubTime(deployment.updatedAt),
    url: api,
    statuses_url: `${api}/statuses`,
    repository_url: `${url}/api/v3/repos/${repository.fullName}`,
  };
}

export function githubDeploymentStatus(
  url: string,
  repository: Repository,
  status: DeploymentStatus,
): Rest<"deployment-status"> {
  const { id, state, description, environment, logUrl } = status;
  const deployment = apiUrl(url, repository, `deployments/${status.deploymentId}`);
  return {
    id,
    node_id: nodeId("DeploymentStatus", repository.id, id),
    state,
    description,
    environment,
    creator: githubUser(url, { id: status.actorId, name: status.actor }),
    // GitHub gives empty text for none, which its description does not allow. Here the one that it requires leads to the list.
    target_url: logUrl ?? `${url}/${repository.fullName}/deployments`,
    log_url: logUrl ?? undefined,
    environment_url: status.url ?? undefined,
    created_at: githubTime(status.createdAt),
    updated_at: githubTime(status.createdAt),
    url: `${deployment}/statuses/${id}`,
    deployment_url: deployment,
    repository_url: `${url}/api/v3/repos/${repository.fullName}`,
  };
}

export function githubDeploymentEvent(
  url: string,
  repository: Repository,
  { deployment, status }: DeploymentActivity,
): { event: "deployment" | "deployment_status"; payload: JsonObject & { action: string } } {
  const payload = {
    action: "created",
    deployment: githubDeployment(url, repository, deployment),
    deployment_status: status && githubDeploymentStatus(url, repository, status),
    workflow: null,
    workflow_run: null,
  };
  return { event: status ? "deployment_status" : "deployment", payload };
}
