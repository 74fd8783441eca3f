// Mirrors take turns, so that a few slow ones hold up none of the others.
import { SECOND } from "../common/time.ts";
import type { App } from "../store/app.ts";

const AT_ONCE = 4;
// One that has taken this long is probably only waiting, and gives up its turn.
const TURN = 10 * SECOND;
const MOST_UNDER_WAY = 32;

/** Starts as many of the repositories as there is room for, and resolves when those have ended. `underWay` is when each began. */
export async function takeTurns(
  app: App,
  underWay: Map<number, number>,
  due: number[],
  sync: (id: number) => Promise<void>,
): Promise<void> {
  const now = app.now();
  const inTurn = [...underWay.values()].filter((startedAt) => now - startedAt < TURN).length;
  const room = Math.max(Math.min(AT_ONCE - inTurn, MOST_UNDER_WAY - underWay.size), 0);
  const chosen = due.filter((id) => !underWay.has(id)).slice(0, room);
  for (const id of chosen) underWay.set(id, now);
  await Promise.all(chosen.map((id) => Promise.try(sync, id).finally(() => underWay.delete(id))));
}
