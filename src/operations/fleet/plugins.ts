// The changes to a pool that are about plugins.

import * as v from "valibot";
import * as policies from "../../actions/plugins/policy.ts";
import { attachPlugin, detachPlugin } from "../../actions/plugins/pools.ts";
import { resolvePlugin } from "../../actions/plugins/resolve.ts";
import type { Json } from "../../common/json.ts";
import type { Pool } from "../../fleet/pools.ts";
import { can } from "../../forge/access.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { fillParameters } from "../../workflow/plugins.ts";
import { Name } from "../fields.ts";
import type { UserContext } from "../operation.ts";

export const PluginChange = v.variant("operation", [
  v.object({
    operation: v.literal("attach-plugin"),
    pool: Name,
    plugin: Name,
    parameters: v.optional(v.record(v.string(), v.unknown()), {}),
  }),
  v.object({ operation: v.literal("detach-plugin"), pool: Name, plugin: Name }),
  v.object({ operation: v.literal("set-plugin-policy"), pool: Name, ...v.partial(policies.PluginPolicy).entries }),
]);
type PluginChange = v.InferOutput<typeof PluginChange>;

export function isPluginChange(change: { operation: string }): change is PluginChange {
  return PluginChange.options.some(({ entries }) => entries.operation.literal === change.operation);
}

export async function preparePluginChange(
  { app, actor }: UserContext,
  pool: Pool,
  change: PluginChange,
): Promise<PreparedChange> {
  const { db } = app;
  if (change.operation === "detach-plugin") return () => detachPlugin(db, pool.id, change.plugin);
  if (change.operation === "set-plugin-policy") {
    const { operation: _, pool: __, ...changes } = change;
    return () => policies.setPoolPluginPolicy(db, pool.id, { ...policies.poolPluginPolicy(db, pool.id), ...changes });
  }

  const reference = change.plugin;
  const plugin = await resolvePlugin(app, reference, {
    mayRead: (source) => can(db, actor, source, "repository:read"),
  });
  // Refused now, because at the claim it would fail every job of the pool.
  policies.requirePermitted(policies.levelsForAttached(app, pool), reference, plugin);
  const parameters = fillParameters(reference, plugin.manifest.parameters, change.parameters as Record<string, Json>);
  return () => attachPlugin(db, pool.id, { reference, plugin, parameters });
}
