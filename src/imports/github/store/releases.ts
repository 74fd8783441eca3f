import { refuse } from "../../../common/refusal.ts";
import { quote } from "../../../common/words.ts";
import { type AssetDetails, prepareAsset } from "../../../forge/releases/assets.ts";
import {
  findRelease,
  nextPrecedence,
  type Release as OurRelease,
  releaseTagged,
} from "../../../forge/releases/releases.ts";
import type { Bytes } from "../../../store/blobs.ts";
import type { PreparedChange } from "../../../store/changes.ts";
import type { Release } from "../records.ts";
import { withOurImages } from "./images.ts";
import { type ImportContext, timeOf } from "./import-context.ts";

export function storeRelease(importing: ImportContext, release: Release): void {
  const { db } = importing.app;
  const { repository } = importing;
  const { id, tag_name: tag, name, draft } = release;
  const localId = importing.idOf("release", id);
  const here = db.get<OurRelease>("SELECT * FROM releases WHERE id = $localId", { localId });
  const what = `The release ${quote(tag)}`;
  const namesake = draft ? undefined : releaseTagged(db, repository, tag);
  if (namesake && namesake.id !== localId) {
    importing.conflict(`${what} was made on both sides.`);
    return;
  }
  const ours = here && {
    ...{ tag: here.tag, name: here.name, body: here.body },
    ...{ isPrerelease: here.isPrerelease === 1, isDraft: here.publishedAt === null },
  };
  const body = withOurImages(importing, release.body);
  const theirs = { tag, name, body, isPrerelease: release.prerelease, isDraft: draft };
  importing.keepInStep({ kind: "release", key: id, what, ours, theirs }, ({ isDraft, ...fields }) => {
    const publishedAt = isDraft ? null : (here?.publishedAt ?? timeOf(release.published_at ?? release.created_at));
    const columns = { ...fields, publishedAt };
    const precedence = release.is_latest || isDraft ? nextPrecedence(db, repository) : 0;
    if (here) {
      const isNewlyListed = here.publishedAt === null || here.isPrerelease === 1;
      return db.update("releases", { id: here.id }, isNewlyListed ? { ...columns, precedence } : columns);
    }
    const place = { repositoryId: repository.id, target: release.target_commitish, precedence };
    return db.insert("releases", { ...place, ...columns, ...importing.authored(release.author, release.created_at) });
  });
}

/** GitHub's ids of the files that have yet to come. A release that was deleted here wants none. */
export function missingAssets(importing: ImportContext, { id, assets, tag_name: tag }: Release): number[] {
  const releaseId = importing.idOf("release", id);
  const { db } = importing.app;
  if (!db.get("SELECT 1 FROM releases WHERE id = $releaseId", { releaseId })) return [];
  const held = db.column<string>("SELECT name FROM release_assets WHERE releaseId = $releaseId", { releaseId });
  const isMissing = (asset: Release["assets"][number]): boolean => {
    if (asset.state !== "uploaded" || importing.has("release file", asset.id)) return false;
    if (!held.includes(asset.name)) return true;
    importing.conflict(
      `The file ${quote(asset.name)} of ${quote(tag)} is new at the source. To get it, delete the one here.`,
    );
    return false;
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
