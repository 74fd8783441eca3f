// GitHub lists only so many comments or issues for one query. Then it refuses the next page, or stops offering one.
import type * as v from "valibot";
import { isoTime, SECOND } from "../../../common/time.ts";
import { type HostApi, ListLimit } from "./api.ts";

/** The lowest limit that GitHub is known to put on these lists. A query that long may have been cut off. */
const LOWEST_LIMIT = 10_000;

type Dated = { created_at: string; updated_at: string };

export type LongList<Item> = {
  path: string;
  shape: v.GenericSchema<unknown, Item>;
  /** Grows with the time of creation. */
  idOf: (item: Item) => number;
  note: (line: string) => void;
};

/**
 * Every item once, oldest first, so that a reply follows what it answers. Each query begins where the last ended.
 * `since` selects by the time of the last edit, so it also brings back old items, and those can fill a whole query.
 * What that leaves is fetched in the order of editing.
 */
export async function* readLongList<Item extends Dated>(github: HostApi, list: LongList<Item>): AsyncGenerator<Item[]> {
  const { path, shape, idOf, note } = list;
  const seen = new Set<number>();
  let reached = 0;
  let wasCutOff = false;

  async function* query(sort: "created" | "updated"): AsyncGenerator<Item[]> {
    const search = new URLSearchParams({ sort, direction: "asc" });
    // Several items can share a second.
    if (reached > 0) search.set("since", isoTime(reached - SECOND).replace(/\.\d+Z$/, "Z"));
    let listed = 0;
    wasCutOff = false;
    try {
      for await (const page of github.pages(`${path}${path.includes("?") ? "&" : "?"}${search}`, shape)) {
        const fresh = page.filter((item) => !seen.has(idOf(item)));
        for (const item of fresh) seen.add(idOf(item));
        reached = Math.max(reached, ...page.map((item) => Date.parse(item[`${sort}_at`])));
        listed += page.length;
        wasCutOff = listed >= LOWEST_LIMIT;
        if (fresh.length > 0) yield fresh;
      }
    } catch (error) {
      if (!(error instanceof ListLimit)) throw error;
      wasCutOff = true;
    }
  }

  async function* untilStuck(sort: "created" | "updated"): AsyncGenerator<Item[]> {
    for (let before = -1; before < reached; ) {
      before = reached;
      yield* query(sort);
    }
  }

  yield* untilStuck("created");
  if (seen.size === 0) return;
  const rest = (await Array.fromAsync(untilStuck("updated"))).flat() as Item[];
  if (wasCutOff) {
    note(`More of ${path.split("?")[0]} changed at ${isoTime(reached)} than GitHub will list, so some did not come.`);
    // Past the crowded second.
    reached += 2 * SECOND;
    rest.push(...((await Array.fromAsync(untilStuck("updated"))).flat() as Item[]));
  }
  rest.sort((a, b) => idOf(a) - idOf(b));
  while (rest.length > 0) yield rest.splice(0, 100);
}

/** For a list that has no `since`: as many pages as GitHub gives. Returns whether it refused one. */
export async function readToLimit<Item>(
  pages: AsyncIterable<Item[]>,
  take: (page: Item[]) => unknown,
): Promise<boolean> {
  try {
    for await (const page of pages) await take(page);
    return false;
  } catch (error) {
    if (error instanceof ListLimit) return true;
    throw error;
  }
}
