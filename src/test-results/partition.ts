import { count } from "../common/words.ts";

export type Partition = { nodes: number[]; note: string };

/**
 * The node of each item: the longest goes first, each to the node with least to do. An item with no timing costs the
 * median, since at no cost every new file would land on one node.
 */
export function partition(timings: (number | undefined)[], nodeCount: number): Partition {
  const known = timings.filter((time) => time !== undefined).sort((a, b) => a - b);
  const median = known[Math.floor(known.length / 2)] ?? 0;
  const longestFirst = timings.map((time, index) => ({ index, cost: Math.max(time ?? median, 1) }));
  longestFirst.sort((a, b) => b.cost - a.cost);

  const loads = new Array<number>(nodeCount).fill(0);
  const nodes = new Array<number>(timings.length).fill(0);
  for (const { index, cost } of longestFirst) {
    const least = Math.min(...loads);
    const node = loads.indexOf(least);
    loads[node] = least + cost;
    nodes[index] = node;
  }
  return { nodes, note: describe(known.length, timings.length) };
}

function describe(timed: number, total: number): string {
  if (timed === 0) return "There is no timing history for these items, so they were dealt out evenly by name.";
  if (timed === total) return `Split by the recorded timings of ${count(total, "item")}.`;
  return `Split by recorded timings. ${count(total - timed, "item has", "items have")} none, and counted as the median.`;
}
