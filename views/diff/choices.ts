// How a reader wants a diff shown. It is all in the page's address, so it needs no script and survives a reload.
import type { LineRange } from "../../src/git/reveal-lines.ts";
import { fileAnchor } from "./anchors.ts";

const MOST_ENTRIES = 200;
const KEY_LENGTH = 8;

export type DiffChoices = {
  isSplit: boolean;
  ignoresSpace: boolean;
  /** The unchanged lines that were asked for. */
  rangesIn: (path: string) => LineRange[];
  isUnfolded: (path: string) => boolean;
  /** The value of `show` that also unfolds this file, and shows these lines of it. */
  showing: (path: string, range?: LineRange) => string;
};

export function readDiffChoices(address: string): DiffChoices {
  const query = new URL(address, "http://localhost").searchParams;
  const entries = (query.get("show") ?? "").split(",", MOST_ENTRIES).filter(Boolean);
  const keyOf = (path: string): string => fileAnchor(path).slice(-KEY_LENGTH);
  const entriesOf = (path: string): string[] => {
    const key = entries.length > 0 ? keyOf(path) : "";
    return entries.filter((entry) => entry.startsWith(key));
  };
  return {
    isSplit: query.get("diff") === "split",
    ignoresSpace: query.get("w") === "1",
    rangesIn: (path) => entriesOf(path).flatMap(rangeOf),
    isUnfolded: (path) => entriesOf(path).length > 0,
    showing(path, range) {
      const entry = range ? `${keyOf(path)}.${range.first}-${range.last}` : keyOf(path);
      return [...new Set([...entries, entry])].slice(-MOST_ENTRIES).join(",");
    },
  };
}

function rangeOf(entry: string): LineRange | [] {
  const [, first, last] = /\.(\d{1,9})-(\d{1,9})$/.exec(entry) ?? [];
  return first ? { first: Number(first), last: Number(last) } : [];
}
