import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";

const MADE_AT_ONCE = 16;

export type Pipe = { writeEnd: number; output: AsyncIterable<Uint8Array> };

/**
 * Real pipes for steps' output. Bun's own are sockets, on which `echo > /dev/stderr` fails, and with one for each
 * stream the lines would arrive out of order.
 */
export class Pipes {
  #made = 0;
  readonly #spare: string[] = [];

  constructor(private readonly folder: string) {}

  /** The caller closes `writeEnd` once the process has it. */
  async open(): Promise<Pipe> {
    while (this.#spare.length === 0) await this.#makeMore();
    const path = this.#spare.pop() as string;
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { writeEnd: openSync(path, constants.O_WRONLY), output: readAll(readEnd) };
  }

  async #makeMore(): Promise<void> {
    const paths = Array.from({ length: MADE_AT_ONCE }, () => join(this.folder, `pipe-${this.#made++}`));
    if ((await Bun.spawn(["mkfifo", ...paths]).exited) !== 0) throw new Error(`mkfifo failed in ${this.folder}`);
    this.#spare.push(...paths);
  }
}

async function* readAll(descriptor: number): AsyncGenerator<Uint8Array> {
  try {
    yield* Bun.file(descriptor).stream();
  } finally {
    closeSync(descriptor);
  }
}
