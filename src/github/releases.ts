import { assetPath, releasePath } from "../common/links.ts";
import type { Asset, DetailedRelease } from "../forge/releases/assets.ts";
import type { ReleaseActivity } from "../forge/releases/publishing.ts";
import type { Release } from "../forge/releases/releases.ts";
import type { Repository } from "../forge/repositories.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest, Webhook } from "./types.ts";
import { githubUser } from "./users.ts";

export function githubRelease(url: string, repository: Repository, release: DetailedRelease): Rest<"release"> {
  const { id, tag } = release;
  const draft = release.publishedAt === null;
  const address = apiUrl(url, repository, `releases/${id}`);
  const archiveUrl = (kind: string): string | null => {
    return draft ? null : apiUrl(url, repository, `${kind}/${encodeURIComponent(tag)}`);
  };
  return {
    id,
    node_id: nodeId("Release", repository.id, id),
    immutable: false,
    updated_at: githubTime(release.publishedAt ?? release.createdAt),
    tag_name: tag,
    target_commitish: release.target,
    name: release.name || null,
    body: release.body,
    draft,
    prerelease: release.isPrerelease === 1,
    author: githubUser(url, { id: release.authorId, name: release.author }),
    created_at: githubTime(release.createdAt),
    published_at: githubTime(release.publishedAt),
    assets: release.assets.map((asset) => githubAsset(url, repository, release, asset)),
    url: address,
    assets_url: `${address}/assets`,
    upload_url: `${address}/assets{?name,label}`,
    tarball_url: archiveUrl("tarball"),
    zipball_url: archiveUrl("zipball"),
    html_url: url + releasePath(repository, release),
  };
}

export function githubAsset(
  url: string,
  repository: Repository,
  release: Release,
  asset: Asset,
): Rest<"release-asset"> {
  const { id, name, label, size } = asset;
  return {
    id,
    node_id: nodeId("ReleaseAsset", repository.id, id),
    download_count: 0,
    name,
    label,
    size,
    state: "uploaded",
    content_type: asset.mediaType,
    digest: `sha256:${asset.sha256}`,
    uploader: githubUser(url, { id: asset.authorId, name: asset.author }),
    created_at: githubTime(asset.createdAt),
    updated_at: githubTime(asset.createdAt),
    url: apiUrl(url, repository, `releases/assets/${id}`),
    browser_download_url: url + assetPath(repository, release, asset),
  };
}

type ReleaseEvent = Pick<Webhook<`webhook-release-${ReleaseActivity["fact"]["kind"]}`>, "action"> & {
  release: Rest<"release">;
  changes?: Webhook<"webhook-release-edited">["changes"];
};

/** The payload lacks `repository` and `sender`. */
export function githubReleaseEvent(url: string, repository: Repository, activity: ReleaseActivity): ReleaseEvent {
  const { fact, release, before = release } = activity;
  const from = (key: "name" | "body" | "tag"): { from: string } | undefined => {
    return before[key] === release[key] ? undefined : { from: before[key] };
  };
  const changes =
    fact.kind === "edited" ? { name: from("name"), body: from("body"), tag_name: from("tag") } : undefined;
  return { action: fact.kind, release: githubRelease(url, repository, release), changes };
}
