// Artifacts and caches.
import type { JsonObject } from "../../common/json.ts";
import { runById } from "../../engine/records/runs.ts";
import { apiUrl } from "../../forge/github/issues.ts";
import * as artifacts from "../../operations/runs/artifacts.ts";
import * as caches from "../../operations/runs/caches.ts";
import { artifactUrl } from "../toolkit/blobs.ts";
import type { Ask, Endpoints } from "./endpoint.ts";
import { counted, everyItem } from "./pagination.ts";
import { runOf } from "./runs.ts";

export const ARTIFACT_ENDPOINTS: Endpoints = {
  "GET /actions/artifacts": (ask) => {
    const found = everyItem(ask, artifacts.listArtifacts, "artifacts", { name: ask.query.name });
    return counted(ask, "artifacts", found, (artifact) => artifactPayload(ask, artifact));
  },
  "GET /actions/runs/{run}/artifacts": async (ask) => {
    const { artifacts: all } = await ask.call(artifacts.listRunArtifacts, { ...runOf(ask), carried: true });
    const found = all.filter(({ name }) => name === (ask.query.name || name));
    return counted(ask, "artifacts", found, (artifact) => artifactPayload(ask, artifact));
  },
  "GET /actions/artifacts/{artifact}": async (ask) => {
    return artifactPayload(ask, (await ask.call(artifacts.showArtifact, ask.path)).artifact);
  },
  // The toolkit insists on a redirect, and follows it without its token.
  "GET /actions/artifacts/{artifact}/zip": async ({ app, repository, call, path }) => {
    await call(artifacts.downloadArtifact, path);
    return Response.redirect(artifactUrl(app, { id: Number(path.artifact), repositoryId: repository.id }), 302);
  },
  "DELETE /actions/artifacts/{artifact}": async ({ call, path }) => void (await call(artifacts.deleteArtifact, path)),

  "GET /actions/caches": (ask) => {
    const found = everyItem(ask, caches.listCaches, "caches", { prefix: ask.query.key, ref: ask.query.ref });
    return counted(ask, "actions_caches", found, cachePayload);
  },
  "DELETE /actions/caches": async ({ call, query: { key, ref } }) => {
    const { caches: deleted } = await call(caches.deleteCaches, key ? { key, ref } : {});
    return { total_count: deleted.length, actions_caches: deleted.map(cachePayload) };
  },
  "DELETE /actions/caches/{cache}": async ({ call, path }) => void (await call(caches.deleteCaches, path)),
};

function artifactPayload({ app, repository }: Ask, artifact: artifacts.ArtifactSummary): JsonObject {
  const { id, name, expired, created_at, expires_at, run_id } = artifact;
  const url = apiUrl(app, repository, `actions/artifacts/${id}`);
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
