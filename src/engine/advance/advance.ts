import { isFinished } from "../../protocol/states.ts";
import { admitJobs } from "./admit.ts";
import { cancelJobsOfEndedCalls, closeCalls } from "./calls.ts";
import { cancelOnFailure, failFast, spreadCancellation } from "./cancel.ts";
import { advanceControls } from "./control.ts";
import { createMissingJobs } from "./create.ts";
import type { Facts } from "./facts.ts";
import { Graph } from "./graph.ts";
import { releaseGroups, standingIn } from "./groups.ts";
import { reserveLocks } from "./locks.ts";
import { planJobs } from "./plan.ts";
import { retryJobs } from "./retry.ts";
import { askAboutReuse } from "./reuse.ts";
import { moveRun, updateRun } from "./run-state.ts";
import { expireTimers } from "./timers.ts";
import { move, type Transition } from "./transitions.ts";

type Phase = (graph: Graph, now: number) => Transition[];

/** In order. A failed job is retried before anything reacts to its failure, and so on down the list. */
const PHASES: Phase[] = [
  createMissingJobs,
  expireTimers,
  retryJobs,
  cancelJobsOfEndedCalls,
  spreadCancellation,
  failFast,
  cancelOnFailure,
  advanceControls,
  closeCalls,
  releaseGroups,
  planJobs,
  askAboutReuse,
  reserveLocks,
  admitJobs,
  updateRun,
];

/**
 * The next transitions of a run: those of the first phase that has any. Applying them and asking again, until there
 * are none, brings the run to rest. This reads nothing but its arguments and changes nothing.
 */
export function advance(facts: Facts, now: number): Transition[] {
  const fault = facts.tampering ?? facts.input.fault;
  if (isFinished(facts.run.state) && !facts.tampering) return [];
  if (fault) return failOutright(facts, fault);

  const graph = new Graph(facts);
  const held = holdForApproval(graph) ?? holdForGroup(graph);
  if (held) return held;
  for (const phase of PHASES) {
    const transitions = phase(graph, now);
    if (transitions.length > 0) return transitions;
  }
  return [];
}

function failOutright({ run, jobs }: Facts, reason: string): Transition[] {
  const unfinished = jobs.all().filter(({ state }) => !isFinished(state));
  return [...unfinished.map((job) => move(job, "failed", reason)), ...moveRun(run, "failed", reason)];
}

/** Before the concurrency group, so that a stranger's run cannot cancel or hold up another by naming its group. */
function holdForApproval(graph: Graph): Transition[] | undefined {
  const { run } = graph.facts;
  if (!run.awaitsApproval || run.cancellation === "forced") return undefined;
  if (run.cancellation) return [{ type: "cancel run", cancellation: "forced", reason: run.reason ?? "" }];
  const reason = "This pull request comes from a fork. Its run waits for a maintainer's approval.";
  return [...createMissingJobs(graph), ...moveRun(run, "waiting", reason)];
}

/** Undefined once the run's own concurrency group no longer holds it back. */
function holdForGroup(graph: Graph): Transition[] | undefined {
  const { run, input } = graph.facts;
  if (!input.group || run.cancellation === "forced") return undefined;
  const standing = standingIn(graph.facts, input.group);
  if (standing.is === "holding") return undefined;
  if (standing.is === "moving") return standing.transitions;

  // A run that never started has nothing for its `always()` jobs to clean up.
  const whyCancelled = run.cancellation ? run.reason : standing.is === "turned away" && standing.reason;
  if (whyCancelled) return [{ type: "cancel run", cancellation: "forced", reason: whyCancelled }];
  return [...createMissingJobs(graph), ...cancelJobsOfEndedCalls(graph), ...moveRun(run, "waiting", standing.reason)];
}
