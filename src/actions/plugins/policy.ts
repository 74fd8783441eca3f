// Which plugins may run. The instance, the owner and the pool must each allow one, so each only narrows.
import * as v from "valibot";
import { Words, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import { fits } from "../../workflow/action-patterns.ts";
import { CAPABILITIES } from "../../workflow/schema/plugin.ts";
import type { Plugin } from "./read.ts";

export const PluginPolicy = v.object({
  allow: v.pipe(Words, v.array(v.pipe(v.string(), v.maxLength(300))), v.maxLength(1000)),
  require_pinning: YesOrNo,
  capabilities: v.pipe(Words, v.array(v.picklist(CAPABILITIES))),
});
export type PluginPolicy = v.InferOutput<typeof PluginPolicy>;

export type Level = { whose: string; policy: PluginPolicy };

const OPEN: PluginPolicy = { allow: ["*"], require_pinning: false, capabilities: [...CAPABILITIES] };

export function instanceLevel({ settings }: App): Level {
  const policy = {
    allow: settings.plugins_allow,
    require_pinning: settings.plugins_require_pinning,
    capabilities: settings.plugins_capabilities,
  };
  return { whose: "this instance", policy };
}

export function ownerLevel(db: Db, { owner, ownerId }: Pick<Repository, "owner" | "ownerId">): Level {
  const [policy] = db.column<string>("SELECT policy FROM owner_plugin_policies WHERE ownerId = $ownerId", { ownerId });
  return { whose: owner, policy: policy ? JSON.parse(policy) : OPEN };
}

/** A capability is a statement about machines, so a pool has none until it is granted. */
/** Reads those of all the pools at once. */
export function poolPluginPolicies(db: Db, poolIds: number[]): (poolId: number | null) => PluginPolicy {
  const rows = selectIn<{ poolId: number; policy: string }>(
    db,
    "SELECT * FROM pool_plugin_policies",
    "poolId",
    poolIds,
  );
  return (poolId) => {
    const row = rows.find((each) => each.poolId === poolId);
    return row ? JSON.parse(row.policy) : { ...OPEN, capabilities: [] };
  };
}

export function poolPluginPolicy(db: Db, poolId: number | null): PluginPolicy {
  return poolPluginPolicies(db, poolId === null ? [] : [poolId])(poolId);
}

/** For a runner in no pool, there is none. */
export type PoolName = { id: number; name: string } | undefined;

export function poolLevel(db: Db, pool: PoolName): Level {
  const whose = pool ? `the pool ${quote(pool.name)}` : "a runner that is in no pool";
  return { whose, policy: poolPluginPolicy(db, pool?.id ?? null) };
}

/** A pool's allowlist is for what workflows bring to it, and an owner has no say over the pool's own plugins. */
export function levelsForAttached(app: App, pool: PoolName): Level[] {
  const { whose, policy } = poolLevel(app.db, pool);
  return [instanceLevel(app), { whose, policy: { ...OPEN, capabilities: policy.capabilities } }];
}

export function setOwnerPluginPolicy(db: Db, ownerId: number, policy: PluginPolicy): void {
  const sql = "REPLACE INTO owner_plugin_policies (ownerId, policy) VALUES ($ownerId, $policy)";
  db.run(sql, { ownerId, policy: JSON.stringify(policy) });
}

export function setPoolPluginPolicy(db: Db, poolId: number, policy: PluginPolicy): void {
  const sql = "REPLACE INTO pool_plugin_policies (poolId, policy) VALUES ($poolId, $policy)";
  db.run(sql, { poolId, policy: JSON.stringify(policy) });
}

export function requirePermitted(levels: Level[], reference: string, { manifest, isPinned }: Plugin): void {
  for (const { whose, policy } of levels) {
    if (!policy.allow.some((pattern) => matches(pattern, reference))) {
      refuse("forbidden", `The plugin ${reference} is not among those that ${whose} allows.`);
    }
    if (policy.require_pinning && !isPinned) {
      refuse(
        "forbidden",
        `The plugin ${reference} is not pinned, which ${whose} requires. Write a tag or a commit after a #.`,
      );
    }
    const lacking = manifest.requires.find((capability) => !policy.capabilities.includes(capability));
    if (lacking) {
      refuse("forbidden", `The plugin ${reference} requires ${quote(lacking)}, which ${whose} does not grant.`);
    }
  }
}

/** A pattern without a version allows them all. Only the version has case. */
function matches(pattern: string, reference: string): boolean {
  const [wantedSource = "", wantedRef = "*"] = pattern.split("#");
  const [source = "", ref = ""] = reference.split("#");
  return fits(wantedSource.toLowerCase(), source.toLowerCase()) && fits(wantedRef, ref);
}
