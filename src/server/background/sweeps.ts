import { log, logFault } from "../../common/log.ts";
import { messageOf } from "../../common/refusal.ts";
import type { App } from "../../store/app.ts";
import { CLOCK_CHECK_INTERVAL } from "../../store/clock.ts";
import type { Sweep } from "./background-work.ts";

/** What only reads goes on even if the timers cannot be moved, as on a full disk. A transaction does not. */
export function noticeLapse(app: App): void {
  try {
    app.clock.check();
  } catch (error) {
    log("debug", "timers could not be moved yet", { error: messageOf(error) });
  }
}

/** Returns the function that stops them, which resolves when none is running. */
export function startSweeps(app: App, sweeps: Sweep[]): () => Promise<void> {
  const running = new Map<Sweep, Promise<unknown>>();
  const stopping = new AbortController();
  const start = (sweep: Sweep): void => {
    if (running.has(sweep)) return;
    noticeLapse(app);
    const pass = Promise.try(sweep.run, app, stopping.signal)
      .catch((error) => logFault(`sweeping ${sweep.name}`, error))
      .finally(() => running.delete(sweep));
    running.set(sweep, pass);
  };
  const timers = sweeps.map((sweep) => setInterval(start, sweep.every, sweep));
  timers.push(setInterval(noticeLapse, CLOCK_CHECK_INTERVAL, app));
  return async () => {
    for (const timer of timers) clearInterval(timer);
    stopping.abort();
    await Promise.all(running.values());
  };
}
