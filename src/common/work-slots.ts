import { refuse } from "./refusal.ts";

export type SlotLimits = { atOnce: number; mostWaiting: number; mostWaitingPerCaller: number; longestWait: number };

type Waiter = { caller: string; start: () => void };

/** Lets a few costly tasks run at once. A caller has one running at a time, so nobody can fill every slot. */
export class WorkSlots {
  readonly #running = new Set<string>();
  readonly #waiting = new Set<Waiter>();

  constructor(
    private readonly limits: SlotLimits,
    private readonly whenFull: string,
  ) {}

  async run<Result>(caller: string, task: () => Promise<Result>): Promise<Result> {
    if (this.#hasRoomFor(caller)) this.#running.add(caller);
    else if (!(await this.#waitForTurn(caller))) refuse("rate_limited", this.whenFull);
    try {
      return await task();
    } finally {
      this.#running.delete(caller);
      [...this.#waiting].find((waiter) => this.#hasRoomFor(waiter.caller))?.start();
    }
  }

  #hasRoomFor(caller: string): boolean {
    return this.#running.size < this.limits.atOnce && !this.#running.has(caller);
  }

  async #waitForTurn(caller: string): Promise<boolean> {
    const { mostWaiting, mostWaitingPerCaller, longestWait } = this.limits;
    const own = [...this.#waiting].filter((waiter) => waiter.caller === caller);
    if (this.#waiting.size >= mostWaiting || own.length >= mostWaitingPerCaller) return false;

    const { promise, resolve } = Promise.withResolvers<boolean>();
    const leave = (hasTurn: boolean): void => {
      clearTimeout(timer);
      this.#waiting.delete(waiter);
      if (hasTurn) this.#running.add(caller);
      resolve(hasTurn);
    };
    const waiter = { caller, start: () => leave(true) };
    const timer = setTimeout(() => leave(false), longestWait);
    this.#waiting.add(waiter);
    return promise;
  }
}
