// Where on a page of a diff each annotation or thread belongs. Each gets one place, however many lines it spans.
import type { ChangedFile } from "../../src/git/diff.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import { type Hunk, lineNumber, type Side } from "../../src/git/hunks.ts";
import type { DiffPosition } from "../diff/hooks.ts";

export type Located = { path?: string; side: Side; line?: number | null; end_line?: number };

export class Placement<Item extends Located> {
  /** About no file, or one that did not change. */
  readonly outside: Item[] = [];
  /** By the path of every changed file that has any, on whichever page. */
  readonly byFile = new Map<string, Item[]>();
  readonly #underLine = new Map<string, Item[]>();
  readonly #withoutLine = new Map<string, Item[]>();

  constructor({ files, shown }: DiffPage, items: Item[]) {
    const byPath = new Map(files.map((file) => [file.path, file]));
    const byOldPath = new Map(files.map((file) => [file.oldPath, file]));
    const hunksOf = new Map(shown.map(({ path, hunks }) => [path, hunks]));

    for (const item of items) {
      const { path = "", side } = item;
      const file = (side === "LEFT" && byOldPath.get(path)) || byPath.get(path);
      if (!file) {
        this.outside.push(item);
        continue;
      }
      add(this.byFile, file.path, item);
      const hunks = hunksOf.get(file.path);
      const line = hunks && firstShownLine(hunks, item);
      if (line) add(this.#underLine, keyOf({ path: file.path, side, line }), item);
      else if (hunks) add(this.#withoutLine, file.path, item);
    }
  }

  under(place: DiffPosition): Item[] {
    return this.#underLine.get(keyOf(place)) ?? [];
  }

  /** About a file on this page, but not about any line that its diff shows. */
  beside({ path }: ChangedFile): Item[] {
    return this.#withoutLine.get(path) ?? [];
  }
}

function firstShownLine(hunks: Hunk[], { side, line: first, end_line }: Located): number | undefined {
  if (!first) return undefined;
  const last = Math.max(first, end_line ?? first);
  for (const { lines } of hunks) {
    for (const line of lines) {
      const number = lineNumber(line, side);
      if (number !== null && number >= first && number <= last) return number;
    }
  }
  return undefined;
}

function keyOf({ path, side, line }: DiffPosition): string {
  return `${side} ${line} ${path}`;
}

function add<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  groups.getOrInsert(key, []).push(item);
}

/** The anchor on whichever page of the diff has the file. */
export function diffAddress(address: string, path: string | undefined, anchor: string): string {
  return `${address}${path ? `?${new URLSearchParams({ path })}` : ""}#${anchor}`;
}
