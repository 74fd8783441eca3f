import { harmless, showProgress } from "../terminal.ts";

/** On standard error: a line for each stage, and on a terminal a count that moves meanwhile. */
export class Progress {
  #stage = "";
  #done = 0;
  readonly #prefix: string;

  /** `label` tells apart the lines of imports that run together. */
  constructor(label?: string) {
    this.#prefix = label ? `${label}: ` : "";
  }

  async during<Result>(stage: string, work: () => Promise<Result>): Promise<Result> {
    this.#stage = stage;
    this.#done = 0;
    showProgress(`${this.#prefix}${stage}…`);
    const result = await work().finally(() => showProgress(""));
    this.say(`${stage}: ${this.#done > 0 ? this.#done : "done"}`);
    return result;
  }

  advance(amount = 1): void {
    this.#done += amount;
    showProgress(`${this.#prefix}${this.#stage}: ${this.#done}…`);
  }

  say(line: string): void {
    showProgress("");
    process.stderr.write(`${harmless(this.#prefix + line)}\n`);
  }
}
