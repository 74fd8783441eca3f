// Holds the lease on one attempt while it runs, and keeps its clocks.
import { afterMinutes, awakeTimeout, MINUTE, SECOND } from "../../src/common/time.ts";
import type { Assignment, Heartbeat, HeartbeatReply } from "../../src/protocol/messages.ts";
import { Client } from "../client.ts";

// A server that restarts keeps its leases, so it is worth waiting well past one.
export const LONGEST_SILENCE: number = 15 * MINUTE;

// Whoever may cancel a run must not be able to skip the operator's tidying up, and nor may a hook hold the runner.
const MINUTES_FOR_HOOKS_WHEN_FORCED = 0.5;

export class Lease {
  readonly client: Client;
  readonly cancel = new AbortController();
  readonly force = new AbortController();
  /** The server has taken the job back or cannot be reached, or the attempt is over. */
  readonly lost = new AbortController();
  readonly outOfGrace = new AbortController();
  readonly #timers: Timer[] = [];
  #timeout: { timer: Timer; at: number };
  #shells: string[] = [];
  #onShells: (ids: string[]) => void = () => {};
  hasTimedOut = false;

  constructor(
    url: string,
    private readonly assignment: Assignment,
  ) {
    this.client = new Client(url, assignment.credential);
    this.#timeout = this.#startClock(assignment.timeout_minutes);
    this.cancel.signal.addEventListener("abort", () => {
      this.#after(assignment.cancel_timeout_minutes, () => this.outOfGrace.abort());
    });
    this.force.signal.addEventListener("abort", () => {
      this.#after(MINUTES_FOR_HOOKS_WHEN_FORCED, () => this.outOfGrace.abort());
    });
    this.#keepLease().catch((error) => this.lost.abort(error));
  }

  async tell<Reply>(route: string, message: object, timeout?: number): Promise<Reply> {
    using retries = awakeTimeout(LONGEST_SILENCE);
    const signal = AbortSignal.any([this.lost.signal, retries.signal]);
    return await this.client.call<Reply>(route, message, { signal, timeout });
  }

  /** The listener is told of the shells that people have asked for, now and whenever that changes. */
  onShells(listener: (ids: string[]) => void): void {
    this.#onShells = listener;
    listener(this.#shells);
  }

  /** Tells the server why the job waits, and stops its clock, until the result is disposed of. */
  async suspend(reason: string): Promise<AsyncDisposable> {
    await this.tell("hold", { reason });
    clearTimeout(this.#timeout.timer);
    const minutesLeft = Math.max(this.#timeout.at - performance.now(), 0) / MINUTE;
    return {
      [Symbol.asyncDispose]: async () => {
        this.#timeout = this.#startClock(minutesLeft);
        await this.tell("hold", {});
      },
    };
  }

  [Symbol.dispose](): void {
    this.lost.abort();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  async #keepLease(): Promise<void> {
    const timeout = (this.assignment.lease_seconds * SECOND * 2) / 3;
    for (let known: Heartbeat = { cancelling: false, forced: false, shells: [] }; ; ) {
      const { cancel, force = false, shells = [] } = await this.tell<HeartbeatReply>("heartbeat", known, timeout);
      known = { cancelling: cancel, forced: force, shells };
      if (cancel) this.cancel.abort();
      if (force) this.force.abort();
      this.#shells = shells;
      this.#onShells(shells);
    }
  }

  #startClock(minutes: number): { timer: Timer; at: number } {
    const timer = this.#after(minutes, () => {
      this.hasTimedOut = !this.cancel.signal.aborted;
      this.cancel.abort();
    });
    return { timer, at: performance.now() + minutes * MINUTE };
  }

  #after(minutes: number, action: () => void): Timer {
    const timer = afterMinutes(minutes, action);
    this.#timers.push(timer);
    return timer;
  }
}
