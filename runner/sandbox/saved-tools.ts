// Tools that a job's setup actions downloaded, kept for the repository's later jobs. They are shared as caches are: a job
// adds to its own ref's, and sees those, its pull request's base's and the default branch's.
import { existsSync, lchownSync, lstatSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../src/common/refusal.ts";
import { DAY } from "../../src/common/time.ts";
import { keptFolder } from "../housekeeping.ts";
import type { Job } from "../job/job.ts";
import { type Machine, perform } from "../machine/machine.ts";
import { IS_ROOT } from "../machine/programs.ts";
import { TOOL_CACHE } from "./blueprint.ts";

// A version such as "22" is met by whatever is in the cache, so without an end it would never move on.
const KEPT_FOR = 30 * DAY;
const MARKER = /^(\w[\w.+@-]*\/){2}\w[\w.+-]*\.complete$/;

export class SavedTools {
  /** To lay under the job's tool cache, topmost first. */
  readonly layers: string[];
  readonly #own: string | undefined;
  readonly #seen = new Set<string>();

  /** `owner` is the job's user, as the runner sees it. */
  constructor(
    private readonly job: Job,
    private readonly owner: number,
  ) {
    const { reads = [], writes } = job.assignment.tool_scopes ?? {};
    this.layers = reads.map((scope) => this.#folderOf(scope)).filter(existsSync);
    this.#own = writes === undefined ? undefined : this.#folderOf(writes);
  }

  /**
   * Copies the tools that have just been completed in `upper`. It is done after each step, so that what later steps
   * install into a tool stays this job's own. Returns a line for the log about each.
   */
  async saveNew(machine: Machine, upper: string): Promise<string[]> {
    if (!this.#own) return [];
    const lines: string[] = [];
    for (const marker of this.#newMarkers(upper)) {
      const tool = marker.slice(0, -".complete".length);
      try {
        await this.#save(machine, tool, join(this.#own, tool));
        lines.push(`${tool} is kept in the tool cache for this repository's next jobs`);
      } catch (error) {
        lines.push(`${tool} could not be kept for later jobs: ${messageOf(error)}`);
      }
    }
    return lines;
  }

  #newMarkers(upper: string): string[] {
    const lowers = [...this.layers, this.job.settings.tool_cache];
    const markers = [...new Bun.Glob("*/*/*.complete").scanSync(upper)].filter((marker) => {
      return MARKER.test(marker) && !this.#seen.has(marker) && !lowers.some((layer) => existsSync(join(layer, marker)));
    });
    for (const marker of markers) this.#seen.add(marker);
    return markers;
  }

  /** The job makes the copy, so that the runner follows none of its links. Of two jobs, the first to finish wins. */
  async #save(machine: Machine, tool: string, place: string): Promise<void> {
    const { folders, cancelled } = this.job;
    const name = `.tool-${crypto.randomUUID()}`;
    const copy = join(folders.hidden, name);
    const argv = [
      "cp",
      "-R",
      "--preserve=mode,timestamps,links",
      `${TOOL_CACHE}/${tool}/.`,
      join(folders.actions, name),
    ];
    await perform(machine, argv, { interrupt: cancelled });
    renameSync(join(folders.actions, name), copy);
    if (!lstatSync(copy).isDirectory()) throw new Error("it is not a folder.");

    this.#makeFolder(dirname(place));
    if (!existsSync(place)) renameSync(copy, place);
    writeFileSync(`${place}.complete`, "");
    if (IS_ROOT) lchownSync(`${place}.complete`, this.owner, this.owner);
  }

  #makeFolder(folder: string): void {
    if (existsSync(folder)) return;
    if (folder === this.#own) {
      // The tools are private repositories', and their files belong to an id that all sandboxes use.
      mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
      mkdirSync(folder, { recursive: true });
      return;
    }
    this.#makeFolder(dirname(folder));
    mkdirSync(folder, { recursive: true });
    if (IS_ROOT) lchownSync(folder, this.owner, this.owner);
  }

  #folderOf(scope: string): string {
    const { local, settings } = this.job;
    const name = Bun.SHA256.hash(`${local?.workingTree ?? settings.url} ${scope}`, "hex").slice(0, 32);
    const folder = keptFolder(this.job, "saved-tools", name);
    const madeAt = statSync(folder, { throwIfNoEntry: false })?.birthtimeMs;
    // Jobs that have it mounted keep it under its new name, until housekeeping finds it unused.
    if (madeAt && Date.now() - madeAt > KEPT_FOR) renameSync(folder, `${folder}-${Date.now()}`);
    return folder;
  }
}
