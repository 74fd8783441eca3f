// Holds a job that may be reused while that is looked into. Its key needs git, so the question goes out as an event.
import { MINUTE } from "../../common/time.ts";
import { matcher } from "../../workflow/patterns.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import type { Job, StepsPlan } from "../records/jobs.ts";
import { isTried } from "../records/tried.ts";
import type { Graph } from "./graph.ts";
import { move, type Transition } from "./transitions.ts";

export const LONGEST_WAIT_FOR_REUSE = MINUTE;

/** The file's word comes before the repository's settings. */
export function planReuse({ facts }: Graph, { key, source }: Job, { reviewos }: StepsJob): StepsPlan["reuse"] {
  const isNamed = (): boolean => {
    const file = facts.input.sources[source]?.path.split("/").at(-1);
    const patterns = facts.settings.reused_jobs.map((pattern) => pattern.replace(/^!?(?!.*\/)/, "$&*/"));
    return matcher(patterns)(`${file}/${key}`);
  };
  const setting = reviewos?.reuse ?? isNamed();
  if (setting === false) return undefined;
  return setting === true ? {} : setting;
}

export function askAboutReuse({ jobs, facts }: Graph, now: number): Transition[] {
  return jobs.inState("blocked").flatMap((job) => {
    const steps = job.plan?.steps;
    if (!steps?.reuse || job.reuse) return [];
    // Neither is ever recorded either, and a deploy must not lose its place in a group by waiting here.
    if (steps.environment) return [letRun(job, "A job with an environment always runs.")];
    if (isTried(facts.run)) return [letRun(job, "A tried run always runs its jobs.")];
    const changes = { reuse: { status: "asked" }, deadline: now + LONGEST_WAIT_FOR_REUSE } as const;
    return [move(job, "blocked", "Looking for an earlier job that passed with the same inputs.", changes)];
  });
}

export function awaitsReuse({ state, reuse }: Job): boolean {
  return state === "blocked" && reuse?.status === "asked";
}

export function letRun(job: Job, why: string): Transition {
  return move(job, "blocked", null, { reuse: { status: "runs", why }, deadline: null });
}
