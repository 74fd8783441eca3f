import { closeSync } from "node:fs";
import type { Subprocess } from "bun";
import { messageOf } from "../../src/common/refusal.ts";
import { pause, SECOND } from "../../src/common/time.ts";
import type { Command, Machine } from "./machine.ts";
import { Pipes } from "./pipes.ts";
import { killTracked, signal, stopGently, TRACKING_VARIABLE } from "./processes.ts";

// A process left in the background holds the pipe open. What it prints later is still logged.
const WAIT_FOR_LAST_OUTPUT = 5 * SECOND;

/** Runs a job's processes directly, as the runner's own user. */
export class Host implements Machine {
  readonly #trackingId = `reviewos_${crypto.randomUUID()}`;
  readonly #groups = new Set<number>();
  readonly #pipes: Pipes;

  constructor(scratchFolder: string) {
    this.#pipes = new Pipes(scratchFolder);
  }

  async run({ argv, directory, env, onOutput, interrupt }: Command): Promise<number> {
    const { writeEnd, output } = await this.#pipes.open();
    const drained = new AbortController();
    const child = this.#start(argv, directory, env, writeEnd);
    const reading = onOutput(output).finally(() => drained.abort());
    if (child instanceof Error) throw await reading.then(() => child);

    const stop = (): void => void stopGently(child);
    if (interrupt.aborted) stop();
    interrupt.addEventListener("abort", stop);
    const status = await child.exited;
    interrupt.removeEventListener("abort", stop);

    if (interrupt.aborted) signal(-child.pid, "SIGKILL");
    await pause(WAIT_FOR_LAST_OUTPUT, drained.signal);
    if (isAlive(-child.pid)) this.#groups.add(child.pid);
    return status;
  }

  async close(): Promise<void> {
    for (const group of this.#groups) signal(-group, "SIGKILL");
    killTracked(this.#trackingId);
  }

  #start(argv: string[], cwd: string, stepEnv: Record<string, string>, output: number): Subprocess | Error {
    const env = { [TRACKING_VARIABLE]: this.#trackingId, ...stepEnv };
    try {
      return Bun.spawn(argv, { cwd, env, stdio: ["ignore", output, output], detached: true });
    } catch (error) {
      const isTooBig = (error as NodeJS.ErrnoException).code === "E2BIG";
      const cause = isTooBig ? "an environment variable is over 128 KiB. Pass the value in a file" : messageOf(error);
      return new Error(`Could not start ${argv[0]}: ${cause}.`);
    } finally {
      closeSync(output);
    }
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
