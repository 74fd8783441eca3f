// Artifacts and caches.

import { basename } from "node:path";
import { Readable } from "node:stream";
import * as v from "valibot";
import { githubArtifact } from "../../github/artifacts.ts";
import { githubCache } from "../../github/caches.ts";
import * as artifacts from "../../operations/artifacts/artifacts.ts";
import * as caches from "../../operations/caches/caches.ts";
import { Download } from "../../operations/files.ts";
import { ZIP } from "../../results/artifacts/artifacts.ts";
import type { Content } from "../../store/content.ts";
import { artifactUrl } from "../toolkit/blobs.ts";
import { type Endpoints, type GitHubContext, parameters } from "./context.ts";
import { redirectToDownload } from "./downloads.ts";
import { pageOf, pageResponse } from "./pagination.ts";
import { runNumberOf } from "./runs.ts";

const CACHE_SORTS: Record<string, string> = { created_at: "created", last_accessed_at: "used", size_in_bytes: "size" };

export const ARTIFACT_ENDPOINTS: Endpoints = {
  "GET /actions/artifacts": (context) => listArtifacts(context),
  "GET /actions/runs/{run}/artifacts": async (context) => listArtifacts(context, await runNumberOf(context)),
  "GET /actions/artifacts/{artifact}": async ({ app, repository, call, params: { artifact = "" } }) => {
    return githubArtifact(app.url, repository, (await call(artifacts.showArtifact, { artifact })).artifact);
  },
  // The toolkit insists on a redirect, and follows it without its token.
  "GET /actions/artifacts/{artifact}/zip": async (context) => {
    const { app, repository, call, params } = context;
    const chosen = { artifact: params.artifact ?? "" };
    await call(artifacts.downloadArtifact, chosen);
    const { id, name, packed } = (await call(artifacts.showArtifact, chosen)).artifact;
    if (packed) return Response.redirect(artifactUrl(app, { id, repositoryId: repository.id }), 302);
    return redirectToDownload(context, async () => zipOfOne(name, await call(artifacts.downloadArtifact, chosen)));
  },
  "DELETE /actions/artifacts/{artifact}": async ({ call, params: { artifact = "" } }) => {
    return void (await call(artifacts.deleteArtifact, { artifact }));
  },

  "GET /actions/caches": async (context) => {
    const { key: prefix, ref, direction } = context.query;
    const { sort } = parameters(context, {
      sort: v.optional(v.picklist(Object.keys(CACHE_SORTS)), "last_accessed_at"),
    });
    const order = { sort: CACHE_SORTS[sort], direction };
    const found = await context.forward(caches.listCaches, { prefix, ref, ...order, ...pageOf(context) });
    return pageResponse(context, found, found.caches.map(githubCache), "actions_caches");
  },
  "DELETE /actions/caches": async ({ call, query: { key, ref } }) => {
    const { caches: deleted } = await call(caches.deleteCaches, key ? { key, ref } : {});
    return { total_count: deleted.length, actions_caches: deleted.map(githubCache) };
  },
  "DELETE /actions/caches/{cache}": async ({ call, params: { cache } }) =>
    void (await call(caches.deleteCaches, { cache })),
};

/** A file that was kept as it is, for clients that unpack whatever they get. */
async function zipOfOne(name: string, { body }: Download): Promise<Download> {
  const { createZipArchive, ZipEntry } = await import("node:zlib");
  const entry = ZipEntry.createStream(name, Readable.from((body as Content).stream(), { objectMode: false }));
  return new Download(ZIP, createZipArchive([entry]), `${basename(name)}.zip`);
}

async function listArtifacts(context: GitHubContext, number?: number): Promise<Response> {
  const { app, repository, forward, query } = context;
  const { name, direction } = query;
  const found = await forward(artifacts.listArtifacts, { name, direction, number, ...pageOf(context) });
  const presented = found.artifacts.map((artifact) => githubArtifact(app.url, repository, artifact));
  return pageResponse(context, found, presented, "artifacts");
}
