// Shares a suite's files among shards. The first shard to ask fixes the split for all, so that timings which arrive
// later cannot move a file between two shards' requests, or before one is run again.
import * as v from "valibot";
import { Positive, Whole } from "../common/fields.ts";
import { refuse } from "../common/refusal.ts";
import { KnownPaths } from "../forge/reported-paths.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Partition, partition } from "./partition.ts";
import { lookUpSuite } from "./tests.ts";
import { ALL_BRANCHES, lookUpBranch } from "./totals.ts";

export const SplitRequest = v.object({
  suite: v.pipe(v.string(), v.nonEmpty(), v.maxLength(255)),
  nodes: v.pipe(Positive, v.maxValue(1000)),
  index: v.pipe(Whole, v.description("From 0.")),
  items: v.pipe(v.array(v.pipe(v.string(), v.maxLength(1000))), v.maxLength(20_000)),
  key: v.pipe(
    v.optional(v.pipe(v.string(), v.maxLength(255))),
    v.description("Shared by the shards of one run, such as its id. A new key takes up new timings."),
  ),
});
export type SplitRequest = v.InferOutput<typeof SplitRequest>;
export type Share = { items: string[]; note: string };

export function split(app: App, repositoryId: number, request: SplitRequest, runId: number | null = null): Share {
  const { db } = app;
  const { suite, nodes, index, key } = request;
  if (index >= nodes) refuse("invalid", `index counts from 0, so with ${nodes} nodes it is at most ${nodes - 1}.`);
  const items = [...new Set(request.items)].sort();
  const digest = digestOf(request, runId);

  const kept = db.get<{ nodes: string; note: string }>(
    "UPDATE test_splits SET usedAt = $now WHERE repositoryId = $repositoryId AND digest = $digest RETURNING nodes, note",
    { repositoryId, digest, now: app.now() },
  );
  const plan: Partition = kept
    ? { nodes: JSON.parse(kept.nodes), note: kept.note }
    : partition(timingsOf(db, repositoryId, suite, items), nodes);
  if (!kept) {
    const row = { repositoryId, digest, runId, usedAt: app.now() };
    db.insert("test_splits", { ...row, note: plan.note, nodes: JSON.stringify(plan.nodes) });
  }
  const hint = kept && !key && runId === null ? " This list was split before. Send a key to use newer timings." : "";
  return { items: items.filter((_, position) => plan.nodes[position] === index), note: plan.note + hint };
}

function digestOf({ suite, nodes, key, items }: SplitRequest, runId: number | null): string {
  return Bun.SHA256.hash(JSON.stringify([suite, nodes, runId, key, [...new Set(items)].sort()]), "hex");
}

/** Gives a run the split that an earlier one had, unless it has its own already. Returns whether the two now agree. */
export function adoptSplit(
  db: Db,
  repositoryId: number,
  request: SplitRequest,
  fromRunId: number,
  runId: number,
): boolean {
  const digests = { repositoryId, earlier: digestOf(request, fromRunId), own: digestOf(request, runId) };
  db.run(
    `INSERT OR IGNORE INTO test_splits (repositoryId, digest, runId, usedAt, note, nodes)
     SELECT repositoryId, $own, $runId, usedAt, note, nodes FROM test_splits
     WHERE repositoryId = $repositoryId AND digest = $earlier`,
    { ...digests, runId },
  );
  const sql = "SELECT nodes FROM test_splits WHERE repositoryId = $repositoryId AND digest IN ($earlier, $own)";
  const [one, other] = db.column<string>(sql, digests);
  return one !== undefined && one === other;
}

/** An item is a file, or a scope such as a class or a package. It costs the sum of its tests' mean times. */
function timingsOf(db: Db, repositoryId: number, suite: string, items: string[]): (number | undefined)[] {
  const branchId = lookUpBranch(db, lookUpSuite(db, repositoryId, suite)?.id ?? 0, ALL_BRANCHES);
  const costsBy = (column: "file" | "scope"): Map<string, number> => {
    const rows = db.all<{ item: string; cost: number }>(
      `SELECT ${column} AS item, sum(1.0 * microseconds / executions) AS cost
       FROM test_totals JOIN tests ON tests.id = testId
       WHERE branchId = $branchId AND ${column} NOT NULL GROUP BY item`,
      { branchId },
    );
    return new Map(rows.map(({ item, cost }) => [item, cost]));
  };
  const files = costsBy("file");
  const scopes = costsBy("scope");
  const paths = new KnownPaths(files.keys());
  return items.map((item) => files.get(paths.find(item) ?? "") ?? scopes.get(item));
}
