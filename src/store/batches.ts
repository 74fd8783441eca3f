// `bun:sqlite` blocks, so long work is done in pieces, and other requests are answered in between.
import { setImmediate } from "node:timers/promises";
import type { Db } from "./database.ts";

const LONGEST_TURN_MILLISECONDS = 10;

/** Calls `work` for each item. Each turn's calls share one transaction. */
export async function inBatches<Item>(db: Db, items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  const iterator = items[Symbol.iterator]();
  let next = iterator.next();
  while (!next.done) {
    db.transaction(() => {
      const deadline = performance.now() + LONGEST_TURN_MILLISECONDS;
      do {
        work(next.value);
        next = iterator.next();
      } while (!next.done && performance.now() < deadline);
    });
    await setImmediate();
  }
}
