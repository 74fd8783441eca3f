import { encodePath } from "../../src/common/links.ts";
import type { RepositoryHeader } from "../viewer.ts";

/** A path at a branch, tag or commit. */
export type RefAndPath = { ref: string; path?: string };

export function placeAddress(
  header: RepositoryHeader,
  view: "tree" | "blob" | "raw" | "commits" | "blame" | "find",
  { ref, path }: RefAndPath,
): string {
  return `${header.path}/${view}/${encodePath(path ? `${ref}/${path}` : ref)}`;
}

export function shortRef(ref: string): string {
  return /^[0-9a-f]{40}$/.test(ref) ? ref.slice(0, 7) : ref;
}
