import { refuse } from "../common/refusal.ts";
import { oneOf } from "../common/words.ts";
import { GITHUB_RESULTS, isFinished, type Outcome } from "../protocol/states.ts";

type Progress = {
  status: "queued" | "waiting" | "in_progress" | "completed";
  conclusion: (typeof GITHUB_RESULTS)[Outcome] | null;
};

/** GitHub's two words for our one, for checks, runs, jobs and steps. */
export function githubProgress(state: string): Progress {
  if (isFinished(state)) return { status: "completed", conclusion: GITHUB_RESULTS[state] };
  if (state === "running" || state === "cancelling") return { status: "in_progress", conclusion: null };
  return { status: state === "queued" || state === "blocked" ? "queued" : "waiting", conclusion: null };
}

const FILTER_WORDS = [
  ...["queued", "waiting", "in_progress", "completed", "success", "failure", "cancelled", "skipped"],
  // Nothing is ever in these.
  ...["requested", "pending", "action_required", "neutral", "stale", "timed_out", "startup_failure"],
];

/** Those of our states that GitHub's `status` filter means, which takes a status or a conclusion. */
export function statesCalled<State extends string>(
  word: string | undefined,
  states: readonly State[],
): State[] | undefined {
  if (!word) return undefined;
  if (!FILTER_WORDS.includes(word)) refuse("invalid", `status: must be ${oneOf(FILTER_WORDS)}`);
  return states.filter((state) => Object.values<string | null>(githubProgress(state)).includes(word));
}
