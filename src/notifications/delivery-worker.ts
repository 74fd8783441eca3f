// Sends what is due, apart from the outbox, so that a slow receiver holds up no push and no other receiver.
import { logFault } from "../common/log.ts";
import { HOUR, SECOND } from "../common/time.ts";
import type { App } from "../store/app.ts";

/** To one destination, things are sent one at a time. */
export type DeliveryQueue = {
  name: string;
  destinationsDue: (app: App) => number[];
  /** Resolves to whether there was anything to send. */
  sendNext: (app: App, destination: number, stopping: AbortSignal) => Promise<boolean>;
};

const MOST_TRIES = 10;
const MOST_DESTINATIONS_AT_ONCE = 16;

/** When to try again, if at all. The tries span about a day. */
export function nextTry(tries: number, now: number): number | null {
  return tries < MOST_TRIES ? now + Math.min(10 * SECOND * 3 ** (tries - 1), 8 * HOUR) : null;
}

/** Wakes at each "deliveries" signal. Returns the function that stops it. */
export function startDeliveryWorker(app: App, queue: DeliveryQueue): () => Promise<void> {
  const stop = new AbortController();
  const busy = new Map<number, Promise<unknown>>();
  const drain = async (destination: number): Promise<void> => {
    while (!stop.signal.aborted && (await queue.sendNext(app, destination, stop.signal)));
  };
  const wake = (): void => {
    for (const destination of queue.destinationsDue(app)) {
      if (busy.has(destination) || busy.size >= MOST_DESTINATIONS_AT_ONCE) continue;
      const sending = drain(destination)
        .catch((error) => logFault(`sending ${queue.name}`, error))
        .finally(() => busy.delete(destination));
      busy.set(destination, sending);
    }
  };
  const stopListening = app.signals.listen("deliveries", wake);
  return async () => {
    stopListening();
    stop.abort();
    await Promise.all(busy.values());
  };
}
