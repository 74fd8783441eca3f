// `concurrency-group`. A job that holds one of the group's slots is a member of it. So is a run for as long as it has a
// job that has yet to take one: that reservation is what keeps a later run, whose build was quicker, from going first.
import { quote } from "../../common/words.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import { resolveText } from "../../workflow/expressions/template.ts";
import type { Extensions } from "../../workflow/schema/extensions.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import type { Job, Lock } from "../records/jobs.ts";
import { runScope } from "./contexts.ts";
import type { Facts, Member } from "./facts.ts";
import type { Graph } from "./graph.ts";
import { groupsAround } from "./groups.ts";
import type { Transition } from "./transitions.ts";

// The names of GitHub's groups are in lower case, so none of them can start with this.
const PREFIX = "LOCK ";

export function resolveLock(extensions: Extensions | undefined, scope: Scope): Lock | undefined {
  const name = resolveText(extensions?.["concurrency-group"], scope).trim().toLowerCase();
  if (!extensions || !name) return undefined;
  return { name, limit: extensions.concurrency ?? 1, method: extensions["concurrency-method"] ?? "ordered" };
}

/** A triggered run shares the rank of the run that may be waiting for it, or each would wait for the other. */
export function rankOf({ run, input }: Facts): number {
  return input.triggeredBy?.rootId ?? run.id;
}

/** Keeps the run's reservations equal to the groups that it still has jobs for. */
export function reserveLocks(graph: Graph): Transition[] {
  const { groups, run } = graph.facts;
  // A deploy keeps its place while its environment holds it.
  const unstarted = [
    ...graph.jobs.inState("blocked"),
    ...graph.jobs.inState("paused").filter(({ heldAt }) => heldAt !== null),
  ];
  const wanted = new Set(unstarted.flatMap((job) => locksAhead(graph, job)).map((name) => PREFIX + name));
  const isReserved = ({ runId, jobId }: Member): boolean => runId === run.id && jobId === null;
  const held = new Set(
    [...groups.keys()].filter((name) => name.startsWith(PREFIX) && groups.get(name)?.some(isReserved)),
  );
  return [
    ...[...wanted.difference(held)].map((group): Transition => ({ type: "join", group })),
    ...[...held.difference(wanted)].map((group): Transition => ({ type: "leave", group })),
  ];
}

function locksAhead(graph: Graph, job: Job): string[] {
  const lock = job.plan?.steps?.lock;
  if (job.plan && job.kind !== "call") return lock ? [lock.name] : [];
  const scope = runScope(graph.facts, graph.callOf(job)?.plan?.call?.inputs);
  return foreseenLocks(graph, graph.definition(job), job.source, scope, new Set());
}

/** The ordered groups that can be named before the job is planned, looking into the workflows that it calls. */
function foreseenLocks(
  graph: Graph,
  definition: JobDefinition,
  source: number,
  scope: Scope,
  seen: Set<number>,
): string[] {
  if ("uses" in definition) {
    const called = graph.facts.input.sources[source]?.calls[definition.uses];
    if (typeof called !== "number" || seen.has(called)) return [];
    seen.add(called);
    const { inputs: _, ...contexts } = scope.contexts;
    return Object.values(graph.workflow(called).jobs).flatMap((inner) =>
      foreseenLocks(graph, inner, called, { contexts }, seen),
    );
  }
  try {
    const lock = resolveLock(definition.reviewos, scope);
    return lock?.method === "ordered" ? [lock.name] : [];
  } catch (error) {
    // It reads something that is not known yet, such as `needs`.
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

/** The slots of one pass of `advance`, which has to count the ones that it has itself just given out. */
export class Locks {
  readonly #given: string[] = [];

  constructor(private readonly graph: Graph) {}

  whyOutOfTurn(job: Job): string | undefined {
    const lock = job.plan?.steps?.lock;
    if (lock?.method !== "ordered" || this.#holds(job, lock)) return undefined;
    const reservations = this.#members(lock).filter(({ jobId }) => jobId === null);
    const ownRank = this.#inheritedRank(job, reservations);
    const earlier = reservations.find(({ rank }) => rank < ownRank);
    if (!earlier) return undefined;
    return `Waiting for run ${earlier.runNumber}, which is ahead in the concurrency group ${quote(lock.name)}.`;
  }

  /** The transitions that take a slot, or the reason that there is none. */
  take(job: Job): Transition[] | string {
    const lock = job.plan?.steps?.lock;
    if (!lock || this.#holds(job, lock)) return [];
    const holders = this.#members(lock).filter(({ jobId }) => jobId !== null);
    const justGiven = this.#given.filter((name) => name === lock.name);
    if (holders.length + justGiven.length >= lock.limit) {
      return `Waiting for the concurrency group ${quote(lock.name)}, which runs ${lock.limit} at a time.`;
    }
    this.#given.push(lock.name);
    return [{ type: "join", group: PREFIX + lock.name, job }];
  }

  /**
   * An earlier run that waits for a group held around this job lends it its place, or each would wait for the other.
   */
  #inheritedRank(job: Job, reservations: Member[]): number {
    const { facts } = this.graph;
    const waiting = groupsAround(this.graph, job).flatMap((name) => facts.groups.get(name) ?? []);
    const lenders = reservations.filter(({ runId }) => waiting.some((member) => member.runId === runId));
    return Math.min(rankOf(facts), ...lenders.map(({ rank }) => rank));
  }

  /** A retry inherits its slot. */
  #holds(job: Job, lock: Lock): boolean {
    return this.#members(lock).some(({ jobId }) => jobId === job.id);
  }

  #members({ name }: Lock): Member[] {
    return this.graph.facts.groups.get(PREFIX + name) ?? [];
  }
}
