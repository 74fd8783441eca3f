// Releases and their files in GitHub's shapes.
import type { JsonObject } from "../../common/json.ts";
import { isoTime } from "../../common/time.ts";
import { githubUser } from "../../github/users.ts";
import type { App } from "../../store/app.ts";
import { type Asset, assetPath, assetsOf } from "../releases/assets.ts";
import { isDraft, type Release, releasePath } from "../releases/releases.ts";
import type { Repository } from "../repositories.ts";
import { apiUrl } from "./issues.ts";

export function releasePayload(app: App, repository: Repository, release: Release): JsonObject {
  const { id, tag } = release;
  const url = apiUrl(app, repository, `releases/${id}`);
  const archiveUrl = (kind: string): string | null => {
    return isDraft(release) ? null : apiUrl(app, repository, `${kind}/${encodeURIComponent(tag)}`);
  };
  return {
    id,
    tag_name: tag,
    target_commitish: release.target,
    name: release.name || null,
    body: release.body,
    draft: isDraft(release),
    prerelease: release.isPrerelease === 1,
    author: githubUser(app.url, { id: release.authorId, name: release.author }),
    created_at: isoTime(release.createdAt),
    published_at: isoTime(release.publishedAt),
    assets: assetsOf(app.db, release).map((asset) => assetPayload(app, repository, release, asset)),
    url,
    assets_url: `${url}/assets`,
    upload_url: `${url}/assets{?name,label}`,
    tarball_url: archiveUrl("tarball"),
    zipball_url: archiveUrl("zipball"),
    html_url: app.url + releasePath(repository, release),
  };
}

export function assetPayload(app: App, repository: Repository, release: Release, asset: Asset): JsonObject {
  const { id, name, label, size } = asset;
  return {
    id,
    name,
    label,
    size,
    state: "uploaded",
    content_type: asset.mediaType,
    digest: `sha256:${asset.sha256}`,
    uploader: githubUser(app.url, { id: asset.authorId, name: asset.author }),
    created_at: isoTime(asset.createdAt),
    updated_at: isoTime(asset.createdAt),
    url: apiUrl(app, repository, `releases/assets/${id}`),
    browser_download_url: app.url + assetPath(repository, release, asset),
  };
}
