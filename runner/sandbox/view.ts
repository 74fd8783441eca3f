// Works out which of the machine's files a sandbox shows, and how.
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { certificateMounts, inPlace, isInside, sharedMounts } from "../machine/mounts.ts";
import { CREDENTIAL_FILES, toolchainPaths } from "../machine/toolchains.ts";
import type { RunnerSettings } from "../settings.ts";
import type { Blueprint, Owner } from "./blueprint.ts";
import { READ_ONLY_FOLDERS, SYSTEM_FOLDERS } from "./system.ts";

const SETTINGS_FOLDER = "/etc/reviewos";

export type OverlaidFolder = { source: string; owner: Owner; isOptional: boolean };

/** Every path in it is free of links, other than those of `links`. */
export type View = { folders: OverlaidFolder[] } & Pick<
  Blueprint,
  "binds" | "links" | "hidden" | "unlisted" | "userFolders"
>;

export function machineView(settings: RunnerSettings): View {
  const { work, sandbox_cache, sandbox_hide, sandbox_show, home_template = [] } = settings;
  const hidden = [SETTINGS_FOLDER, work, sandbox_cache, home_template, sandbox_hide].flat().map(realPath);
  const view: View = { folders: [], binds: [], links: [], hidden, unlisted: [], userFolders: ["/opt"] };
  // Where `npm install -g` and `corepack enable` put their commands, if node is the system's.
  if (existsSync("/usr/bin/node")) view.userFolders.push("/usr/bin", "/usr/share/man/man1");
  const mountPoints = listMountPoints();

  const home = realPath(homedir());
  // Some system accounts have a home such as /usr/sbin, which is not theirs.
  if (/^\/(opt|usr\/local|usr\/home)\/./.test(home)) view.unlisted.push(home);
  const isAbsent = (path: string): boolean => [...hidden, ...view.unlisted].some((folder) => isInside(path, folder));
  const isProvided = (path: string): boolean => {
    const folders = ["/etc", ...READ_ONLY_FOLDERS, ...view.folders.map(({ source }) => source)];
    return folders.some((folder) => isInside(path, folder) && (!isAbsent(path) || isAbsent(folder)));
  };
  const resolveLinks = (path: string): string => {
    const real = realpathSync(path);
    if (real !== path) view.links.push({ path, target: real });
    return real;
  };

  for (const [path, owner] of Object.entries(SYSTEM_FOLDERS).filter(([folder]) => existsSync(folder))) {
    const source = resolveLinks(path);
    if (!isInside(source, "/usr") || source === path) overlay(view, { source, owner, isOptional: false }, mountPoints);
  }
  const toolchains = toolchainPaths(isProvided).map(resolveLinks);
  for (const source of toolchains.sort((a, b) => a.length - b.length)) {
    if (isProvided(source) || hidden.some((path) => isInside(source, path)) || isInside(home, source)) continue;
    overlay(view, { source, owner: "user", isOptional: true }, mountPoints);
    view.unlisted.push(...CREDENTIAL_FILES.map((name) => join(source, name)));
  }

  const certificates = certificateMounts().filter(({ source }) => !isProvided(realpathSync(source)));
  const shown = [...sharedMounts(settings), ...certificates].map(({ source }) => source);
  const paths = [...READ_ONLY_FOLDERS, ...sandbox_show, ...shown].filter(existsSync).map(resolveLinks);
  view.binds.push(...[...new Set(paths)].map(inPlace));
  return view;
}

/** An overlay cannot be made of a folder that has something mounted inside it. Such a one is shown entry by entry. */
function overlay(view: View, folder: OverlaidFolder, mountPoints: string[]): void {
  const { source } = folder;
  const stats = lstatSync(source, { throwIfNoEntry: false });
  const isShown = view.folders.some((other) => other.source === source);
  if (!stats || isShown || view.hidden.some((path) => isInside(source, path))) return;

  if (stats.isSymbolicLink()) view.links.push({ path: source, target: readlinkSync(source) });
  else if ((stats.mode & 0o004) === 0) return;
  else if (stats.isFile()) view.binds.push(inPlace(source));
  else if (!stats.isDirectory()) return;
  else if (!mountPoints.some((point) => point !== source && isInside(point, source))) view.folders.push(folder);
  else {
    if (folder.owner === "user") view.userFolders.push(source);
    for (const path of readdirSync(source).map((name) => join(source, name))) {
      if (Object.hasOwn(SYSTEM_FOLDERS, path) || view.unlisted.includes(path)) continue;
      overlay(
        view,
        { ...folder, source: path, isOptional: folder.isOptional || mountPoints.includes(path) },
        mountPoints,
      );
    }
  }
}

function listMountPoints(): string[] {
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n");
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
  return lines.map((line) => unescaped(line.split(" ")[4] ?? ""));
}

/** As far as it exists: a path that is to be hidden may be made later. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
