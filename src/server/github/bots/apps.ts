import type { Json } from "../../../common/json.ts";
import { githubApp, githubInstallation } from "../../../github/apps.ts";
import { githubRepository } from "../../../github/repositories.ts";
import { githubTime } from "../../../github/time.ts";
import { showApp } from "../../../operations/bots/apps.ts";
import * as asApp from "../../../operations/bots/as-app.ts";
import { listInstallations } from "../../../operations/bots/installations.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { linkHeader, pageOf, pageResponse, wholeListResponse } from "../pagination.ts";

async function installationOn({ app, forward }: TopLevelContext, owner?: string, repo?: string): Promise<Json> {
  const { installation } = await forward(asApp.findOwnInstallation, { owner, repo });
  return githubInstallation(app.url, installation[RECORD]);
}

async function suspend({ params, forward }: TopLevelContext, suspended: boolean): Promise<undefined> {
  await forward(asApp.suspendOwnInstallation, { installation: params.installation, suspended });
}

export const APP_ENDPOINTS: TopLevelEndpoints = {
  "GET /app": async ({ app, call }) => {
    const own = await call(asApp.showOwnApp, {});
    return { ...githubApp(app.url, own.app[RECORD]), installations_count: own.installations };
  },

  "GET /apps/{app}": async ({ app, params, forward }) => {
    return githubApp(app.url, (await forward(showApp, { app: params.app })).app[RECORD]);
  },

  "GET /app/installations": refusing({ outdated: [] }, async (context) => {
    const { app, query, forward } = context;
    const page = await forward(asApp.listOwnInstallations, { since: query.since, ...pageOf(context) });
    const items = page.installations.map((each) => githubInstallation(app.url, each[RECORD]));
    return pageResponse(context, page, items);
  }),

  "GET /app/installations/{installation}": async ({ app, params, call }) => {
    const { installation } = await call(asApp.showOwnInstallation, { installation: params.installation });
    return githubInstallation(app.url, installation[RECORD]);
  },

  "DELETE /app/installations/{installation}": async ({ params, call }) => {
    await call(asApp.deleteOwnInstallation, { installation: params.installation });
  },

  "PUT /app/installations/{installation}/suspended": (context) => suspend(context, true),
  "DELETE /app/installations/{installation}/suspended": (context) => suspend(context, false),

  "POST /app/installations/{installation}/access_tokens": async ({ app, params, body, forward }) => {
    const made = await forward(asApp.createInstallationToken, { ...body, installation: params.installation });
    const repositories = made[RECORD].map((repository) => githubRepository(app.url, repository));
    return created({
      token: made.token,
      expires_at: githubTime(made.expires_at),
      permissions: made.permissions,
      repository_selection: made.all_repositories ? "all" : "selected",
      repositories: repositories.length > 0 ? repositories : undefined,
    });
  },

  // A JWT sees no repository, so this is not among the endpoints that begin by finding one.
  "GET /repos/{owner}/{repo}/installation": (context) => {
    return installationOn(context, context.params.owner, context.params.repo);
  },
  "GET /orgs/{organisation}/installation": (context) => installationOn(context, context.params.organisation),
  "GET /users/{name}/installation": (context) => installationOn(context, context.params.name),

  "GET /orgs/{organisation}/installations": async (context) => {
    const { app, params, forward } = context;
    const { installations } = await forward(listInstallations, { owner: params.organisation });
    return wholeListResponse(
      context,
      installations,
      (each) => githubInstallation(app.url, each[RECORD]),
      "installations",
    );
  },

  "GET /installation/repositories": async (context) => {
    const page = await context.call(asApp.listTokenRepositories, pageOf(context));
    const body = {
      total_count: page.total,
      repository_selection: page.all_repositories ? "all" : "selected",
      repositories: page[RECORD].map((repository) => githubRepository(context.app.url, repository)),
    };
    return Response.json(body, { headers: linkHeader(context, page) });
  },

  "DELETE /installation/token": async ({ call }) => {
    await call(asApp.revokeOwnToken, {});
  },
};
