// The files of a sandbox, as bubblewrap's arguments. It starts empty, so what is not listed here is not there.

import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { certificateMounts, inPlace, isInside, type Mount, sharedMounts } from "../machine/mounts.ts";
import type { RunnerSettings } from "../settings.ts";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys"],
  ...["/nix/store", "/snap", "/var/lib/dpkg", "/var/lib/ca-certificates", "/var/cache/fontconfig"],
];
const SETTINGS_FOLDER = "/etc/reviewos";

/** `own` is the job's folders, and `replacements` stand in for files of the system. */
export function viewArguments(settings: RunnerSettings, tmp: string, own: Mount[], replacements: Mount[]): string[] {
  const shown = [...SYSTEM, ...settings.sandbox_show].filter(existsSync);
  const hidden = [SETTINGS_FOLDER, settings.work, ...settings.sandbox_hide].filter(existsSync);
  const behindLinks = ({ source, target }: Mount): Mount => ({ source, target: realpathSync(target) });
  const systemFiles = [inPlace("/etc/resolv.conf"), ...replacements].filter(({ target }) => existsSync(target));
  return [
    ...["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"],
    ...["/tmp", "/var/tmp"].flatMap((target) => bind({ source: tmp, target, isWritable: true })),
    ...shown.flatMap(show),
    ...hidden.flatMap((path) => hide(realpathSync(path), shown)),
    ...[...systemFiles.map(behindLinks), ...certificateMounts().map(behindLinks), ...sharedMounts(settings)].flatMap(
      bind,
    ),
    ...own.flatMap(bind),
    ...["--remount-ro", "/"],
  ];
}

/** The folders that bubblewrap makes unasked are closed to any other user. */
function bind({ source, target, isWritable }: Mount): string[] {
  return ["--dir", dirname(target), isWritable ? "--bind" : "--ro-bind", source, target];
}

function show(path: string): string[] {
  const isSystemLink = SYSTEM.includes(path) && lstatSync(path).isSymbolicLink();
  return isSystemLink ? ["--symlink", readlinkSync(path), path] : bind(inPlace(path));
}

/** Covers the path wherever one of the shown folders would reveal it. */
function hide(path: string, shown: string[]): string[] {
  return shown.flatMap((folder) => {
    const real = realpathSync(folder);
    if (!isInside(path, real)) return [];
    const target = folder + path.slice(real.length);
    return statSync(path).isDirectory() ? ["--tmpfs", target] : bind({ source: "/dev/null", target });
  });
}
