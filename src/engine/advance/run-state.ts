import { allOf } from "../../common/words.ts";
import { OUTCOMES, type RunState } from "../../protocol/states.ts";
import type { Run } from "../records/runs.ts";
import { combinedOutcome, countsAsFailed, type Graph } from "./graph.ts";
import { awaitsReuse } from "./reuse.ts";
import type { Transition } from "./transitions.ts";

export function moveRun(run: Run, to: RunState, reason: string | null): Transition[] {
  return run.state === to && run.reason === reason ? [] : [{ type: "move run", to, reason }];
}

/** A run's state follows from its jobs'. */
export function updateRun(graph: Graph): Transition[] {
  const { run, jobs } = graph.facts;
  const isOver = OUTCOMES.reduce((sum, outcome) => sum + jobs.count(outcome), 0) === jobs.size;
  if (run.cancellation) return moveRun(run, isOver ? "cancelled" : "cancelling", run.reason);
  if (isOver) return moveRun(run, combinedOutcome(jobs.members("")), whyFailed(graph));

  // A call that is running is only waiting for its own jobs.
  if (jobs.inState("running", "cancelling").some(({ kind }) => kind !== "call")) return moveRun(run, "running", null);
  const isAboutToRun = jobs.count("queued") > 0 || jobs.inState("blocked").some(awaitsReuse);
  if (isAboutToRun) return moveRun(run, run.startedAt ? "running" : "queued", null);
  const held = jobs.inState("paused")[0] ?? jobs.inState("blocked").find(({ plan }) => plan);
  return moveRun(run, "waiting", held?.reason ?? null);
}

function whyFailed({ facts }: Graph): string | null {
  const failed = facts.jobs
    .inState("failed")
    .filter((job) => countsAsFailed(job) && (job.kind !== "call" || job.reason));
  if (failed.length === 0) return null;
  return failed.length > 3 ? `${failed.length} jobs failed.` : `${allOf(failed.map(({ name }) => name))} failed.`;
}
