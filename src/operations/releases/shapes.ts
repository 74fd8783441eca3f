import * as v from "valibot";
import { assetPath, releasePath } from "../../common/links.ts";
import { isoTime } from "../../common/time.ts";
import { can } from "../../forge/access.ts";
import type { Asset, DetailedRelease } from "../../forge/releases/assets.ts";
import * as releases from "../../forge/releases/releases.ts";
import { Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

export const AssetSummary = v.object({
  id: v.number(),
  release: v.number(),
  name: v.string(),
  label: v.string(),
  size: v.number(),
  sha256: v.string(),
  url: v.string(),
});
export type AssetSummary = v.InferOutput<typeof AssetSummary>;

export const ReleaseSummary = v.object({
  id: v.number(),
  tag: v.string(),
  target: v.string(),
  name: v.string(),
  body: v.string(),
  draft: v.boolean(),
  prerelease: v.boolean(),
  latest: v.boolean(),
  author: v.string(),
  assets: v.array(AssetSummary),
  url: v.string(),
  created_at: Time,
  published_at: v.nullable(Time),
});
export type ReleaseSummary = v.InferOutput<typeof ReleaseSummary>;

export function summariseAsset(context: RepositoryContext, release: releases.Release, asset: Asset): AssetSummary {
  const { id, name, label, size, sha256 } = asset;
  const url = context.app.url + assetPath(context.repository, release, asset);
  return { id, release: release.id, name, label, size, sha256, url };
}

export function summariseReleases(context: RepositoryContext, found: DetailedRelease[]): ReleaseSummary[] {
  const latestId = releases.latestRelease(context.app.db, context.repository)?.id;
  return found.map((release) => summariseRelease(context, release, release.id === latestId));
}

function summariseRelease(context: RepositoryContext, release: DetailedRelease, latest: boolean): ReleaseSummary {
  const { app, repository } = context;
  const { id, tag, target, name, body, author } = release;
  return {
    id,
    tag,
    target,
    name,
    body,
    author,
    draft: releases.isDraft(release),
    prerelease: release.isPrerelease === 1,
    latest,
    assets: release.assets.map((asset) => summariseAsset(context, release, asset)),
    url: app.url + releasePath(repository, release),
    created_at: isoTime(release.createdAt),
    published_at: isoTime(release.publishedAt),
  };
}

export function seesDrafts({ app, actor, repository }: RepositoryContext): boolean {
  return can(app.db, actor, repository, "release:write");
}

export function visibleRelease(context: RepositoryContext, id: number): releases.Release {
  const release = releases.findRelease(context.app.db, context.repository, id);
  return releases.isDraft(release) && !seesDrafts(context) ? releases.noSuchRelease(context.repository, id) : release;
}
