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
  const running = new Map<Promise<unknown>, Sweep>();
  const stopping = new AbortController();
  const start = (sweep: Sweep): void => {
    if (!sweep.overlaps && running.values().some((other) => other === sweep)) return;
    noticeLapse(app);
    const pass: Promise<unknown> = Promise.try(sweep.run, app, stopping.signal)
      .catch((error) => logFault(`sweeping ${sweep.name}`, error))
      .finally(() => running.delete(pass));
    running.set(pass, sweep);
  };
  const timers = sweeps.map((sweep) => setInterval(start, sweep.every, sweep));
  timers.push(setInterval(noticeLapse, CLOCK_CHECK_INTERVAL, app));
  app.traffic.stalls.start();
  return async () => {
    for (const timer of timers) clearInterval(timer);
    app.traffic.stalls.stop();
    stopping.abort();
    await Promise.all(running.keys());
  };
}
