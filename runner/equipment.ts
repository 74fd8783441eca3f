// What the machine can do. It is found out once, before the runner says that it is there.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, refuse } from "../src/common/refusal.ts";
import { allOf } from "../src/common/words.ts";
import { ABILITIES } from "../src/protocol/abilities.ts";
import { Engine } from "./containers/engine.ts";
import { USED_ENGINE } from "./containers/job-engine.ts";
import { abandonedFolders, GITHUB_HOME, makeFolders, removeFolder, removeJobFolder } from "./job/folders.ts";
import { perform } from "./machine/machine.ts";
import { runtimesFolder } from "./machine/mounts.ts";
import { killTracked } from "./machine/processes.ts";
import { findProgram, IS_ROOT } from "./machine/programs.ts";
import { FENCE_PROGRAMS, missingForInternet } from "./network/fence.ts";
import { Sandbox } from "./sandbox/sandbox.ts";
import { type User, unprivilegedUser } from "./sandbox/user.ts";
import { installedServices, servicesFolder } from "./services/installed.ts";
import type { RunnerSettings } from "./settings.ts";

export type Equipment = {
  engine?: Engine;
  /** Who sandboxed jobs are. */
  user?: User;
  abilities: string[];
};

/** Refuses if the machine cannot give the isolation that the settings ask for. */
export async function surveyMachine(settings: RunnerSettings, say: (line: string) => void): Promise<Equipment> {
  const { isolation, work, tool_cache } = settings;
  // An isolated job may be another user, who has to read what the runner lays out for it.
  if (isolation !== "host") process.umask(0o022);
  await Promise.all([work, tool_cache, runtimesFolder(settings)].map((folder) => mkdir(folder, { recursive: true })));
  const engine = await chooseEngine(settings);
  await clearUpAfterCrash(settings, engine);

  const lacking = isolation === "host" ? [] : FENCE_PROGRAMS.filter((name) => !findProgram(name));
  const canFence = isolation !== "host" && lacking.length === 0;
  const takesUntrusted = canFence && (isolation === "sandbox" || engine?.canFence);
  const user = isolation === "sandbox" ? await trySandbox(settings) : undefined;
  if (isolation !== "host" && !takesUntrusted) {
    say(`This runner takes no untrusted jobs: that needs ${lacking.length > 0 ? allOf(lacking) : "podman, as root"}.`);
  } else if (takesUntrusted && missingForInternet().length > 0) {
    say(
      `Untrusted jobs will reach only the server. To give them the internet, install ${allOf(missingForInternet())}.`,
    );
  }
  const abilities = [
    ...(takesUntrusted ? [ABILITIES.untrusted] : []),
    ...(engine ? [ABILITIES.containers] : []),
    ...(engine?.canFence && canFence ? [ABILITIES.untrustedContainers] : []),
    ...(isolation === "container" ? [] : installedServices(settings).map(ABILITIES.service)),
  ];
  return { engine, user, abilities };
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

async function trySandbox(settings: RunnerSettings): Promise<User> {
  const lacking = ["bwrap", "bash", ...(IS_ROOT ? ["setpriv"] : [])].filter((name) => !findProgram(name));
  if (lacking.length > 0) {
    refuse("conflict", `--isolation sandbox needs Linux and bubblewrap. Install ${allOf(lacking)}.`);
  }
  const folders = makeFolders(settings.work, "trial", GITHUB_HOME);
  try {
    const user = await unprivilegedUser(settings.sandbox_user);
    const sandbox = await Sandbox.open({ settings, folders, user, passEnv: [] });
    await perform(sandbox, ["true"]).finally(() => sandbox.close());
    return user;
  } catch (error) {
    return refuse("conflict", `--isolation sandbox does not work on this machine. ${messageOf(error)}`);
  } finally {
    await removeJobFolder(folders);
  }
}

async function clearUpAfterCrash({ work }: RunnerSettings, engine: Engine | undefined): Promise<void> {
  for (const { root, name } of await abandonedFolders(work)) {
    killTracked(name);
    if (existsSync(join(root, USED_ENGINE))) await engine?.watch(name)();
    await Promise.allSettled([removeJobFolder({ root, name }), removeFolder(servicesFolder(name))]);
  }
}
