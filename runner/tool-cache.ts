// The folder in which setup-node and its relatives look before they download: <tool>/<version>/<arch>.

import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { refuse } from "../src/common/refusal.ts";
import { quote } from "../src/common/words.ts";
import { isInside } from "./machine/mounts.ts";

/** The actions' own spellings, where those are not lower case. */
const TOOL_NAMES: Record<string, string> = { python: "Python", pypy: "PyPy", ruby: "Ruby" };

export type Tool = { name: string; version: string; arch: string };

export function toolFolder(cache: string, { name, version, arch }: Tool): string {
  return join(cache, TOOL_NAMES[name.toLowerCase()] ?? name, version, arch);
}

/** The entry that `name@version` or `name@version/arch` names. */
export function findTool(cache: string, wanted: string): Tool & { platform: string; folder: string } {
  const [, name = "", version = "", arch = process.arch] =
    /^(\w[\w.-]*)@v?(\d[\w.+-]*)(?:\/(\w+))?$/.exec(wanted) ?? [];
  if (!name) refuse("invalid", `${quote(wanted)} does not name a tool. Write it like node@20.20.2.`);
  const folder = toolFolder(cache, { name, version, arch });
  if (!existsSync(`${folder}.complete`)) {
    refuse("not_found", `${cache} does not hold ${wanted}. "reviewos tools add" adds it.`);
  }
  return { name, version, arch, platform: process.platform, folder };
}

/** Copies an unpacked distribution into the cache, and returns where it went. */
export async function addTool(cache: string, { name, version, arch }: Tool, source: string): Promise<string> {
  for (const part of [name, arch]) {
    if (!/^\w[\w.-]*$/.test(part)) {
      refuse("invalid", `${quote(part)} is not a valid name for a tool or an architecture.`);
    }
  }
  if (!/^\d+\.\d+\.\d+[\w.+-]*$/.test(version)) {
    refuse("invalid", `${quote(version)} is not a full version, such as 20.20.2.`);
  }
  if (!statSync(source, { throwIfNoEntry: false })?.isDirectory()) {
    refuse("invalid", `${source} is not a folder. Give the unpacked distribution, the one that holds bin/.`);
  }
  if (name === "node" && !existsSync(join(source, "bin", "node"))) {
    refuse("invalid", `${source} does not hold bin/node.`);
  }

  const target = toolFolder(cache, { name, version, arch });
  if (isInside(resolve(source), resolve(target))) refuse("invalid", `${source} is in the cache already.`);
  await rm(`${target}.complete`, { force: true });
  await rm(target, { recursive: true, force: true });
  await mkdir(target, { recursive: true });
  await cp(`${source}/.`, target, { recursive: true, verbatimSymlinks: true });
  await writeFile(`${target}.complete`, "");
  return target;
}

/** The complete installations of a tool for this machine, newest first. */
export function cachedVersions(cache: string, name: string): { version: string; folder: string }[] {
  const versions = existsSync(join(cache, name)) ? readdirSync(join(cache, name)) : [];
  return versions
    .map((version) => ({ version, folder: join(cache, name, version, process.arch) }))
    .filter(({ folder }) => existsSync(`${folder}.complete`))
    .sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));
}

/** Fills a job's own cache with links to the shared one's tools. What the job adds is then its alone. */
export function linkTools(shared: string, own: string): void {
  for (const marker of new Bun.Glob("*/*/*.complete").scanSync(shared)) {
    const tool = marker.slice(0, -".complete".length);
    mkdirSync(dirname(join(own, tool)), { recursive: true });
    symlinkSync(join(shared, tool), join(own, tool));
    writeFileSync(join(own, marker), "");
  }
}
