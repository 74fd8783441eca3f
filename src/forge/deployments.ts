// What was deployed where. A preview is a deployment that belongs to a pull request, and ends with it.
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { type ListQuery, loadMany, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { findPull, type Pull } from "./pulls/pulls.ts";
import type { Repository } from "./repositories.ts";

export const DEPLOYMENT_STATES = ["active", "failed", "replaced", "merged", "closed"] as const;

export type Deployment = {
  id: number;
  environment: string;
  sha: string;
  ref: string;
  url: string | null;
  state: (typeof DEPLOYMENT_STATES)[number];
  pullNumber: number | null;
  runNumber: number | null;
  actor: string;
  createdAt: number;
  endedAt: number | null;
};

export type NewDeployment = Pick<Deployment, "environment" | "sha" | "ref" | "actor"> & {
  url?: string;
  pullNumber?: number;
  runNumber?: number;
  hasFailed?: boolean;
};

/** Pages link to it, so no other scheme will do. */
export function isWebAddress(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

export function recordDeployment(app: App, repository: Repository, { hasFailed, ...fields }: NewDeployment): number {
  const { db } = app;
  const { environment, sha, pullNumber } = fields;
  const repositoryId = repository.id;
  const now = app.now();
  return db.transaction(() => {
    const pull = pullNumber === undefined ? undefined : findPull(db, repository, pullNumber);
    // A pull request's earlier previews go too, whatever their environments were called.
    const replace = `
      UPDATE deployments SET state = 'replaced', endedAt = $now
      WHERE repositoryId = $repositoryId AND state = 'active'
        AND (environment = $environment OR (pullNumber = $pullNumber AND sha <> $sha))
        AND pullNumber IS $pullNumber`;
    if (!hasFailed) db.run(replace, { repositoryId, environment, sha, pullNumber, now });
    const id = db.insert("deployments", {
      ...fields,
      repositoryId,
      state: hasFailed ? "failed" : "active",
      createdAt: now,
    });
    // A slow deploy often ends after its pull request has.
    if (pull?.state === "closed") endPreviews(app, pull);
    announce(app, `repository:${repositoryId}`);
    return id;
  });
}

export function expirePreviews(app: App, { issue }: Event<"issue.activity">): void {
  if (issue.kind === "pull" && issue.state === "closed") endPreviews(app, issue);
}

function endPreviews(app: App, { repositoryId, number, mergedAt }: Pull): void {
  const ending = { state: mergedAt === null ? "closed" : "merged", endedAt: app.now() };
  app.db.update("deployments", { repositoryId, pullNumber: number, state: "active" }, ending);
}

export type DeploymentFilter = { repositoryId: number; environment?: string; state?: string; pull?: number };

const DEPLOYMENTS: ListQuery<DeploymentFilter> = {
  select: "SELECT * FROM deployments",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    environment: "environment = $environment",
    state: "state = $state",
    pull: "pullNumber = $pull",
  },
  key: "deployments.id",
};

export function pageOfDeployments(db: Db, filter: DeploymentFilter, request: PageRequest): Page<Deployment> {
  return selectPage(db, DEPLOYMENTS, filter, request);
}

export function deploymentsById(db: Db, ids: number[]): Map<number, Deployment> {
  return loadMany(db, DEPLOYMENTS.select, DEPLOYMENTS.key, ids);
}
