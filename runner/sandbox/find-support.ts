// Whether this machine can make sandboxes, and how. It is found out by making one.

import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "../../src/common/refusal.ts";
import { MINUTE, SECOND } from "../../src/common/time.ts";
import { allOf } from "../../src/common/words.ts";
import type { SandboxSupport } from "../equipment.ts";
import { type JobRoot, makeFolders, removeJobFolder } from "../job/folders.ts";
import { GITHUB_HOME } from "../job/github-home.ts";
import { perform } from "../machine/machine.ts";
import { findProgram, IS_ROOT, runProgram, systemPath } from "../machine/programs.ts";
import { canOpenTun } from "../network/firewall.ts";
import type { RunnerSettings } from "../settings.ts";
import type { Technique } from "./blueprint.ts";
import { findSandboxIds, type SandboxIds, withRootAsUser } from "./ids.ts";
import { findLimits, JobGroups } from "./limits.ts";
import { Sandbox } from "./sandbox.ts";
import { holdMappedNamespace } from "./user-namespace.ts";

const PROGRAMS = ["bash", "unshare", "nsenter", "setpriv", "flock", "getopt"];
const LONGEST_TRIAL = 2 * MINUTE;
const LONGEST_REMOVAL = 30 * MINUTE;

/** They hold namespaces open, and are the same for every runner in a process. */
let kernelSupport: Promise<{ ids: SandboxIds; techniques: Technique[] }> | undefined;

/** Throws with what is missing, and how to get it. */
export async function findSandboxSupport(settings: RunnerSettings): Promise<SandboxSupport> {
  if (process.platform !== "linux") throw new Error("It needs Linux. On this system, use --isolation container.");
  const lacking = PROGRAMS.filter((name) => !findProgram(name));
  if (lacking.length > 0) throw new Error(`It needs ${allOf(lacking)}. Install bash and util-linux.`);

  kernelSupport ??= surveyKernel();
  const { ids, techniques } = await kernelSupport;
  const limits = findLimits(settings);
  const faults: string[] = [];
  for (const technique of techniques) {
    const support = { ids, technique, limits, canOpenTun: canOpenTun() };
    try {
      await trySandbox(settings, support);
      return support;
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  const needs = "It needs Linux 5.12 or later, and a work folder on a local file system such as ext4, XFS or Btrfs.";
  const fault = faults.at(-1) ?? "";
  throw new Error(/Could not (mount|make)/.test(fault) ? `${fault} ${needs}` : fault);
}

async function surveyKernel(): Promise<{ ids: SandboxIds; techniques: Technique[] }> {
  const canMount = ["unshare", "--user", "--map-root-user", "--mount", "true"];
  await runProgram(IS_ROOT ? ["unshare", "--mount", ...canMount] : canMount, { env: { PATH: systemPath() } }).catch(
    (error) => {
      throw new Error(whyNoNamespaces(messageOf(error)));
    },
  );
  const ids = await findSandboxIds();
  const filtered = { isFiltered: true };
  if (!IS_ROOT) return { ids, techniques: [filtered] };

  // Overlays stack only two deep, so there is no room for the filter where the machine's own files are an overlay.
  const plain = [filtered, { isFiltered: false }];
  if (!ids.isMachineRoot) return { ids, techniques: plain };
  const [root, user] = await Promise.all([
    holdMappedNamespace(ids.ranges),
    holdMappedNamespace(withRootAsUser(ids.ranges)),
  ]);
  return { ids, techniques: [{ ...filtered, idmaps: { root, user } }, ...plain] };
}

function whyNoNamespaces(complaint: string): string {
  const is = (name: string, value: string): boolean => {
    const file = `/proc/sys/${name.replaceAll(".", "/")}`;
    return existsSync(file) && readFileSync(file, "utf8").trim() === value;
  };
  if (!IS_ROOT && is("kernel.apparmor_restrict_unprivileged_userns", "1")) {
    return `AppArmor keeps user namespaces from it. Install the profile in docs/deploy/reviewos.apparmor, for ${process.execPath}.`;
  }
  const switches = { "user.max_user_namespaces": 15_000, "kernel.unprivileged_userns_clone": 1 };
  const [name, value] = Object.entries(switches).find(([each]) => is(each, "0")) ?? [];
  if (name) return `User namespaces are turned off. As root, run: sysctl ${name}=${value}`;
  return `It may not make namespaces (${complaint}). In a container, that needs --privileged.`;
}

async function trySandbox(settings: RunnerSettings, support: SandboxSupport): Promise<void> {
  const folders = makeFolders(settings.work, "trial", GITHUB_HOME);
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => removeSandboxed(support, folders));
  const sandbox = await Sandbox.open({ settings, folders, support, cleanUp, isTrusted: false });
  cleanUp.defer(() => sandbox.close());
  await perform(sandbox, ["sudo", "touch", "/usr/bin/trial"], { interrupt: AbortSignal.timeout(LONGEST_TRIAL) });
}

/** Removes a job's folder, in which other users of its sandbox may have written, and then its control groups. */
export function removeSandboxed({ ids, limits }: SandboxSupport, folder: JobRoot): Promise<void> {
  return removeJobFolder(folder, async (path) => {
    const groups = new JobGroups(limits, folder.name);
    const remove = async (): Promise<void> => {
      // It ends with the runner, whose next start would otherwise be removing the same files.
      await runProgram([...ids.asOwner, "setpriv", "--pdeathsig=KILL", "rm", "-rf", "--", path], {
        timeout: LONGEST_REMOVAL,
      });
      groups.remove();
    };
    // The processes of a sandbox that had to be killed may take a moment to go.
    await remove().catch(() => Bun.sleep(2 * SECOND).then(remove));
  });
}
