// Lets a planned job start. Limits are applied here rather than at the claim, so every queued job may be taken.

import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Job } from "../records/jobs.ts";
import { startControl } from "./control.ts";
import { environmentPause, whyBarred } from "./environments.ts";
import type { Graph } from "./graph.ts";
import { groupsAround, isInAGroup, standingIn } from "./groups.ts";
import { Locks } from "./locks.ts";
import { awaitsReuse } from "./reuse.ts";
import { hold, move, type Transition } from "./transitions.ts";

export function admitJobs(graph: Graph, now: number): Transition[] {
  const locks = new Locks(graph);
  return graph.families(graph.jobs.inState("blocked").filter(({ plan }) => plan)).flatMap((legs) => {
    const unfinished = legs.filter(({ state }) => !isFinished(state));
    const waiting = unfinished.filter(({ state, plan }) => state === "blocked" && plan).sort((a, b) => a.leg - b.leg);
    const started = unfinished.length - waiting.length;
    return waiting.flatMap((job, place) => {
      if (awaitsReuse(job)) return [];
      const limit = job.plan?.maxParallel ?? 1;
      if (started + place < limit) return admit(graph, locks, job, now);
      return hold(job, `Waiting for its turn: max-parallel is ${limit}.`);
    });
  });
}

function admit(graph: Graph, locks: Locks, job: Job, now: number): Transition[] {
  // In a re-run, it is there before its call has passed its own limits and groups.
  const call = graph.callOf(job);
  if (call?.state === "blocked") return hold(job, `Waiting for ${quote(call.name)} to start.`);
  const barred = whyBarred(graph.facts, job);
  if (barred) return [move(job, "failed", barred)];
  // A job that is out of turn stays out of every group, or it could hold one that the run it is waiting for needs.
  const outOfTurn = locks.whyOutOfTurn(job);
  if (outOfTurn) return isInAGroup(graph.facts, job) ? [{ type: "leave", job }] : hold(job, outOfTurn);

  for (const claim of job.plan?.groups ?? []) {
    if (groupsAround(graph, job).includes(claim.name)) {
      const deadlock = `It would wait forever for the concurrency group ${quote(claim.name)}`;
      return [move(job, "failed", `${deadlock}, which its own workflow holds. Give the two different groups.`)];
    }
    const standing = standingIn(graph.facts, claim, job);
    if (standing.is === "moving") return standing.transitions;
    if (standing.is === "waiting") return hold(job, standing.reason);
    if (standing.is === "turned away") return [move(job, "cancelled", standing.reason)];
  }
  if (job.kind !== "steps") return [startControl(job, now)];
  const pause = environmentPause(graph.facts, job, now);
  if (pause) return [pause];
  const slot = locks.take(job);
  if (typeof slot === "string") return hold(job, slot);
  return [...slot, move(job, "queued", null, { deadline: now + graph.facts.longestUnclaimed })];
}
