import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubDeployment, githubDeploymentStatus } from "../../../github/deployments.ts";
import { githubPendingDeployment } from "../../../github/environments.ts";
import * as deployments from "../../../operations/environments/deployments.ts";
import * as queries from "../../../operations/environments/queries.ts";
import { RECORD } from "../../../operations/records.ts";
import { queryRun } from "../../../operations/runs/queries.ts";
import { conflictAs, created, type Endpoints, requiring } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

const Review = v.object({ environment_ids: v.array(v.number()), state: v.picklist(["approved", "rejected"]) });

export const DEPLOYMENT_ENDPOINTS: Endpoints = {
  "GET /deployments": async (context) => {
    const { app, repository, forward, query } = context;
    const found = await forward(queries.queryDeployments, { ...query, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.rows.map((each) => githubDeployment(app.url, repository, each)),
    );
  },
  "POST /deployments": async ({ app, repository, forward, body }) => {
    const opened = await forward(deployments.requestDeployment, {
      ...body,
      required_checks: body.required_contexts,
      // GitHub would commit a merge to the branch, which takes more than the right to deploy.
      require_up_to_date: body.auto_merge ?? true,
      transient: body.transient_environment,
      production: body.production_environment,
    });
    return created(githubDeployment(app.url, repository, opened[RECORD]));
  },
  "GET /deployments/{deployment}": async ({ app, repository, forward, params }) => {
    return githubDeployment(app.url, repository, await forward(queries.queryDeployment, params));
  },
  "DELETE /deployments/{deployment}": async ({ forward, params }) =>
    void (await forward(deployments.deleteDeployment, params)),

  "GET /deployments/{deployment}/statuses": async (context) => {
    const { app, repository, forward, params } = context;
    const found = await forward(queries.queryDeploymentStatuses, { ...params, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.rows.map((each) => githubDeploymentStatus(app.url, repository, each)),
    );
  },
  "POST /deployments/{deployment}/statuses": async ({ app, repository, forward, params, body }) => {
    const reported = await forward(deployments.reportDeploymentStatus, {
      ...body,
      ...params,
      url: body.environment_url,
      log_url: body.log_url || body.target_url,
      replace_earlier: body.auto_inactive,
    });
    return created(githubDeploymentStatus(app.url, repository, reported[RECORD]));
  },
  "GET /deployments/{deployment}/statuses/{status}": async ({ app, repository, forward, params }) => {
    return githubDeploymentStatus(app.url, repository, await forward(queries.queryDeploymentStatus, params));
  },

  "GET /actions/runs/{run}/pending_deployments": async ({ app, repository, forward, params }) => {
    const pending = await forward(queries.queryPendingDeployments, params);
    return pending.map((each) => githubPendingDeployment(app.url, repository, each));
  },
  "POST /actions/runs/{run}/pending_deployments": requiring(
    "workflow:approve",
    async ({ call, forward, params, body }) => {
      const { number } = await call(queryRun, { id: params.run });
      const { environment_ids, state } = validate(Review, body);
      const all = await call(queries.queryEnvironments, {});
      const environments = environment_ids.map((id) => {
        return (
          all.find((each) => each.id === id)?.name ??
          refuse("invalid", `environment_ids: there is no environment ${id}.`)
        );
      });
      const decision = state === "approved" ? "approve" : "reject";
      await forward(deployments.reviewDeployments, { number, environments, decision, comment: body.comment }).catch(
        conflictAs(422),
      );
      // A job's deployment is recorded when the job ends.
      return [];
    },
  ),
};
