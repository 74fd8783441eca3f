import { allOf } from "../../common/words.ts";
import { isFinished, type RunState } from "../../protocol/states.ts";
import type { Run } from "../runs.ts";
import { combinedOutcome, countsAsFailed, type Graph } from "./graph.ts";
import type { Transition } from "./transitions.ts";

export function moveRun(run: Run, to: RunState, reason: string | null): Transition[] {
  return run.state === to && run.reason === reason ? [] : [{ type: "move run", to, reason }];
}

/** A run's state follows from its jobs'. */
export function updateRun(graph: Graph): Transition[] {
  const { run, jobs } = graph.facts;
  const unfinished = jobs.filter(({ state }) => !isFinished(state));
  if (run.cancellation) return moveRun(run, unfinished.length > 0 ? "cancelling" : "cancelled", run.reason);
  if (unfinished.length === 0) return moveRun(run, combinedOutcome(graph.members("")), whyFailed(graph));

  const work = unfinished.filter(({ kind, state }) => kind !== "call" || state === "blocked");
  if (work.some(({ state }) => state === "running" || state === "cancelling")) return moveRun(run, "running", null);
  if (work.some(({ state }) => state === "queued")) return moveRun(run, run.startedAt ? "running" : "queued", null);
  const held = work.find(({ state }) => state === "paused") ?? work.find(({ plan }) => plan);
  return moveRun(run, "waiting", held?.reason ?? null);
}

function whyFailed({ facts }: Graph): string | null {
  const failed = facts.jobs.filter((job) => countsAsFailed(job) && (job.kind !== "call" || job.reason));
  if (failed.length === 0) return null;
  return failed.length > 3 ? `${failed.length} jobs failed.` : `${allOf(failed.map(({ name }) => name))} failed.`;
}
