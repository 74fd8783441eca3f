// What was deployed where. A preview is a deployment that belongs to a pull request, and ends with it.
import type { Sender } from "../accounts/actor.ts";
import { accountIdNamed } from "../accounts/names.ts";
import { refuse } from "../common/refusal.ts";
import { type App, announce } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { type ListQuery, loadMany, type Page, type PageRequest, selectAll, selectPage } from "../store/query.ts";
import { type DeploymentStatus, findStatus, insertStatus, type NewStatus, STATE_AFTER } from "./deployment-statuses.ts";
import { findPull, type Pull } from "./pulls/pulls.ts";
import type { Repository } from "./repositories.ts";

export const DEPLOYMENT_STATES = ["pending", "active", "inactive", "failed", "replaced", "merged", "closed"] as const;

export type Deployment = {
  id: number;
  repositoryId: number;
  environment: string;
  sha: string;
  ref: string;
  url: string | null;
  state: (typeof DEPLOYMENT_STATES)[number];
  pullNumber: number | null;
  runNumber: number | null;
  actor: string;
  /** 0 for a job's token. */
  actorId: number;
  task: string;
  description: string | null;
  /** JSON, for whoever makes the deployment. */
  payload: string;
  isTransient: Bit;
  isProduction: Bit;
  createdAt: number;
  updatedAt: number;
  endedAt: number | null;
};

/** With a `status`, that is what is new. */
export type DeploymentActivity = { deployment: Deployment; status?: DeploymentStatus; sender: Sender };

declare module "../store/outbox.ts" {
  interface Events {
    "deployment.activity": DeploymentActivity;
  }
}

export type NewDeployment = Pick<Deployment, "environment" | "sha" | "ref" | "actor"> & {
  pullNumber?: number;
  runNumber?: number;
  task?: string;
  description?: string;
  payload?: string;
  isTransient?: boolean;
  isProduction?: boolean;
};

/** Pages link to it, so no other scheme will do. */
export function isWebAddress(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

/** It is pending until somebody reports on it. Call it in a transaction. */
export function openDeployment(app: App, repository: Repository, fields: NewDeployment): Deployment {
  const { task = "deploy", payload = "{}", isTransient = false } = fields;
  const { isProduction = fields.environment.toLowerCase() === "production" } = fields;
  const row = { ...fields, task, payload, isTransient, isProduction, repositoryId: repository.id };
  const id = app.db.insert("deployments", { ...row, state: "pending", createdAt: app.now() });
  announce(app, `repository:${repository.id}`);
  const deployment = findDeployment(app.db, repository, id);
  const sender = senderOf(deployment, deployment.runNumber !== null);
  app.outbox.emit(repository.id, "deployment.activity", { deployment, sender });
  return deployment;
}

/** What a job's `environment` records is in the name of its run's actor, and is the job's doing all the same. */
function senderOf({ actorId: id, actor: name }: Pick<Deployment, "actor" | "actorId">, isByRun: boolean): Sender {
  return { id, name, isJob: isByRun || id === 0 };
}

/** For one that has been made already. */
export function recordDeployment(
  app: App,
  repository: Repository,
  { hasFailed, url, ...fields }: NewDeployment & { url?: string; hasFailed?: boolean },
): number {
  const { actor, pullNumber, runNumber } = fields;
  return app.db.transaction(() => {
    const pull = pullNumber === undefined ? undefined : findPull(app.db, repository, pullNumber);
    const deployment = openDeployment(app, repository, fields);
    const logUrl = runNumber === undefined ? undefined : `${app.url}/${repository.fullName}/run/${runNumber}`;
    reportOnDeployment(app, deployment, { state: hasFailed ? "failure" : "success", url, logUrl, actor });
    // A slow deploy often ends after its pull request has.
    if (pull?.state === "closed") endPreviews(app, pull);
    return deployment.id;
  });
}

/** Returns the status's id. A success replaces what was active there, unless it `keepsOthers`. Call it in a transaction. */
export function reportOnDeployment(app: App, deployment: Deployment, status: NewStatus, keepsOthers = false): number {
  const { id, repositoryId, sha, pullNumber } = deployment;
  const { environment = deployment.environment, url = deployment.url } = status;
  const state = STATE_AFTER[status.state];
  if (state === "active" && !keepsOthers) {
    // A pull request's earlier previews go too, whatever their environments were called.
    const earlier = app.db.all<Deployment>(
      `${DEPLOYMENTS.select} WHERE repositoryId = $repositoryId AND state = 'active' AND id < $id AND NOT isTransient
         AND (environment = $environment OR (pullNumber = $pullNumber AND sha <> $sha)) AND pullNumber IS $pullNumber`,
      { id, repositoryId, environment, sha, pullNumber },
    );
    for (const each of earlier) endDeployment(app, each, "replaced");
  }
  app.db.update("deployments", { id }, { state, environment, url, endedAt: state === "inactive" ? app.now() : null });
  announce(app, `repository:${repositoryId}`);
  const recorded = findStatus(app.db, id, insertStatus(app, id, { ...status, environment }));
  const sender = senderOf(recorded, deployment.runNumber !== null && deployment.state === "pending");
  const activity = { deployment: { ...deployment, environment, updatedAt: app.now() }, status: recorded, sender };
  app.outbox.emit(repositoryId, "deployment.activity", activity);
  return recorded.id;
}

function endDeployment(app: App, { id, environment, actor }: Deployment, state: Deployment["state"]): void {
  app.db.update("deployments", { id }, { state, endedAt: app.now() });
  insertStatus(app, id, { state: "inactive", environment, actor });
}

export function expirePreviews(app: App, { issue }: Event<"issue.activity">): void {
  if (issue.kind === "pull" && issue.state === "closed") app.db.transaction(() => endPreviews(app, issue));
}

function endPreviews(app: App, { repositoryId, number, mergedAt }: Pull): void {
  const previews: Deployment[] = selectAll(app.db, DEPLOYMENTS, { repositoryId, pull: number, state: "active" });
  for (const preview of previews) endDeployment(app, preview, mergedAt === null ? "closed" : "merged");
}

/** As on GitHub, one that is active can go only if it is the repository's last. */
export function deleteDeployment(app: App, { id, repositoryId, state }: Deployment): void {
  const others = "SELECT 1 FROM deployments WHERE repositoryId = $repositoryId AND id <> $id";
  if (state === "active" && app.db.get(others, { repositoryId, id })) {
    refuse("invalid", `Deployment ${id} is active. Give it the status "inactive" first.`);
  }
  app.db.run("DELETE FROM deployments WHERE id = $id", { id });
  announce(app, `repository:${repositoryId}`);
}

export type DeploymentFilter = {
  repositoryId: number;
  environment?: string;
  state?: string;
  pull?: number;
  sha?: string;
  ref?: string;
  task?: string;
};

const DEPLOYMENTS: ListQuery<DeploymentFilter> = {
  select: `SELECT *, coalesce(${accountIdNamed("actor")}, 0) AS actorId,
             coalesce((SELECT max(createdAt) FROM deployment_statuses WHERE deploymentId = deployments.id), createdAt) AS updatedAt
           FROM deployments`,
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    environment: "environment = $environment",
    state: "state = $state",
    pull: "pullNumber = $pull",
    sha: "sha = $sha",
    ref: "ref IN ($ref, 'refs/heads/' || $ref, 'refs/tags/' || $ref)",
    task: "task = $task",
  },
  key: "deployments.id",
};

export function pageOfDeployments(db: Db, filter: DeploymentFilter, request: PageRequest): Page<Deployment> {
  return selectPage(db, DEPLOYMENTS, filter, request);
}

export function deploymentsById(db: Db, ids: number[]): Map<number, Deployment> {
  return loadMany(db, DEPLOYMENTS.select, DEPLOYMENTS.key, ids);
}

export function findDeployment(db: Db, repository: Repository, id: number): Deployment {
  const deployment = deploymentsById(db, [id]).get(id);
  if (deployment?.repositoryId !== repository.id) refuse("not_found", `${repository.fullName} has no such deployment.`);
  return deployment;
}
