// The order of a pipeline's steps, said outright in `needs`.
import { allOf } from "../../common/words.ts";
import type { Draft } from "./draft.ts";

/** `id` is the job's. A group has `members`, and no job of its own. */
export type Node = { id: string; draft: Draft; members?: Node[]; onMissing: (sentence: string) => void };

export function jobsOf(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => (node.members ? jobsOf(node.members) : node));
}

function withMembers(nodes: Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...withMembers(node.members ?? [])]);
}

export function findNeeds(nodes: Node[]): Map<Node, Node[]> {
  const byKey = Map.groupBy(withMembers(nodes), ({ draft }) => draft.key);
  const needs = new Map<Node, Node[]>();

  function named({ draft: { dependsOn }, onMissing }: Node): Node[] | undefined {
    const missing = dependsOn?.filter((key) => !byKey.has(key)) ?? [];
    if (missing.length > 0) onMissing(`No step in this file has the key ${allOf(missing)}, so it is not waited for.`);
    return dependsOn && jobsOf(dependsOn.flatMap((key) => byKey.get(key) ?? []));
  }

  /** A wait or a block orders only its own list, so one in a group holds nothing outside it. */
  function order(list: Node[], ofGroup: Node[]): void {
    let barrier: Node[] = [];
    let stage: Node[] = [];
    for (const node of list) {
      const isBarrier = node.draft.kind === "wait" || node.draft.kind === "block";
      const explicit = named(node);
      const own = [...new Set([...ofGroup, ...(explicit ?? (isBarrier ? [...barrier, ...stage] : barrier))])];
      if (node.members) order(node.members, own);
      else needs.set(node, own);

      if (isBarrier) {
        // One that chose its own needs does not stand for all that came before it.
        barrier = explicit ? [...barrier, ...stage, node] : [node];
        stage = [];
      } else {
        stage.push(...jobsOf([node]));
      }
    }
  }

  order(nodes, []);
  return new Map([...needs].map(([node, own]) => [node, seenThroughSkips(own, needs)]));
}

/** A skipped job does not say whether it was ruled out or its own needs went wrong, so those are needed as well. */
function seenThroughSkips(own: Node[], needs: Map<Node, Node[]>): Node[] {
  const found = new Set(own);
  for (const need of found) {
    if (!maySkip(need) || need.draft.extensions["allow-dependency-failure"]) continue;
    for (const further of needs.get(need) ?? []) found.add(further);
  }
  return [...found];
}

/** Whether the jobs after it go on when it is skipped. */
export function maySkip({ draft: { extensions, conditions, isHeld } }: Node): boolean {
  return !isHeld && Boolean(extensions.skip ?? extensions.branches ?? extensions["if-changed"] ?? conditions[0]);
}

export function ancestorsOf(node: Node, needs: Map<Node, Node[]>): Node[] {
  const found = new Set(needs.get(node));
  for (const ancestor of found) for (const further of needs.get(ancestor) ?? []) found.add(further);
  return [...found];
}
