// What has been reported of a deployment, in GitHub's words.
import { accountIdNamed } from "../accounts/names.ts";
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectPage } from "../store/query.ts";

/** The state in which each leaves its deployment. */
export const STATE_AFTER = {
  queued: "pending",
  pending: "pending",
  in_progress: "pending",
  success: "active",
  failure: "failed",
  error: "failed",
  inactive: "inactive",
} as const;

export type DeploymentStatus = {
  id: number;
  deploymentId: number;
  state: keyof typeof STATE_AFTER;
  environment: string;
  description: string;
  url: string | null;
  logUrl: string | null;
  actor: string;
  /** 0 for a job's token. */
  actorId: number;
  createdAt: number;
};

export type NewStatus = Pick<DeploymentStatus, "state" | "actor"> &
  Partial<Record<"environment" | "description" | "url" | "logUrl", string>>;

export function insertStatus(app: App, deploymentId: number, status: NewStatus & { environment: string }): number {
  const { description = "" } = status;
  return app.db.insert("deployment_statuses", { ...status, description, deploymentId, createdAt: app.now() });
}

const STATUSES: ListQuery<{ deploymentId: number; id?: number }> = {
  select: `SELECT *, coalesce(${accountIdNamed("actor")}, 0) AS actorId FROM deployment_statuses`,
  filters: { deploymentId: "deploymentId = $deploymentId", id: "id = $id" },
  key: "deployment_statuses.id",
};

export function pageOfStatuses(db: Db, deploymentId: number, request: PageRequest): Page<DeploymentStatus> {
  return selectPage(db, STATUSES, { deploymentId }, request);
}

export function findStatus(db: Db, deploymentId: number, id: number): DeploymentStatus {
  const [status]: DeploymentStatus[] = selectAll(db, STATUSES, { deploymentId, id });
  return status ?? refuse("not_found", `Deployment ${deploymentId} has no such status.`);
}
