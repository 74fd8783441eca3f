import type { CacheSummary } from "../operations/caches/caches.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

type Cache = NonNullable<Rest<"actions-cache-list">["actions_caches"]>[number];

export function githubCache({ id, ref, key, version, size, created_at, last_used_at }: CacheSummary): Cache {
  return {
    id,
    ref,
    key,
    version,
    size_in_bytes: size,
    created_at: githubTime(created_at),
    last_accessed_at: githubTime(last_used_at),
  };
}
