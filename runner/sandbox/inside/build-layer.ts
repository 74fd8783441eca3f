// Builds one of the cached layers, as the sandbox's owner. A layer holds only what anybody on the machine may read.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { JOB_USER, ownersId } from "../ids.ts";
import type { LayerOrder } from "../layers.ts";
import { accountFiles, EMPTY_FOLDERS, PACKAGE_FOLDERS, WRITTEN_FOR_EACH_JOB } from "../system.ts";

/** npm replaces itself by renaming its files, which a job can do only with copies. */
const COPIED_WHOLE = /\/lib\/node_modules\/(npm|corepack)$/;

export function buildLayer({ recipe, ids, folder }: LayerOrder): void {
  if (existsSync(folder)) return;
  const draft = join(dirname(folder), "draft");
  rmSync(draft, { recursive: true, force: true });
  const isUsers = recipe.kind === "skeleton" && recipe.owner === "user";
  const layer = new Layer(
    draft,
    recipe.kind === "skeleton" ? recipe.source : "/",
    ownersId(ids, isUsers ? JOB_USER.id : 0),
  );

  if (recipe.kind === "skeleton") layer.copyFolders(recipe.source, Number.POSITIVE_INFINITY);
  else if (recipe.kind === "packages") {
    layer.copyFolders("/var", 2);
    for (const path of PACKAGE_FOLDERS) layer.copy(path);
  } else {
    for (const [path, mode] of Object.entries(EMPTY_FOLDERS)) layer.makeFolder(path, mode);
    layer.copy("/etc");
    for (const path of WRITTEN_FOR_EACH_JOB) layer.remove(path);
    for (const [path, { text, mode }] of Object.entries(accountFiles(ids))) layer.write(path, text, mode);
  }
  renameSync(draft, folder);
}

/** Its methods take the machine's paths, at or under `top`. */
class Layer {
  constructor(
    private readonly folder: string,
    private readonly top: string,
    private readonly owner: number,
  ) {
    mkdirSync(folder);
  }

  makeFolder(path: string, mode = 0o755): void {
    if (existsSync(this.#place(path))) return;
    this.makeFolder(dirname(path));
    mkdirSync(this.#place(path));
    this.#give(path, mode);
  }

  write(path: string, text: string, mode: number): void {
    this.makeFolder(dirname(path));
    this.remove(path);
    writeFileSync(this.#place(path), text);
    this.#give(path, mode);
  }

  remove(path: string): void {
    rmSync(this.#place(path), { force: true });
  }

  /** Folders alone. Over the machine's, they make each one the job's to add files to and remove them from. */
  copyFolders(path: string, depth: number): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return;
    this.makeFolder(path, stats.mode);
    if (COPIED_WHOLE.test(path)) this.copy(path);
    else if (depth > 0 && isPublic(stats)) {
      const folders = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory());
      for (const { name } of folders) this.copyFolders(join(path, name), depth - 1);
    }
  }

  /** A private folder comes out empty, and a private file is left out. */
  copy(path: string): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      this.makeFolder(path, stats.mode);
      for (const name of isPublic(stats) ? readdirSync(path) : []) this.copy(join(path, name));
    } else if (stats?.isSymbolicLink()) {
      this.makeFolder(dirname(path));
      symlinkSync(readlinkSync(path), this.#place(path));
      lchownSync(this.#place(path), this.owner, this.owner);
    } else if (stats?.isFile() && isPublic(stats)) {
      copyFileSync(path, this.#place(path));
      this.#give(path, stats.mode & 0o777);
      utimesSync(this.#place(path), stats.atime, stats.mtime);
    }
  }

  #place(path: string): string {
    return join(this.folder, relative(this.top, path));
  }

  #give(path: string, mode: number): void {
    lchownSync(this.#place(path), this.owner, this.owner);
    chmodSync(this.#place(path), mode & 0o1777);
  }
}

function isPublic(stats: Stats): boolean {
  const needed = stats.isDirectory() ? 0o005 : 0o004;
  return (stats.mode & needed) === needed;
}
