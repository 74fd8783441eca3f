import type { Job } from "../job/job.ts";

const MOST_TRIES = 5;

/** Git gives up at once on a server that is restarting. This waits until the server answers, and has git try again. */
export async function despiteOutages<Result>(
  { client }: Job,
  signal: AbortSignal,
  useServer: () => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; tries < MOST_TRIES; tries++) {
    try {
      return await useServer();
    } catch {
      await client.call("ping", {}, { signal });
    }
  }
  return useServer();
}
