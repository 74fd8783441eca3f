// Sends what is due, apart from the outbox, so that a slow receiver holds up no push and no other receiver.
import { logFault } from "../common/log.ts";
import { HOUR, SECOND } from "../common/time.ts";
import type { App } from "../store/app.ts";

/** Within a lane, things are sent one at a time. */
export type DeliveryQueue = {
  name: string;
  lanesDue: (app: App) => number[];
  /** Resolves to whether there was anything to send. */
  sendNext: (app: App, lane: number, stopping: AbortSignal) => Promise<boolean>;
};

const MOST_TRIES = 10;
const MOST_LANES_AT_ONCE = 16;

/** When to try again, if at all. The tries span about a day. */
export function nextTry(tries: number, now: number): number | null {
  return tries < MOST_TRIES ? now + Math.min(10 * SECOND * 3 ** (tries - 1), 8 * HOUR) : null;
}

/** Wakes at each "deliveries" signal. Returns the function that stops it. */
export function startDeliveryWorker(app: App, round: DeliveryQueue): () => Promise<void> {
  const stop = new AbortController();
  const busy = new Map<number, Promise<unknown>>();
  const drain = async (lane: number): Promise<void> => {
    while (!stop.signal.aborted && (await round.sendNext(app, lane, stop.signal)));
  };
  const wake = (): void => {
    for (const lane of round.lanesDue(app)) {
      if (busy.has(lane) || busy.size >= MOST_LANES_AT_ONCE) continue;
      const sending = drain(lane)
        .catch((error) => logFault(`sending ${round.name}`, error))
        .finally(() => busy.delete(lane));
      busy.set(lane, sending);
    }
  };
  const stopListening = app.signals.listen("deliveries", wake);
  return async () => {
    stopListening();
    stop.abort();
    await Promise.all(busy.values());
  };
}
