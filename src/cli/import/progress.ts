/** On standard error: a line for each stage, and on a terminal a count that moves meanwhile. */
export class Progress {
  #stage = "";
  #done = 0;

  async during<Result>(stage: string, work: () => Promise<Result>): Promise<Result> {
    [this.#stage, this.#done] = [stage, 0];
    this.#show(`${stage}…`);
    const result = await work().finally(() => this.#show(""));
    this.say(`${stage}: ${this.#done > 0 ? this.#done : "done"}`);
    return result;
  }

  advance(amount = 1): void {
    this.#done += amount;
    this.#show(`${this.#stage}: ${this.#done}…`);
  }

  say(line: string): void {
    this.#show("");
    process.stderr.write(`${line}\n`);
  }

  #show(text: string): void {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
  }
}
