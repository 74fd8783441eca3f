// Artifacts and caches.
import { githubArtifact } from "../../github/artifacts.ts";
import { githubCache } from "../../github/caches.ts";
import * as artifacts from "../../operations/artifacts/artifacts.ts";
import * as caches from "../../operations/caches/caches.ts";
import { artifactUrl } from "../toolkit/blobs.ts";
import type { Endpoints, GitHubContext } from "./context.ts";
import { pageOf, pageResponse } from "./pagination.ts";
import { runNumberOf } from "./runs.ts";

export const ARTIFACT_ENDPOINTS: Endpoints = {
  "GET /actions/artifacts": (context) => listArtifacts(context),
  "GET /actions/runs/{run}/artifacts": async (context) => listArtifacts(context, await runNumberOf(context)),
  "GET /actions/artifacts/{artifact}": async ({ app, repository, call, params: { artifact = "" } }) => {
    return githubArtifact(app.url, repository, (await call(artifacts.showArtifact, { artifact })).artifact);
  },
  // The toolkit insists on a redirect, and follows it without its token.
  "GET /actions/artifacts/{artifact}/zip": async ({ app, repository, call, params: { artifact = "" } }) => {
    await call(artifacts.downloadArtifact, { artifact });
    return Response.redirect(artifactUrl(app, { id: Number(artifact), repositoryId: repository.id }), 302);
  },
  "DELETE /actions/artifacts/{artifact}": async ({ call, params: { artifact = "" } }) => {
    return void (await call(artifacts.deleteArtifact, { artifact }));
  },

  "GET /actions/caches": async (context) => {
    const { key: prefix, ref } = context.query;
    const found = await context.call(caches.listCaches, { prefix, ref, ...pageOf(context) });
    return pageResponse(context, found, found.caches.map(githubCache), "actions_caches");
  },
  "DELETE /actions/caches": async ({ call, query: { key, ref } }) => {
    const { caches: deleted } = await call(caches.deleteCaches, key ? { key, ref } : {});
    return { total_count: deleted.length, actions_caches: deleted.map(githubCache) };
  },
  "DELETE /actions/caches/{cache}": async ({ call, params: { cache } }) =>
    void (await call(caches.deleteCaches, { cache })),
};

async function listArtifacts(context: GitHubContext, number?: number): Promise<Response> {
  const { app, repository, call, query } = context;
  const found = await call(artifacts.listArtifacts, { name: query.name, number, ...pageOf(context) });
  const presented = found.artifacts.map((artifact) => githubArtifact(app.url, repository, artifact));
  return pageResponse(context, found, presented, "artifacts");
}
