// How much disk a repository may take: its git objects, LFS objects and releases' files together.
// Being over it never stops anybody from reading, deleting or merging.
import { refuse } from "../common/refusal.ts";
import { byteSize, KIB } from "../common/sizes.ts";
import { bytesOfObjects } from "../git/disk-use.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

export type DiskUse = { git: number; lfs: number; releases: number };

type Place = { app: App; repository: Repository };

/** Zero is no limit. */
export function quotaOf({ app, repository: { id } }: Place): number {
  const [own] = app.db.column<number>("SELECT bytes FROM repository_quotas WHERE repositoryId = $id", { id });
  return own ?? app.settings.repository_bytes;
}

/** With null, it has the server's usual one again. */
export function setQuota(db: Db, { id }: Repository, bytes: number | null): void {
  if (bytes === null) db.run("DELETE FROM repository_quotas WHERE repositoryId = $id", { id });
  else db.run("REPLACE INTO repository_quotas (repositoryId, bytes) VALUES ($id, $bytes)", { id, bytes });
}

function bytesOutsideGit({ app, repository: { id } }: Place): Omit<DiskUse, "git"> {
  const sql = `
    SELECT (SELECT total(size) FROM lfs_objects WHERE repositoryId = $id) AS lfs,
           (SELECT total(size) FROM release_assets JOIN releases ON releases.id = releaseId WHERE repositoryId = $id) AS releases`;
  return app.db.get(sql, { id }) as Omit<DiskUse, "git">;
}

export async function diskUseOf(place: Place): Promise<DiskUse> {
  return { git: await bytesOfObjects(gitDirectory(place.app, place.repository)), ...bytesOutsideGit(place) };
}

function overQuota(place: Place): string {
  const { fullName } = place.repository;
  const remedy = `The server's administrator can raise it with: reviewos repo quota ${fullName} SIZE`;
  return `This would take ${fullName} over its quota of ${byteSize(quotaOf(place))}, so nothing was stored. ${remedy}`;
}

/** Refuses unless `bytes` more would fit. Returns the same check without a wait, for once their true size is known. */
export async function requireQuota(place: Place, bytes = 0): Promise<(bytes: number) => void> {
  const quota = quotaOf(place);
  if (quota === 0) return () => {};
  const git = await bytesOfObjects(gitDirectory(place.app, place.repository));
  const check = (more: number): void => {
    const { lfs, releases } = bytesOutsideGit(place);
    if (git + lfs + releases + more > quota) refuse("too_large", overQuota(place));
  };
  check(bytes);
  return check;
}

export type PushQuota = { config: Record<string, string>; env: Record<string, string>; refusal: string };

/** A push's size is known only once it is here, so git's hook measures it. Git stops reading one that could never fit. */
export function quotaForPush(place: Place): PushQuota {
  const quota = quotaOf(place);
  const refusal = overQuota(place);
  if (quota === 0) return { config: {}, env: {}, refusal };
  const { lfs, releases } = bytesOutsideGit(place);
  const env = { QUOTA_KIB: String(Math.floor((quota - lfs - releases) / KIB)), QUOTA_REFUSAL: refusal };
  return { config: { "receive.maxInputSize": String(Math.max(quota, KIB)) }, env, refusal };
}
