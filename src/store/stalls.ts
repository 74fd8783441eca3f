// How long the server's one thread has been kept from its other work, by how late a timer fires.
import { MINUTE, SECOND } from "../common/time.ts";

// An idle server should stay idle, so the timer is fine only for a while after a request.
const BUSY_INTERVAL = 10;
const IDLE_INTERVAL = SECOND / 2;
const BUSY_FOR = SECOND / 2;
const MINUTES_KEPT = 5;

export class Stalls {
  readonly #longestByMinute = new Map<number, number>();
  #timer: Timer | undefined;
  #dueAt = 0;
  #busyUntil = 0;

  start(): void {
    this.#dueAt = performance.now();
    this.#tick();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  noteRequest(): void {
    const now = performance.now();
    this.#busyUntil = now + BUSY_FOR;
    if (this.#timer && this.#dueAt - now > BUSY_INTERVAL) this.#tick();
  }

  /** In milliseconds, over the last five minutes. */
  get longest(): number {
    return Math.max(performance.now() - this.#dueAt, 0, ...this.#longestByMinute.values());
  }

  #tick(): void {
    const now = performance.now();
    const minute = Math.floor(now / MINUTE);
    const longest = this.#longestByMinute;
    longest.set(minute, Math.max(longest.get(minute) ?? 0, now - this.#dueAt));
    for (const earlier of longest.keys()) if (earlier < minute - MINUTES_KEPT) longest.delete(earlier);

    const interval = now < this.#busyUntil ? BUSY_INTERVAL : IDLE_INTERVAL;
    clearTimeout(this.#timer);
    this.#dueAt = now + interval;
    this.#timer = setTimeout(() => this.#tick(), interval);
  }
}
