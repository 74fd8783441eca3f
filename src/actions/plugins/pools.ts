// Plugins that a pool runs on every job. Each stays at the commit that it was attached at.
import { refuse } from "../../common/refusal.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import type { PluginInUse } from "./read.ts";

function sourceOf(reference: string): string {
  return reference.split("#")[0] ?? "";
}

export function attachedPlugins(db: Db, poolId: number | null): PluginInUse[] {
  const rows = db.column<string>("SELECT attachment FROM pool_plugins WHERE poolId = $poolId ORDER BY id", { poolId });
  return rows.map((row) => JSON.parse(row));
}

export function pluginsOfPools(db: Db, poolIds: number[]): (PluginInUse & { poolId: number })[] {
  type Row = { poolId: number; attachment: string };
  const rows = selectIn<Row>(db, "SELECT * FROM pool_plugins", "poolId", poolIds, "ORDER BY id");
  return rows.map(({ poolId, attachment }) => ({ ...JSON.parse(attachment), poolId }));
}

export function attachPlugin(db: Db, poolId: number, use: PluginInUse): void {
  db.run(
    `INSERT INTO pool_plugins (poolId, source, attachment) VALUES ($poolId, $source, $attachment)
     ON CONFLICT DO UPDATE SET attachment = $attachment`,
    { poolId, source: sourceOf(use.reference), attachment: JSON.stringify(use) },
  );
}

export function detachPlugin(db: Db, poolId: number, reference: string): void {
  const sql = "DELETE FROM pool_plugins WHERE poolId = $poolId AND source = $source RETURNING id";
  if (!db.get(sql, { poolId, source: sourceOf(reference) })) {
    refuse("not_found", `The pool has no plugin ${reference}.`);
  }
}
