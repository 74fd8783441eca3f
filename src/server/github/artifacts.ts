// Artifacts and caches.
import type { JsonObject } from "../../common/json.ts";
import { runById } from "../../engine/records/runs.ts";
import { apiUrl } from "../../github/repositories.ts";
import * as artifacts from "../../operations/artifacts/artifacts.ts";
import * as caches from "../../operations/caches/caches.ts";
import { artifactUrl } from "../toolkit/blobs.ts";
import type { Endpoints, GitHubContext } from "./context.ts";
import { counted, everyItem } from "./pagination.ts";
import { runOf } from "./runs.ts";

export const ARTIFACT_ENDPOINTS: Endpoints = {
  "GET /actions/artifacts": (context) => {
    const found = everyItem(context, artifacts.listArtifacts, "artifacts", { name: context.query.name });
    return counted(context, "artifacts", found, (artifact) => artifactPayload(context, artifact));
  },
  "GET /actions/runs/{run}/artifacts": async (context) => {
    const { artifacts: all } = await context.call(artifacts.listRunArtifacts, { ...runOf(context), carried: true });
    const found = all.filter(({ name }) => name === (context.query.name || name));
    return counted(context, "artifacts", found, (artifact) => artifactPayload(context, artifact));
  },
  "GET /actions/artifacts/{artifact}": async (context) => {
    return artifactPayload(context, (await context.forward(artifacts.showArtifact, context.path)).artifact);
  },
  // The toolkit insists on a redirect, and follows it without its token.
  "GET /actions/artifacts/{artifact}/zip": async ({ app, repository, forward, path }) => {
    await forward(artifacts.downloadArtifact, path);
    return Response.redirect(artifactUrl(app, { id: Number(path.artifact), repositoryId: repository.id }), 302);
  },
  "DELETE /actions/artifacts/{artifact}": async ({ forward, path }) =>
    void (await forward(artifacts.deleteArtifact, path)),

  "GET /actions/caches": (context) => {
    const found = everyItem(context, caches.listCaches, "caches", {
      prefix: context.query.key,
      ref: context.query.ref,
    });
    return counted(context, "actions_caches", found, cachePayload);
  },
  "DELETE /actions/caches": async ({ call, query: { key, ref } }) => {
    const { caches: deleted } = await call(caches.deleteCaches, key ? { key, ref } : {});
    return { total_count: deleted.length, actions_caches: deleted.map(cachePayload) };
  },
  "DELETE /actions/caches/{cache}": async ({ call, path }) => void (await call(caches.deleteCaches, path)),
};

function artifactPayload({ app, repository }: GitHubContext, artifact: artifacts.ArtifactSummary): JsonObject {
  const { id, name, expired, created_at, expires_at, run_id } = artifact;
  const url = apiUrl(app.url, repository, `actions/artifacts/${id}`);
  const run = runById(app.db, run_id);
  return {
    id,
    name,
    url,
    expired,
    created_at,
    expires_at,
    size_in_bytes: artifact.size,
    digest: `sha256:${artifact.sha256}`,
    updated_at: created_at,
    archive_download_url: `${url}/zip`,
    workflow_run: { id: run_id, repository_id: repository.id, head_branch: run?.branch, head_sha: run?.sha },
  };
}

function cachePayload({ id, ref, key, version, size, created_at, last_used_at }: caches.CacheSummary): JsonObject {
  return { id, ref, key, version, size_in_bytes: size, created_at, last_accessed_at: last_used_at };
}
