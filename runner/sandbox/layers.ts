// The layers that every sandbox starts from. Each is built once, named after the state of the machine that it was made
// from, and shared by all of one user's runners.
import { type Dirent, existsSync, lstatSync, mkdirSync, readdirSync, type Stats, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";
import { DAY, HOUR, MINUTE } from "../../src/common/time.ts";
import { runProgram, systemPath } from "../machine/programs.ts";
import type { Owner } from "./blueprint.ts";
import type { SandboxIds } from "./ids.ts";
import { PACKAGE_FOLDERS, WRITTEN_FOR_EACH_JOB } from "./system.ts";

/** `settings` is a copy of /etc, `packages` of parts of /var, and a `skeleton` has the folders of one overlaid folder. */
export type Recipe = { kind: "settings" } | { kind: "packages" } | { kind: "skeleton"; source: string; owner: Owner };
export type LayerOrder = { recipe: Recipe; ids: SandboxIds; folder: string };

/** Raised whenever a layer is built differently, so that those of an earlier release are not used. */
const LAYOUT = 1;
const LONGEST_BUILD = 15 * MINUTE;
const KEPT_UNUSED = 3 * HOUR;
// Cleaners of /var/tmp remove files by age, and one at a time. No layer gets old enough for them.
const LIFETIME = 7 * DAY;

export class Layers {
  constructor(
    private readonly cache: string,
    private readonly ids: SandboxIds,
  ) {}

  /** Returns the layer's folder, which is kept for as long as `user` has not been disposed of. */
  async use(recipe: Recipe, user: AsyncDisposableStack): Promise<string> {
    const key = [LAYOUT, recipe, this.ids.ranges, Math.floor(Date.now() / LIFETIME), stampOf(recipe)];
    const folder = join(this.cache, `${recipe.kind}-${Bun.hash(JSON.stringify(key)).toString(36)}`);
    this.#requireOwnCache();
    if (!existsSync(folder)) await this.#build({ recipe, ids: this.ids, folder });
    const markAsUsed = (): void => void (existsSync(folder) && utimesSync(folder, new Date(), new Date()));
    markAsUsed();
    user.adopt(setInterval(markAsUsed, KEPT_UNUSED / 6), clearInterval);
    return folder;
  }

  /** Its usual place is a folder that anybody can write in, where another user might have got in first. */
  #requireOwnCache(): void {
    mkdirSync(this.cache, { recursive: true, mode: 0o700 });
    const stats = lstatSync(this.cache);
    if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return;
    throw new Error(`${this.cache} must be this user's own folder, with mode 700. Remove it, or set sandbox_cache.`);
  }

  async #build(order: LayerOrder): Promise<void> {
    const alone = [...this.ids.asOwner, "flock", this.cache];
    const options = { env: { PATH: systemPath() }, timeout: LONGEST_BUILD };
    await runProgram([...alone, ...ownCommand(), "inside", "layer", JSON.stringify(order)], options);

    const all = readdirSync(this.cache).map((name) => join(this.cache, name));
    const outdated = all.filter((path) => isOutdated(path, order.recipe));
    if (outdated.length === 0) return;
    // By way of the draft's name, so that half a layer is never found under its own.
    const script = 'for layer; do rm -rf "$0"; [ -e "$layer" ] && mv "$layer" "$0"; done; rm -rf "$0"';
    await runProgram([...alone, "sh", "-c", script, join(this.cache, "draft"), ...outdated], options);
  }
}

/** Skeletons are of different folders, so a new one says nothing about the others. Those go at the end of their life. */
function isOutdated(layer: string, { kind }: Recipe): boolean {
  const isReplaced = kind !== "skeleton" && basename(layer).startsWith(`${kind}-`);
  const unusedFor = Date.now() - (statOf(layer)?.mtimeMs ?? Date.now());
  return unusedFor > (isReplaced ? KEPT_UNUSED : LIFETIME);
}

/** Differs once the machine has changed in a way that the layer should show. */
function stampOf(recipe: Recipe): unknown {
  if (recipe.kind === "settings") return changeTimes("/etc", Number.POSITIVE_INFINITY);
  const packages = ["/var/lib/dpkg/status", "/var/lib/dpkg/updates", "/var/lib/rpm", "/var/lib/pacman/local"];
  if (recipe.kind === "skeleton")
    return [...packages.map((path) => changeTimes(path, 0)), changeTimes(recipe.source, 1)];
  return [...packages, "/var/lib/apt/lists", ...PACKAGE_FOLDERS].map((path) => statOf(path)?.ctimeMs);
}

function changeTimes(path: string, depth: number): unknown {
  const stats = statOf(path);
  const isOpen = stats?.isDirectory() && (stats.mode & 0o005) === 0o005;
  if (!isOpen || depth === 0) return stats?.ctimeMs;
  const all = readdirSync(path, { withFileTypes: true });
  const timesOf = ({ name }: Dirent): unknown => [name, changeTimes(`${path}/${name}`, depth - 1)];
  // Its own time would change with the files that are left out.
  if (path === "/etc") return all.filter(({ name }) => !WRITTEN_FOR_EACH_JOB.includes(`/etc/${name}`)).map(timesOf);
  // Most of /etc is links. One can change only by being replaced, which changes its folder's time.
  const others = all.filter((entry) => !entry.isSymbolicLink());
  return [others.length < all.length && stats?.ctimeMs, others.map(timesOf)];
}

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}
