// Git LFS objects. Knowing an object's id gives no right to it: a repository has it only if it was sent or copied there.

import { refuse } from "../common/refusal.ts";
import { listNewPointers } from "../git/lfs-pointers.ts";
import type { App } from "../store/app.ts";
import { type Bytes, openBlob, type SizeLimit, storeBlob } from "../store/blobs.ts";
import type { PreparedChange } from "../store/changes.ts";
import type { Content } from "../store/content.ts";
import type { Db } from "../store/database.ts";
import { requireQuota } from "./quota.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

const COPY_OBJECTS = `
  INSERT OR IGNORE INTO lfs_objects (repositoryId, sha256, size)
  SELECT $toId, sha256, size FROM lfs_objects WHERE repositoryId = $fromId`;

export function lfsLimit(app: App): SizeLimit {
  return { bytes: app.settings.lfs_object_bytes, what: "The LFS object", setting: "lfs_object_bytes" };
}

/** Undefined if the repository does not have the object. */
export function lfsObjectSize(db: Db, { id }: Repository, oid: string): number | undefined {
  return db.column<number>("SELECT size FROM lfs_objects WHERE repositoryId = $id AND sha256 = $oid", { id, oid })[0];
}

export function openLfsObject(app: App, repository: Repository, oid: string): Content {
  if (lfsObjectSize(app.db, repository, oid) !== undefined) return openBlob(app, oid);
  return refuse("not_found", `${repository.fullName} does not have this LFS object. Send it with git lfs push --all.`);
}

export async function prepareLfsObject(
  app: App,
  repository: Repository,
  oid: string,
  bytes: Bytes,
): Promise<PreparedChange> {
  const requireRoom = await requireQuota({ app, repository });
  const { sha256, size } = await storeBlob(app, bytes, lfsLimit(app));
  if (sha256 !== oid) {
    refuse("invalid", `The bytes that arrived have the SHA-256 ${sha256}, which is not the object's id.`);
  }
  const sql = "REPLACE INTO lfs_objects (repositoryId, sha256, size) VALUES ($id, $sha256, $size)";
  return () => {
    if (lfsObjectSize(app.db, repository, oid) === undefined) requireRoom(size);
    app.db.run(sql, { id: repository.id, sha256, size });
  };
}

export function copyLfsObjects(db: Db, fromId: number, toId: number): void {
  db.run(COPY_OBJECTS, { fromId, toId });
}

/** After a commit has been fetched from a fork: brings along the objects that its history points at, and no others. */
export async function shareLfsObjects(app: App, from: Repository, to: Repository, commit: string): Promise<void> {
  if (from.id === to.id || !app.db.get("SELECT 1 FROM lfs_objects WHERE repositoryId = $id", { id: from.id })) return;
  const pointers = await listNewPointers(gitDirectory(app, to), [commit]);
  app.db.run(`${COPY_OBJECTS} AND sha256 IN (SELECT value FROM json_each($oids))`, {
    fromId: from.id,
    toId: to.id,
    oids: JSON.stringify(pointers.map(({ oid }) => oid)),
  });
}
