// What the jobs of a run leave for each other belongs to the attempt that left it. As on GitHub, running some jobs again
// carries it forward, and running all of them again starts with nothing.

export type RunAttempt = { runId: number; attempt: number };

export function attemptOfJob({ runId, runAttempt }: { runId: number; runAttempt: number }): RunAttempt {
  return { runId, attempt: runAttempt };
}

/** Tests that a row's `attempt` is `$attempt` of the run `$runId`, or one that it carries forward. */
export const IS_CARRIED = `attempt <= $attempt AND attempt >= coalesce(
  (SELECT firstAttempt FROM past_attempts WHERE runId = $runId AND attempt = $attempt),
  (SELECT firstAttempt FROM runs WHERE id = $runId)
)`;
