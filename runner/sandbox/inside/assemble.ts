// Process 1 of a sandbox. As the sandbox's owner it mounts the job's files, and then starts the agent as the job's user.
import {
  existsSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readSync,
  rmdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../../src/common/refusal.ts";
import { GITHUB_HOME } from "../../job/github-home.ts";
import type { Mount } from "../../machine/machine.ts";
import { isInside } from "../../machine/mounts.ts";
import { findProgram } from "../../machine/programs.ts";
import type { Blueprint } from "../blueprint.ts";
import { JOB_USER, ownersId } from "../ids.ts";
import { holdMappedNamespace } from "../user-namespace.ts";
import { furnish, mountDevices } from "./furnish.ts";
import { bind, detach, dieWithParent, MOUNT, makeReadOnly, mount, pivotRoot } from "./kernel.ts";
import { mountOverlay } from "./overlays.ts";

const OLD_ROOT = "/.machine";
const USER_NAMESPACE = "/run/reviewos/user-namespace";

export async function assemble(blueprintFile: string): Promise<void> {
  // One byte says that the blueprint is written. What follows it is for the agent.
  if (readSync(0, Buffer.alloc(1)) === 0) return;
  const blueprint: Blueprint = JSON.parse(readFileSync(blueprintFile, "utf8"));
  const { stage, ids } = blueprint;
  process.umask(0o022);
  // The stranger must not be in any of the runner's groups.
  process.setgroups?.([]);
  mount("tmpfs", stage);
  const root = mountOverlay(blueprint, blueprint.root, join(stage, "root"));
  const overlays = mountOverlays(blueprint);

  // From here on, a link that is on the way to a mount point leads where it will for the job.
  mkdirSync(root + OLD_ROOT);
  pivotRoot(root, root + OLD_ROOT);
  process.chdir("/");
  const rootId = ownersId(ids, 0);
  mount("proc", "/proc", MOUNT.noSuid | MOUNT.noDevices | MOUNT.noExec);
  mount("tmpfs", "/run", MOUNT.noDevices, `mode=755,uid=${rootId},gid=${rootId}`);
  mountDevices(blueprint, OLD_ROOT);
  placeMounts(blueprint, overlays);
  detach(OLD_ROOT);
  rmdirSync(OLD_ROOT);
  furnish(blueprint);
  placeLinks(blueprint);

  writeFileSync(USER_NAMESPACE, "");
  bind(await holdMappedNamespace(ids.ranges), USER_NAMESPACE);
  startAgent(blueprint);
}

function mountOverlays(blueprint: Blueprint): Mount[] {
  return blueprint.overlays.flatMap((overlay, index) => {
    try {
      const source = mountOverlay(blueprint, overlay, join(blueprint.stage, String(index)));
      return [{ source, target: overlay.target, isWritable: true }];
    } catch (error) {
      if (overlay.isOptional) return [];
      throw new Error(`${overlay.source ?? overlay.target} cannot be overlaid. ${messageOf(error)}`);
    }
  });
}

/** Outer ones first, so that none covers another that lies inside it. */
function placeMounts(blueprint: Blueprint, overlays: Mount[]): void {
  const { binds, hidden } = blueprint;
  const shown = binds.filter(({ source, target }) => source === target);
  const covered = hidden.filter((path) => shown.some(({ target }) => path !== target && isInside(path, target)));
  const steps = [
    ...[...binds, ...overlays].map((each) => ({ target: each.target, place: () => placeMount(blueprint, each) })),
    ...covered.map((target) => ({ target, place: () => cover(target) })),
  ];
  const depthOf = ({ target }: { target: string }): number => target.split("/").length;
  for (const { place } of steps.sort((a, b) => depthOf(a) - depthOf(b))) place();
}

function placeMount(blueprint: Blueprint, { source, target, isWritable }: Mount): void {
  if (statSync(OLD_ROOT + source).isDirectory()) makeFolders(blueprint, target);
  else if (!existsSync(target)) {
    makeFolders(blueprint, dirname(target));
    writeFileSync(target, "");
  }
  bind(OLD_ROOT + source, target);
  if (!isWritable) makeReadOnly(target);
}

function cover(path: string): void {
  if (!existsSync(path)) return;
  if (statSync(path).isDirectory()) mount("tmpfs", path, MOUNT.noSuid | MOUNT.noDevices, "mode=755,size=1m");
  else bind("/dev/null", path);
}

function makeFolders(blueprint: Blueprint, folder: string): void {
  if (existsSync(folder)) return;
  makeFolders(blueprint, dirname(folder));
  mkdirSync(folder);
  const id = ownersId(blueprint.ids, isInside(folder, GITHUB_HOME) ? JOB_USER.id : 0);
  lchownSync(folder, id, id);
}

function placeLinks(blueprint: Blueprint): void {
  const id = ownersId(blueprint.ids, 0);
  for (const { path, target } of blueprint.links) {
    try {
      if (lstatSync(path, { throwIfNoEntry: false })) continue;
      makeFolders(blueprint, dirname(path));
      symlinkSync(target, path);
      lchownSync(path, id, id);
    } catch {
      // Its place is read-only, or behind a link to something that the job is not shown.
    }
  }
}

/**
 * Entering the job's own user namespace locks the mounts, so that not even its root can undo them. Process 1 stays outside
 * that namespace, where the job cannot touch it. It reaps orphans, and when it ends the kernel ends all the rest.
 */
function startAgent({ agent, mostProcesses }: Blueprint): never {
  const { id } = JOB_USER;
  const argv = [
    ...["bash", "--norc", "-c", `(ulimit -u ${mostProcesses} && exec "$@"); exit`, "sandbox"],
    ...["nsenter", `--user=${USER_NAMESPACE}`, "unshare", "--mount", "--propagation=shared", "--ipc", "--uts"],
    ...["setpriv", `--reuid=${id}`, `--regid=${id}`, `--groups=${id}`],
    ...agent,
  ];
  // Taking the stranger's id has made the kernel forget this.
  dieWithParent();
  return (process.execve as NonNullable<typeof process.execve>)(findProgram("bash") ?? "bash", argv, process.env);
}
