// How much disk a repository may take: its git objects, LFS objects and releases' files together.
// Being over it never stops anybody from reading, deleting or merging.
import { refuse } from "../common/refusal.ts";
import { byteSize, KIB } from "../common/sizes.ts";
import { bytesOfObjects } from "../git/disk-use.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

export type DiskUse = { git: number; lfs: number; releases: number };

type InRepository = { app: App; repository: Repository };

/** Zero is no limit. */
export function quotaOf({ app, repository: { id } }: InRepository): number {
  const [own] = app.db.column<number>("SELECT bytes FROM repository_quotas WHERE repositoryId = $id", { id });
  return own ?? app.settings.repository_bytes;
}

/** With null, it has the server's usual one again. */
export function setQuota(db: Db, { id }: Repository, bytes: number | null): void {
  if (bytes === null) db.run("DELETE FROM repository_quotas WHERE repositoryId = $id", { id });
  else db.run("REPLACE INTO repository_quotas (repositoryId, bytes) VALUES ($id, $bytes)", { id, bytes });
}

function bytesOutsideGit({ app, repository: { id } }: InRepository): Omit<DiskUse, "git"> {
  const sql = `
    SELECT (SELECT total(size) FROM lfs_objects WHERE repositoryId = $id) AS lfs,
           (SELECT total(size) FROM release_assets JOIN releases ON releases.id = releaseId WHERE repositoryId = $id) AS releases`;
  return app.db.get(sql, { id }) as Omit<DiskUse, "git">;
}

export async function diskUseOf(context: InRepository): Promise<DiskUse> {
  return { git: await bytesOfObjects(gitDirectory(context.app, context.repository)), ...bytesOutsideGit(context) };
}

function overQuota(context: InRepository): string {
  const { fullName } = context.repository;
  const remedy = `The server's administrator can raise it with: reviewos repo quota ${fullName} SIZE`;
  return `This would take ${fullName} over its quota of ${byteSize(quotaOf(context))}, so nothing was stored. ${remedy}`;
}

/** Refuses unless `bytes` more would fit. Returns the same check without a wait, for once their true size is known. */
export async function requireQuota(context: InRepository, bytes = 0): Promise<(bytes: number) => void> {
  const quota = quotaOf(context);
  if (quota === 0) return () => {};
  const git = await bytesOfObjects(gitDirectory(context.app, context.repository));
  const check = (more: number): void => {
    const { lfs, releases } = bytesOutsideGit(context);
    if (git + lfs + releases + more > quota) refuse("too_large", overQuota(context));
  };
  check(bytes);
  return check;
}

export type PushQuota = { config: Record<string, string>; env: Record<string, string>; refusal: string };

/** A push's size is known only once it is here, so git's hook measures it. Git stops reading one that could never fit. */
export function quotaForPush(context: InRepository): PushQuota {
  const quota = quotaOf(context);
  const refusal = overQuota(context);
  if (quota === 0) return { config: {}, env: {}, refusal };
  const { lfs, releases } = bytesOutsideGit(context);
  const env = { QUOTA_KIB: String(Math.floor((quota - lfs - releases) / KIB)), QUOTA_REFUSAL: refusal };
  return { config: { "receive.maxInputSize": String(Math.max(quota, KIB)) }, env, refusal };
}
