// Branches and tags in the order of their dates. Git reads every one of them to sort them, and each page of files has a list.
import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import { listTips, type RefTip } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

const TIP_BYTES = 200;

const pages = new LruCache<string, RefTip[]>(4 * MIB, (tips) => {
  return tips.reduce((sum, { name, subject }) => sum + TIP_BYTES + name.length + subject.length, TIP_BYTES);
});

/** `pushedAt` changes in the transaction that records any move of a ref, so an answer under it cannot go stale. */
export async function newestTips(
  app: App,
  repository: Repository,
  { prefix, skip, limit }: { prefix: string; skip: number; limit: number },
): Promise<RefTip[]> {
  const directory = gitDirectory(app, repository);
  const key = JSON.stringify([directory, repository.pushedAt, prefix, skip, limit]);
  return pages.load(key, () => listTips(directory, prefix, skip, limit));
}
