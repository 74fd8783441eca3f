// Releases as records, for GraphQL. Only those who can publish see drafts.
import * as v from "valibot";
import { type DetailedRelease, loadAssets, withAssets } from "../../forge/releases/assets.ts";
import { isDraft, latestRelease, listReleases, releasesWith } from "../../forge/releases/releases.ts";
import { batchQuery, keyedBy, wholeQuery } from "../batch-query.ts";
import { Direction, PAGE_FIELDS } from "../fields.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";
import { seesDrafts } from "./shapes.ts";

function visibleWith(context: RepositoryContext, column: "id" | "tag", keys: (number | string)[]): DetailedRelease[] {
  const { app, repository } = context;
  const withDrafts = seesDrafts(context);
  const visible = releasesWith(app.db, repository, column, keys).filter((release) => withDrafts || !isDraft(release));
  return withAssets(app.db, visible);
}

export const batchReleases = batchQuery("repository:read", (context, ids: number[]) => {
  return keyedBy(visibleWith(context, "id", ids), ({ id }) => id);
});

/** A published release wins over a draft. gh finds drafts in this way. */
export const batchReleasesByTag = batchQuery("repository:read", (context, tags: string[]) => {
  return keyedBy(visibleWith(context, "tag", tags), ({ tag }) => tag);
});

/** By the id of one of its files. */
export const batchReleasesOfAssets = batchQuery("repository:read", (context, assetIds: number[]) => {
  const assets = loadAssets(context.app.db, assetIds);
  const releaseIds = assets.map(({ releaseId }) => releaseId);
  const releases = keyedBy(visibleWith(context, "id", releaseIds), ({ id }) => id);
  return new Map(assets.map(({ id, releaseId }) => [id, releases.get(releaseId)]));
});

export const queryLatestReleaseId = wholeQuery("repository:read", ({ app, repository }) => {
  return latestRelease(app.db, repository)?.id;
});

export const queryReleases = repositoryQuery({
  ability: "repository:read",
  input: v.object({ sort: v.picklist(["createdAt", "name"]), direction: Direction, ...PAGE_FIELDS }),
  read: (context, request) => {
    const { app, repository } = context;
    const page = listReleases(app.db, repository, { ...request, withDrafts: seesDrafts(context) });
    return { ...page, rows: withAssets(app.db, page.rows) };
  },
});
