// What an isolated job is shown of the runner's files. Other jobs, git mirrors and the action cache are not among them.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { ownFiles } from "../../src/common/own-command.ts";
import type { Folders } from "../job/folders.ts";
import type { RunnerSettings } from "../settings.ts";
import { CERTIFICATES, inherit } from "./inherited.ts";
import type { Mount } from "./machine.ts";

export function inPlace(path: string): Mount {
  return { source: path, target: path };
}

export function runtimesFolder({ work }: RunnerSettings): string {
  return join(work, "runtime");
}

export function folderMounts(folders: Folders): Mount[] {
  return [...writableMounts(folders), inPlace(folders.scratch)];
}

export function writableMounts({ homeOnDisk, home, commandFiles, actions }: Folders): Mount[] {
  const mounts = [{ source: homeOnDisk, target: home }, inPlace(commandFiles), inPlace(actions)];
  return mounts.map((mount) => ({ ...mount, isWritable: true }));
}

export function writableFolders(folders: Folders): string[] {
  return writableMounts(folders).map(({ source }) => source);
}

/** Read-only, so that no job can leave something in them for the next. */
export function sharedMounts(settings: RunnerSettings): Mount[] {
  const paths = [...ownFiles(), settings.tool_cache, runtimesFolder(settings), settings.hooks ?? ""];
  return paths.filter(existsSync).map(inPlace);
}

export function certificateMounts(): Mount[] {
  return Object.values(inherit([], [CERTIFICATES]))
    .filter(existsSync)
    .map(inPlace);
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}
