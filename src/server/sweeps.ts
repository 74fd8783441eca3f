import { logFault } from "../common/log.ts";
import type { App } from "../store/app.ts";
import type { Sweep } from "./areas/area.ts";

/** Returns the function that stops them, which resolves when none is running. */
export function startSweeps(app: App, sweeps: Sweep[]): () => Promise<void> {
  const running = new Map<Sweep, Promise<unknown>>();
  const stopping = new AbortController();
  const start = (sweep: Sweep): void => {
    if (running.has(sweep)) return;
    const pass = Promise.try(sweep.run, app, stopping.signal)
      .catch((error) => logFault(`sweeping ${sweep.name}`, error))
      .finally(() => running.delete(sweep));
    running.set(sweep, pass);
  };
  const timers = sweeps.map((sweep) => setInterval(start, sweep.every, sweep));
  return async () => {
    for (const timer of timers) clearInterval(timer);
    stopping.abort();
    await Promise.all(running.values());
  };
}
