import { setImmediate } from "node:timers/promises";

const LONGEST_STRETCH = 5;

/** For a long loop on the server's one thread: `if (pacer.isDue) await pacer.pause()` lets other requests in. */
export class Pacer {
  #since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#since > LONGEST_STRETCH;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.#since = performance.now();
  }
}
