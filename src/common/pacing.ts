import { setImmediate } from "node:timers/promises";

const LONGEST_STRETCH = 5;

/** For a long loop on the server's one thread: `if (pacer.isDue) await pacer.pause()` lets other requests in. */
export class Pacer {
  #since = performance.now();
  #pause: Promise<void> | undefined;

  get isDue(): boolean {
    return performance.now() - this.#since > LONGEST_STRETCH;
  }

  /** All who ask during one pause share it, and so share the stretch that follows. */
  pause(): Promise<void> {
    this.#pause ??= setImmediate().then(() => {
      this.#since = performance.now();
      this.#pause = undefined;
    });
    return this.#pause;
  }
}
