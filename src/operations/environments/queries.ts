// Environments and deployments as records, for GitHub's API.
import * as v from "valibot";
import { type Account, findAccount } from "../../accounts/accounts.ts";
import { actorName } from "../../accounts/actor.ts";
import { decidersOf, heldDeployments } from "../../engine/control/deployment-reviews.ts";
import {
  type DatedEnvironment,
  type Environment,
  listEnvironments,
  requireEnvironment,
} from "../../engine/records/environments.ts";
import { findRunById } from "../../engine/records/runs.ts";
import { can } from "../../forge/access.ts";
import { findStatus, pageOfStatuses } from "../../forge/deployment-statuses.ts";
import { findDeployment, pageOfDeployments } from "../../forge/deployments.ts";
import type { Db } from "../../store/database.ts";
import { Name, Nothing, omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import { requireDeploymentAccess } from "./shapes.ts";

export type DetailedEnvironment = DatedEnvironment & { reviewerAccounts: Account[] };

export type PendingDeployment = { environment: Environment; reviewers: Account[]; heldAt: number; mayApprove: boolean };

function reviewersOf(db: Db, { reviewers }: Environment): Account[] {
  return reviewers.flatMap((name) => findAccount(db, name) ?? []);
}

export const queryEnvironments = repositoryQuery({
  ability: "repository:see",
  input: Nothing,
  read: (context): DetailedEnvironment[] => {
    const { db } = context.app;
    requireDeploymentAccess(context, "read");
    return listEnvironments(db, context.repository.id).map((each) => ({
      ...each,
      reviewerAccounts: reviewersOf(db, each),
    }));
  },
});

export const queryEnvironment = repositoryQuery({
  ability: "repository:see",
  input: v.object({ environment: Name }),
  read: (context, { environment: name }): DetailedEnvironment => {
    const { app, repository } = context;
    requireDeploymentAccess(context, "read");
    const environment = requireEnvironment(app.db, repository.id, name);
    return { ...environment, reviewerAccounts: reviewersOf(app.db, environment) };
  },
});

export const queryDeployments = repositoryQuery({
  ability: "repository:see",
  input: v.object({ ...v.entriesFromList(["sha", "ref", "task", "environment"], omittable(Name)), ...PAGE_FIELDS }),
  read: (context, input) => {
    requireDeploymentAccess(context, "read");
    return pageOfDeployments(context.app.db, { ...input, repositoryId: context.repository.id }, input);
  },
});

export const queryDeployment = repositoryQuery({
  ability: "repository:see",
  input: v.object({ deployment: PathId }),
  read: (context, { deployment }) => {
    requireDeploymentAccess(context, "read");
    return findDeployment(context.app.db, context.repository, deployment);
  },
});

export const queryDeploymentStatuses = repositoryQuery({
  ability: "repository:see",
  input: v.object({ deployment: PathId, ...PAGE_FIELDS }),
  read: (context, { deployment, ...request }) => {
    requireDeploymentAccess(context, "read");
    return pageOfStatuses(context.app.db, findDeployment(context.app.db, context.repository, deployment).id, request);
  },
});

export const queryDeploymentStatus = repositoryQuery({
  ability: "repository:see",
  input: v.object({ deployment: PathId, status: PathId }),
  read: (context, { deployment, status }) => {
    requireDeploymentAccess(context, "read");
    return findStatus(context.app.db, findDeployment(context.app.db, context.repository, deployment).id, status);
  },
});

export const queryPendingDeployments = repositoryQuery({
  ability: "workflow:read",
  input: v.object({ run: PathId }),
  read: ({ app: { db }, actor, repository }, { run: id }): PendingDeployment[] => {
    const mayDecide = can(db, actor, repository, "workflow:approve");
    return heldDeployments(db, findRunById(db, repository, id)).map(
      ({ environment, heldAt, awaitingReview: [job] }) => {
        const approvers = (job && decidersOf(db, job)?.approve) ?? [];
        return {
          environment,
          heldAt,
          reviewers: reviewersOf(db, environment),
          mayApprove: mayDecide && approvers.includes(actorName(actor)),
        };
      },
    );
  },
});
