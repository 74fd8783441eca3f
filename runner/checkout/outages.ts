import { pause, SECOND } from "../../src/common/time.ts";
import { stallLimit } from "../../src/git/spawn.ts";
import type { Job } from "../job/job.ts";

const MOST_TRIES = 4;
const PAUSE = 100;
const LONGEST_PING = 20 * SECOND;

/** It grows with each try, so that a dead connection is soon given up and a slow server still gets its time. */
const FIRST_STALL_LIMIT = 20 * SECOND;

/** `number` counts from 1. `config` has git drop a connection that has gone silent. */
export type Try = { number: number; config: Record<string, string> };

/** Git gives up at once on a server that is restarting. This waits until the server answers, and has git try again. */
export async function despiteOutages<Result>(
  { client }: Job,
  signal: AbortSignal,
  useServer: (attempt: Try) => Promise<Result>,
): Promise<Result> {
  for (let number = 1; ; number++) {
    try {
      return await useServer({ number, config: stallLimit(number * FIRST_STALL_LIMIT) });
    } catch (error) {
      if (number === MOST_TRIES || signal.aborted) throw error;
    }
    await pause(number * PAUSE, signal);
    await client.call("ping", {}, { signal, timeout: LONGEST_PING });
  }
}

const PROGRESS = /^(remote: )?([\w ]+: +\d+(%|,|\s*$)|Total \d+ )/;

/** Git is asked for its progress as a sign of life. What it says besides is what a person needs. */
export function withoutProgress(output: string): string {
  return output
    .split(/[\r\n]+/)
    .filter((line) => !PROGRESS.test(line))
    .join("\n")
    .trim();
}
