import type { Side } from "../../src/git/hunks.ts";

/** GitHub's form of anchor, so that a link built for GitHub finds its place. */
export function fileAnchor(path: string): string {
  return `diff-${Bun.SHA256.hash(path, "hex")}`;
}

/** `file` is the anchor of its file. */
export function lineAnchor(file: string, side: Side, line: number): string {
  return `${file}${side.charAt(0)}${line}`;
}
