import { pause, SECOND } from "../../src/common/time.ts";
import { stallLimit } from "../../src/git/spawn.ts";
import type { Job } from "../job/job.ts";

const MOST_TRIES = 4;
// It may be this very fetch that brings the server down.
const MOST_OUTAGES = 20;
const PAUSE = 100;
const LONGEST_PING = 20 * SECOND;

/** It grows with each try, so that a dead connection is soon given up and a slow server still gets its time. */
const FIRST_STALL_LIMIT = 20 * SECOND;

/** `number` counts from 1. `config` has git drop a connection that has gone silent. */
export type Try = { number: number; config: Record<string, string> };

/**
 * Git gives up at once on a server that is restarting. This waits until the server answers, and has git try again. A try
 * that ended with the server away says nothing of the fetch or the mirror, so it is not counted.
 */
export async function despiteOutages<Result>(
  job: Job,
  signal: AbortSignal,
  useServer: (attempt: Try) => Promise<Result>,
): Promise<Result> {
  let number = 1;
  let outages = 0;
  while (true) {
    try {
      return await useServer({ number, config: stallLimit(number * FIRST_STALL_LIMIT) });
    } catch (error) {
      if (signal.aborted) throw error;
      const { wasAway } = await awaitServer(job, signal);
      if (wasAway) outages += 1;
      else number += 1;
      if (number > MOST_TRIES || outages > MOST_OUTAGES) throw error;
      if (!wasAway) await pause((number - 1) * PAUSE, signal);
    }
  }
}

async function awaitServer({ client }: Job, signal: AbortSignal): Promise<{ wasAway: boolean }> {
  let wasAway = false;
  const onRetry = (): void => {
    wasAway = true;
  };
  await client.call("ping", {}, { signal, timeout: LONGEST_PING, onRetry });
  return { wasAway };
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
