import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";
import { pause, SECOND } from "../../src/common/time.ts";
import type { Command } from "./machine.ts";
import { runProgram } from "./programs.ts";

const MADE_AT_ONCE = 4;

// A process left in the background holds the pipe open. What it prints later is still logged.
const WAIT_FOR_LAST_OUTPUT = 5 * SECOND;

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
    const drained = new AbortController();
    const running = runProcess({ path, writeEnd });
    void onOutput(readAll(readEnd)).finally(() => drained.abort());
    try {
      return await running;
    } finally {
      closeSync(writeEnd);
      await pause(WAIT_FOR_LAST_OUTPUT, drained.signal);
      if (drained.signal.aborted) this.#spare.push(path);
    }
  }

  async #makeMore(): Promise<void> {
    const paths = Array.from({ length: MADE_AT_ONCE }, () => join(this.folder, `pipe-${crypto.randomUUID()}`));
    // The job may be another user. The job's own folder keeps everybody else out.
    await runProgram(["mkfifo", "-m", "622", ...paths]);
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
