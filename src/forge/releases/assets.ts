// The files of a release. They live in the blob store, and never expire.

import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import { type Bytes, type SizeLimit, type StoredBlob, storeBlob } from "../../store/blobs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import type { ChangeContext } from "../change-context.ts";
import { type Authored, authoredBy } from "../issues/issues.ts";
import { requireQuota } from "../quota.ts";
import type { Repository } from "../repositories.ts";
import { findRelease, type Release } from "./releases.ts";

const MOST_ASSETS = 1000;

export type AssetDetails = { name: string; label: string; mediaType: string };
export type Asset = Authored & StoredBlob & AssetDetails & { id: number; releaseId: number };

export function assetLimit({ settings }: App): SizeLimit {
  return { bytes: settings.release_asset_bytes, what: "The file", setting: "release_asset_bytes" };
}

export function assetsOf(db: Db, { id }: Release): Asset[] {
  return db.all("SELECT * FROM release_assets WHERE releaseId = $id ORDER BY name", { id });
}

export type DetailedRelease = Release & { assets: Asset[] };

export function withAssets(db: Db, releases: Release[]): DetailedRelease[] {
  const ids = releases.map(({ id }) => id);
  const rows = selectIn<Asset>(db, "SELECT * FROM release_assets", "releaseId", ids, "ORDER BY name");
  const assets = Map.groupBy(rows, ({ releaseId }) => releaseId);
  return releases.map((release) => ({ ...release, assets: assets.get(release.id) ?? [] }));
}

export function findAsset(db: Db, repository: Repository, id: number): Asset {
  const asset = db.get<Asset>(
    `SELECT release_assets.* FROM release_assets JOIN releases ON releases.id = releaseId
     WHERE release_assets.id = $id AND repositoryId = $repositoryId`,
    { id, repositoryId: repository.id },
  );
  return asset ?? refuse("not_found", `${repository.fullName} has no release asset ${id}.`);
}

export async function prepareAsset(
  context: ChangeContext,
  { id }: Release,
  details: AssetDetails,
  bytes: Bytes,
): Promise<PreparedChange<Asset>> {
  const { app, repository } = context;
  const requireRoom = (): void => {
    const held = assetsOf(app.db, findRelease(app.db, repository, id));
    if (held.length >= MOST_ASSETS) refuse("too_large", `A release may have ${MOST_ASSETS} files.`);
    requireFreeName(held, details.name);
  };
  requireRoom();
  const requireWithinQuota = await requireQuota(context);
  const blob = await storeBlob(app, bytes, assetLimit(app));
  return () => {
    // Another upload may have finished meanwhile.
    requireRoom();
    requireWithinQuota(blob.size);
    const row = { releaseId: id, ...details, ...blob, ...authoredBy(context) };
    return findAsset(app.db, repository, app.db.insert("release_assets", row));
  };
}

export function renameAsset(db: Db, release: Release, asset: Asset, changes: Partial<AssetDetails>): Asset {
  const { name = asset.name, label = asset.label } = changes;
  if (name !== asset.name) requireFreeName(assetsOf(db, release), name);
  db.update("release_assets", { id: asset.id }, { name, label });
  return { ...asset, name, label };
}

export function deleteAsset(db: Db, { id }: Asset): void {
  db.run("DELETE FROM release_assets WHERE id = $id", { id });
}

function requireFreeName(held: Asset[], name: string): void {
  if (!held.some((asset) => asset.name === name)) return;
  refuse("conflict", `The release already has a file ${quote(name)}. Delete that one first.`);
}

export function loadAssets(db: Db, ids: number[]): Asset[] {
  return selectIn(db, "SELECT * FROM release_assets", "id", ids);
}
