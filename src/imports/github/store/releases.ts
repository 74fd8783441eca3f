import { refuse } from "../../../common/refusal.ts";
import { type AssetDetails, prepareAsset } from "../../../forge/releases/assets.ts";
import { findRelease, nextPrecedence, releaseTagged } from "../../../forge/releases/releases.ts";
import type { Bytes } from "../../../store/blobs.ts";
import type { PreparedChange } from "../../../store/changes.ts";
import type { Release } from "../records.ts";
import { type ImportContext, timeOf } from "./import-context.ts";

export function storeRelease(importing: ImportContext, release: Release): void {
  const { db } = importing.app;
  const { repository } = importing;
  const { id, tag_name: tag, name, body, draft } = release;
  if (importing.has("release", id)) return;
  if (!draft && releaseTagged(db, repository, tag)) {
    importing.note(`The release ${tag} exists here, and is kept.`);
    return;
  }
  const row = {
    repositoryId: repository.id,
    tag,
    name,
    body,
    target: release.target_commitish,
    ...importing.authored(release.author, release.created_at),
    isPrerelease: release.prerelease,
    publishedAt: draft ? null : timeOf(release.published_at ?? release.created_at),
    precedence: release.is_latest || draft ? nextPrecedence(db, repository) : 0,
  };
  importing.record("release", id, db.insert("releases", row));
}

/** GitHub's ids of the files that have yet to come. A release that was deleted here wants none. */
export function missingAssets(importing: ImportContext, { id, assets }: Release): number[] {
  const releaseId = importing.idOf("release", id);
  const { db } = importing.app;
  if (!db.get("SELECT 1 FROM releases WHERE id = $releaseId", { releaseId })) return [];
  const held = db.column<string>("SELECT name FROM release_assets WHERE releaseId = $releaseId", { releaseId });
  const isMissing = (asset: Release["assets"][number]): boolean => {
    return asset.state === "uploaded" && !held.includes(asset.name) && !importing.has("release file", asset.id);
  };
  return assets.filter(isMissing).map((asset) => asset.id);
}

export type ForeignAsset = AssetDetails & { release: number; id: number };

export async function prepareImportedAsset(
  importing: ImportContext,
  { release, id, ...details }: ForeignAsset,
  bytes: Bytes,
): Promise<PreparedChange> {
  const { app, repository } = importing;
  if (importing.has("release file", id)) return () => {};
  const releaseId = importing.idOf("release", release) ?? refuse("invalid", "release: import it before its files.");
  const ours = findRelease(app.db, repository, releaseId);
  const sender = { id: ours.authorId, name: ours.author, isJob: false };
  const add = await prepareAsset({ app, repository, sender }, ours, details, bytes);
  return () => importing.record("release file", id, add().id);
}
