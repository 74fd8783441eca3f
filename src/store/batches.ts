// `bun:sqlite` blocks, so long work is done in pieces, and other requests are answered in between.
import { setImmediate } from "node:timers/promises";
import type { Db } from "./database.ts";

const LONGEST_SLICE_MILLISECONDS = 10;

/** Calls `work` for each item. `around` wraps each slice of the calls. */
export async function inSlices<Item>(
  items: Iterable<Item>,
  work: (item: Item) => void,
  around: (slice: () => void) => void = (slice) => slice(),
): Promise<void> {
  const iterator = items[Symbol.iterator]();
  let next = iterator.next();
  while (!next.done) {
    around(() => {
      const deadline = performance.now() + LONGEST_SLICE_MILLISECONDS;
      do {
        work(next.value);
        next = iterator.next();
      } while (!next.done && performance.now() < deadline);
    });
    await setImmediate();
  }
}

/** For writing: each slice is one transaction. */
export function inBatches<Item>(db: Db, items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  return inSlices(items, work, (slice) => db.transaction(slice));
}
