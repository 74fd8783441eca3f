import type { Side } from "../../src/git/hunks.ts";

/** GitHub's form of anchor, so that a link built for GitHub finds its place. */
export function fileAnchor(path: string): string {
  return `diff-${Bun.SHA256.hash(path, "hex")}`;
}

export function lineAnchor(path: string, side: Side, line: number): string {
  return `${fileAnchor(path)}${side.charAt(0)}${line}`;
}
