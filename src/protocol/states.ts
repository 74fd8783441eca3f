export const OUTCOMES = ["succeeded", "failed", "cancelled", "skipped"] as const;
export const RUN_STATES = ["queued", "running", "waiting", "cancelling", ...OUTCOMES] as const;
export const JOB_STATES = ["blocked", "queued", "running", "paused", "cancelling", ...OUTCOMES] as const;
export const STEP_STATES = ["queued", "running", ...OUTCOMES] as const;

export type Outcome = (typeof OUTCOMES)[number];
export type RunState = (typeof RUN_STATES)[number];
export type JobState = (typeof JOB_STATES)[number];
export type StepState = (typeof STEP_STATES)[number];

export function isFinished(state: string): state is Outcome {
  return state === "succeeded" || state === "failed" || state === "cancelled" || state === "skipped";
}

/** The words that expressions and GitHub's API use for the same things. */
export const GITHUB_RESULTS = {
  succeeded: "success",
  failed: "failure",
  cancelled: "cancelled",
  skipped: "skipped",
} as const satisfies Record<Outcome, string>;
