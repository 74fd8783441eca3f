// Draws up one job's blueprint, and makes the folders and layers that it names.

import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";
import type { SandboxSupport } from "../equipment.ts";
import type { Folders } from "../job/folders.ts";
import { GITHUB_HOME } from "../job/github-home.ts";
import type { Mount } from "../machine/machine.ts";
import { folderMounts } from "../machine/mounts.ts";
import { findProgram, IS_ROOT } from "../machine/programs.ts";
import type { Firewall } from "../network/firewall.ts";
import type { RunnerSettings } from "../settings.ts";
import { type Blueprint, type Overlay, type Owner, TOOL_CACHE } from "./blueprint.ts";
import { Layers } from "./layers.ts";
import type { SavedTools } from "./saved-tools.ts";
import { aptSettings, podmanSettings, WRITTEN_FOR_EACH_JOB } from "./system.ts";
import { machineView } from "./view.ts";

export async function draftBlueprint(plan: SandboxPlan): Promise<Blueprint> {
  const { settings, folders, support, cleanUp, isTrusted, fence, granted = [], savedTools } = plan;
  const { ids, technique, limits } = support;
  const cache = new Layers(settings.sandbox_cache, ids);
  const view = machineView(settings);
  const stage = join(folders.hidden, "stage");
  const changes = changesFolder(plan);
  for (const folder of [stage, changes, tmpMount(plan).source]) mkdirSync(folder);

  /** A skeleton is for a folder that the job would not otherwise own. */
  const overlayOf = async (source: string, owner: Owner, name: string): Promise<Overlay> => {
    const isOwned = technique.idmaps || (!IS_ROOT && statSync(source).uid === process.getuid?.());
    const layers = isOwned ? [] : [await cache.use({ kind: "skeleton", source, owner }, cleanUp)];
    return { target: source, source, owner, layers, upper: join(changes, name) };
  };
  const overlays: Overlay[] = [];
  for (const [index, { source, owner, isOptional }] of view.folders.entries()) {
    overlays.push({ ...(await overlayOf(source, owner, String(index))), isOptional });
  }
  const tools = await overlayOf(realpathSync(settings.tool_cache), "user", "tools");
  overlays.push({ ...tools, target: TOOL_CACHE, layers: [...(savedTools?.layers ?? []), ...tools.layers] });
  const base = [await cache.use({ kind: "settings" }, cleanUp), await cache.use({ kind: "packages" }, cleanUp)];

  const replaced = fence?.files ?? [];
  const networkFiles = WRITTEN_FOR_EACH_JOB.filter(
    (path) => existsSync(path) && !replaced.some(({ target }) => target === path),
  );
  const podman = isTrusted ? { hasNetwork: canGiveContainersNetwork(plan) } : undefined;
  return {
    ids,
    technique,
    stage,
    root: { target: "/", owner: "root", layers: base, upper: join(changes, "root") },
    overlays,
    binds: [...view.binds, ...folderMounts(folders), tmpMount(plan), ...replaced, ...granted],
    links: [
      ...view.links,
      { path: GITHUB_HOME, target: folders.home },
      { path: "/var/run", target: "/run" },
      { path: "/var/lock", target: "/run/lock" },
    ],
    hidden: view.hidden,
    unlisted: view.unlisted,
    userFolders: view.userFolders,
    files: {
      ...Object.fromEntries(networkFiles.map((path) => [path, readFileSync(path, "utf8")])),
      ...(existsSync("/etc/apt") && aptSettings(technique.idmaps !== undefined)),
      ...(podman && podmanSettings(podman.hasNetwork)),
    },
    podman,
    mostProcesses: limits.processes,
    agent: [...ownCommand(), "inside", "agent"],
  };
}

/** Holds what the job has changed in each overlay. */
export function changesFolder({ folders }: SandboxPlan): string {
  return join(folders.hidden, "changes");
}

/** A plain folder, which is faster than an overlay and can be under one. */
export function tmpMount({ folders }: SandboxPlan): Mount {
  return { source: join(folders.root, "tmp"), target: "/tmp", isWritable: true };
}

function canGiveContainersNetwork({ support }: SandboxPlan): boolean {
  return ["slirp4netns", "pasta"].some(findProgram) && support.canOpenTun;
}

export type SandboxPlan = {
  settings: RunnerSettings;
  folders: Folders;
  support: SandboxSupport;
  /** What is undone after the sandbox has closed. */
  cleanUp: AsyncDisposableStack;
  isTrusted: boolean;
  /** Without one, it shares the machine's network. */
  fence?: Firewall;
  granted?: Mount[];
  savedTools?: SavedTools;
};
