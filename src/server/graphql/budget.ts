// What one request may spend as it runs. Aliases, and lists without pages such as a tree's entries, cost more than
// the count of its nodes says.
import { MIB } from "../../common/sizes.ts";
import { duration, SECOND } from "../../common/time.ts";
import { count } from "../../common/words.ts";
import { TypedError } from "./errors.ts";

const MOST_VALUES = 250_000;
const LONGEST_TEXT = 64 * MIB;
const LONGEST_READING = 10 * SECOND;
const VALUES_BETWEEN_CLOCKS = 100;

export class Budget {
  #values = 0;
  #characters = 0;
  #deadline = performance.now() + LONGEST_READING;
  readonly #stop = Promise.withResolvers<TypedError>();
  isSpent = false;

  /** Settles with the error to answer with, once there is nothing left. */
  readonly spent: Promise<TypedError> = this.#stop.promise;

  spend(value: unknown): void {
    if (typeof value === "string") this.#characters += value.length;
    if (this.#characters > LONGEST_TEXT) this.#end(`${LONGEST_TEXT / MIB} MiB of text`);
    if (++this.#values > MOST_VALUES) this.#end(count(MOST_VALUES, "value"));
    if (this.#values % VALUES_BETWEEN_CLOCKS === 0) this.checkTime();
  }

  checkTime(): void {
    if (performance.now() > this.#deadline) this.#end(duration(LONGEST_READING));
  }

  /** The time that a mutation takes, such as a wait for a repository's lock, does not count. */
  restartClock(): void {
    this.#deadline = performance.now() + LONGEST_READING;
  }

  #end(limit: string): void {
    this.isSpent = true;
    const message = `The answer is over the limit of ${limit}. Ask for less at once. Any mutation that had begun was made.`;
    this.#stop.resolve(new TypedError("RESOURCE_LIMITS_EXCEEDED", message));
  }
}

/** For work that is given up. To fail instead would make an error for each of thousands of fields. */
export function abandoned(): Promise<never> {
  return new Promise(() => {});
}
