// Finds out what the machine can do: once, before the runner says that it is there.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, refuse } from "../src/common/refusal.ts";
import { allOf } from "../src/common/words.ts";
import { ABILITIES } from "../src/protocol/abilities.ts";
import { Engine } from "./containers/engine.ts";
import { USED_ENGINE } from "./containers/job-engine.ts";
import type { Equipment } from "./equipment.ts";
import { abandonedFolders, type JobRoot, removeFolder, removeJobFolder } from "./job/folders.ts";
import { runtimesFolder } from "./machine/mounts.ts";
import { killTracked } from "./machine/processes.ts";
import { findImagePrograms, findProgram } from "./machine/programs.ts";
import { FENCE_PROGRAMS, missingForInternet } from "./network/firewall.ts";
import { findSandboxSupport, removeSandboxed } from "./sandbox/find-support.ts";
import { installedServices, servicesFolder } from "./services/installed.ts";
import type { RunnerSettings } from "./settings.ts";

type Isolation = Pick<Equipment, "isolation" | "whyUnisolated" | "sandbox">;

/** Refuses if the machine cannot give the isolation that the settings ask for. */
export async function surveyMachine(settings: RunnerSettings, say: (line: string) => void): Promise<Equipment> {
  const { work, tool_cache } = settings;
  if (settings.share_home && settings.isolation !== "host") {
    refuse("invalid", "share_home gives jobs the runner's own home, so it needs --isolation host.");
  }
  // An isolated job may be another user, who has to read what the runner lays out for it.
  if (settings.isolation !== "host") process.umask(0o022);
  await Promise.all([work, tool_cache, runtimesFolder(settings)].map((folder) => mkdir(folder, { recursive: true })));
  const engine = await chooseEngine(settings);
  const chosen = await chooseIsolation(settings);
  const { isolation } = chosen;

  const canFence = isolation !== "host" && FENCE_PROGRAMS.every(findProgram);
  const takesUntrusted = canFence && (isolation === "sandbox" || engine?.canFence);
  if (isolation !== "host" && !takesUntrusted) {
    const lacking = FENCE_PROGRAMS.filter((name) => !findProgram(name));
    say(`This runner takes no untrusted jobs: that needs ${lacking.length > 0 ? allOf(lacking) : "podman, as root"}.`);
  } else if (takesUntrusted && missingForInternet().length > 0) {
    say(`Untrusted jobs will reach only the server. The internet needs ${missingForInternet().join(" and ")}.`);
  }
  const abilities = [
    ABILITIES.tries,
    ABILITIES.narrowing,
    ...(takesUntrusted ? [ABILITIES.untrusted] : []),
    ...(settings.shells === false ? [] : [ABILITIES.shells]),
    ...(engine ? [ABILITIES.containers] : []),
    ...(engine?.canFence && canFence ? [ABILITIES.untrustedContainers] : []),
    ...(isolation === "container" ? [] : installedServices(chosen).map(ABILITIES.service)),
  ];
  // What an image holds cannot be seen from here.
  const programs = isolation === "container" ? undefined : findImagePrograms();
  const equipment = { ...chosen, engine, abilities, programs };
  await clearUpAfterCrash(work, equipment);
  return equipment;
}

async function chooseIsolation(settings: RunnerSettings): Promise<Isolation> {
  const { isolation } = settings;
  if (isolation === "host" || isolation === "container") return { isolation };
  try {
    return { isolation: "sandbox", sandbox: await findSandboxSupport(settings) };
  } catch (error) {
    if (isolation === "auto") return { isolation: "host", whyUnisolated: messageOf(error) };
    return refuse("conflict", `--isolation sandbox does not work on this machine. ${messageOf(error)}`);
  }
}

function findEngine(wanted: RunnerSettings["container_engine"]): Engine | undefined {
  if (wanted === "none") return undefined;
  return wanted === "auto" ? Engine.find() : new Engine(wanted);
}

async function chooseEngine(settings: RunnerSettings): Promise<Engine | undefined> {
  const { container_engine: wanted, isolation, images } = settings;
  const engine = findEngine(wanted);
  if (isolation === "container") {
    if (!engine) {
      refuse("conflict", "--isolation container needs podman or docker, and this machine has neither in use.");
    }
    if (Object.keys(images).length === 0) refuse("invalid", "--isolation container needs an --image LABEL=IMAGE.");
  }
  if (engine && (wanted !== "auto" || isolation === "container")) {
    await engine
      .call(["ps"])
      .catch((error) => refuse("conflict", `${engine.name} does not work here. ${messageOf(error)}`));
  }
  return engine;
}

export function removeJobsFiles({ sandbox }: Equipment, folder: JobRoot): Promise<void> {
  return sandbox ? removeSandboxed(sandbox, folder) : removeJobFolder(folder);
}

async function clearUpAfterCrash(work: string, equipment: Equipment): Promise<void> {
  for (const folder of await abandonedFolders(work)) {
    killTracked(folder.name);
    if (existsSync(join(folder.root, USED_ENGINE))) await equipment.engine?.watch(folder.name)();
    await Promise.allSettled([removeJobsFiles(equipment, folder), removeFolder(servicesFolder(folder.name))]);
  }
}
