// Concurrency groups. Runs and jobs share one queue for each name, and the first in it holds the group.

import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { resolveBoolean, resolveText } from "../../workflow/expressions/template.ts";
import type { Concurrency } from "../../workflow/schema/jobs.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import type { GroupClaim, Job } from "../records/jobs.ts";
import type { Run } from "../records/runs.ts";
import type { Facts } from "./facts.ts";
import type { Graph } from "./graph.ts";
import type { Transition } from "./transitions.ts";

const LONGEST_MAX_QUEUE = 100;

/** No claim if the workflow names no group, or the name comes out empty. */
export function resolveGroup(concurrency: Concurrency | undefined, scope: Scope): GroupClaim[] {
  const written = typeof concurrency === "string" ? { group: concurrency } : concurrency;
  const name = resolveText(written?.group, scope).trim().toLowerCase();
  if (!written || !name) return [];
  if (resolveBoolean("cancel-in-progress", written["cancel-in-progress"], scope)) {
    return [{ name, displaces: "everybody" }];
  }
  const queue = resolveText(written.queue, scope);
  if (queue === "single") return [{ name, displaces: "waiting" }];
  return [{ name, displaces: "nobody", longestQueue: queue === "max" ? LONGEST_MAX_QUEUE : undefined }];
}

/** The run's own claim. `intermediate` overrides what it displaces, and if need be gives it a group. */
export function resolveRunGroup({ concurrency, reviewos }: Workflow, scope: Scope, run: Run): GroupClaim | undefined {
  const [claim] = resolveGroup(concurrency, scope);
  const { intermediate = "run" } = reviewos ?? {};
  if (intermediate === "run") return claim;
  const name = claim?.name ?? `${run.workflowName} on ${run.ref}`.toLowerCase();
  return { name, displaces: intermediate === "skip" ? "unstarted" : "everybody" };
}

export type Standing =
  | { is: "holding" }
  | { is: "moving"; transitions: Transition[] }
  | { is: "waiting"; reason: string }
  | { is: "turned away"; reason: string };

/** Where the job, or without one the run, stands in a group. */
export function standingIn({ groups, run }: Facts, claim: GroupClaim, job?: Job): Standing {
  const members = groups.get(claim.name) ?? [];
  const place = members.findIndex(({ runId, jobId }) => runId === run.id && jobId === (job?.id ?? null));
  if (place < 0) return { is: "moving", transitions: [{ type: "join", group: claim.name, job }] };
  if (place === 0) return { is: "holding" };

  const group = `the concurrency group ${quote(claim.name)}`;
  const ahead = members.slice(0, place);
  const displaced = {
    nobody: [],
    waiting: ahead.slice(1),
    unstarted: ahead.filter(({ hasStarted }) => !hasStarted),
    everybody: ahead,
  }[claim.displaces];
  const reason = `Run ${run.number} took its place in ${group}.`;
  const transitions = displaced
    .filter(({ isLeaving }) => !isLeaving)
    .map((member): Transition => ({ type: "displace", member, reason }));
  if (transitions.length > 0) return { is: "moving", transitions };
  if (place > (claim.longestQueue ?? place)) {
    return { is: "turned away", reason: `${claim.longestQueue} are already waiting for ${group}, which is the limit.` };
  }
  return { is: "waiting", reason: `Waiting for ${group}, which run ${ahead[0]?.runNumber} holds.` };
}

export function releaseGroups({ facts }: Graph): Transition[] {
  const members = [...facts.groups.values()].flat();
  const ownJobs = new Set(members.flatMap(({ jobId }) => facts.jobs.withId(jobId ?? 0) ?? []));
  return [...ownJobs].filter(({ state }) => isFinished(state)).map((job) => ({ type: "leave", job }));
}

/** The groups that the job's run and the calls around it hold. */
export function groupsAround(graph: Graph, job: Job): string[] {
  const call = graph.callOf(job);
  const { group } = graph.facts.input;
  if (!call) return group ? [group.name] : [];
  return [...(call.plan?.groups ?? []).map(({ name }) => name), ...groupsAround(graph, call)];
}

export function isInAGroup({ groups }: Facts, { id }: Job): boolean {
  return groups.values().some((members) => members.some(({ jobId }) => jobId === id));
}
