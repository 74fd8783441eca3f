// The plugins that go with a job. This is decided at the claim, the first moment at which its pool is known.
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { AssignedPlugin, PluginFiles } from "../../protocol/plugins.ts";
import type { App } from "../../store/app.ts";
import { instanceLevel, levelsForAttached, ownerLevel, poolLevel, requirePermitted } from "./policy.ts";
import { attachedPlugins } from "./pools.ts";
import { loadFiles, type Plugin, type PluginInUse } from "./read.ts";

type Claim = { repository: Repository; isTrusted: boolean; runner: { poolId: number | null; pool: string | null } };

export function assignPlugins(
  app: App,
  { repository, isTrusted, runner }: Claim,
  own: PluginInUse[],
): AssignedPlugin[] {
  const attached = attachedPlugins(app.db, runner.poolId);
  if (attached.length + own.length === 0) return [];

  const pool = runner.poolId === null ? undefined : { id: runner.poolId, name: runner.pool ?? "" };
  const forAttached = levelsForAttached(app, pool);
  const forOwn = [instanceLevel(app), ownerLevel(app.db, repository), poolLevel(app.db, pool)];

  return [...attached, ...own].map((use) => {
    const { reference, plugin } = use;
    requirePermitted(attached.includes(use) ? forAttached : forOwn, reference, plugin);
    const [capability] = plugin.manifest.requires;
    if (capability && !isTrusted) {
      refuse("forbidden", `The plugin ${reference} requires ${quote(capability)}, which an untrusted job never gets.`);
    }
    return asAssigned(use, loadFiles(app.db, use));
  });
}

type Use = Omit<PluginInUse, "plugin"> & { plugin: Pick<Plugin, "manifest" | "sha"> };

export function asAssigned({ reference, plugin, parameters }: Use, files: PluginFiles): AssignedPlugin {
  const { manifest, sha } = plugin;
  const { name, hooks, requires } = manifest;
  const secrets = Object.keys(parameters).filter((key) => manifest.parameters[key]?.type === "secret");
  return { reference, name, sha, hooks, requires, parameters, secrets, files };
}
