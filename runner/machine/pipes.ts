import { closeSync, constants, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { endsWithin, SECOND } from "../../src/common/time.ts";
import type { Command } from "./machine.ts";
import { runProgram } from "./programs.ts";

const MADE_AT_ONCE = 4;

// A process left in the background holds the pipe open. What it prints later is still logged.
const WAIT_FOR_LAST_OUTPUT = 5 * SECOND;
// Setting up a stream costs a tenth of what a short step does, so one that ends within this long is read without.
const SHORT_STEP = 15;
const buffer = Buffer.allocUnsafe(64 * 1024);

/** A process in another namespace opens it by its path. */
export type Pipe = { path: string; writeEnd: number };

/**
 * Real pipes for steps' output. Bun's own are sockets, on which `echo > /dev/stderr` fails, and with one for each
 * stream the lines would arrive out of order.
 */
export class Pipes {
  readonly #spare: string[] = [];

  constructor(private readonly folder: string) {}

  /** Runs a process that writes to a pipe, and resolves to its status once its output has been read. */
  async carry(onOutput: Command["onOutput"], runProcess: (pipe: Pipe) => Promise<number>): Promise<number> {
    while (this.#spare.length === 0) await this.#makeMore();
    const path = this.#spare.pop() as string;
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeEnd = openSync(path, constants.O_WRONLY);
    const running = Promise.try(runProcess, { path, writeEnd }).finally(() => closeSync(writeEnd));
    const reading = onOutput(readAll(readEnd, running));
    try {
      return await running;
    } finally {
      if (await endsWithin(WAIT_FOR_LAST_OUTPUT, reading)) this.#spare.push(path);
    }
  }

  async #makeMore(): Promise<void> {
    const paths = Array.from({ length: MADE_AT_ONCE }, () => join(this.folder, `pipe-${crypto.randomUUID()}`));
    // The job may be another user. The job's own folder keeps everybody else out.
    await runProgram(["mkfifo", "-m", "622", ...paths]);
    this.#spare.push(...paths);
  }
}

async function* readAll(descriptor: number, running: Promise<unknown>): AsyncGenerator<Uint8Array> {
  try {
    await endsWithin(SHORT_STEP, running);
    // Once for what it printed, and once more to find the end.
    for (let reads = 0; reads < 2; reads++) {
      const bytes = readNow(descriptor);
      if (bytes?.length === 0) return;
      if (bytes) yield bytes;
    }
    yield* Bun.file(descriptor).stream();
  } finally {
    closeSync(descriptor);
  }
}

/** What the pipe holds: no bytes once every writer has gone, and undefined if more may yet come. */
function readNow(descriptor: number): Uint8Array | undefined {
  try {
    return Buffer.from(buffer.subarray(0, readSync(descriptor, buffer)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}
