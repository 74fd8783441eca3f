// Overlays: the machine's folders as a job can change them, less whatever is not for everybody to read.
import { chmodSync, chownSync, closeSync, existsSync, lstatSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isInside } from "../../machine/mounts.ts";
import type { Blueprint, Overlay } from "../blueprint.ts";
import { JOB_USER, ownersId } from "../ids.ts";
import { bindIdmapped, MOUNT, makeDevice, mount, withFileRightsOf } from "./kernel.ts";

/** Mounts the overlay in `workshop`, which is on a file system in memory, and returns where. */
export function mountOverlay(blueprint: Blueprint, overlay: Overlay, workshop: string): string {
  const { upper, layers, source } = overlay;
  const folder = join(workshop, "merged");
  mkdirSync(folder, { recursive: true });
  const lowers = [...layers, ...(source ? [publicView(blueprint, overlay, source, workshop)] : [])];
  prepareUpper(blueprint, overlay);

  using open = new Descriptors();
  const options = [
    `lowerdir=${lowers.map((layer) => open.path(layer)).join(":")}`,
    `upperdir=${open.path(upper)}`,
    `workdir=${open.path(`${upper}.work`)}`,
    // Without this, unmounting would flush the whole disk.
    "volatile",
    blueprint.ids.isMachineRoot ? "redirect_dir=on,metacopy=off,index=off" : "userxattr",
  ];
  mount("overlay", folder, MOUNT.noDevices, options.join());
  return folder;
}

/**
 * The source behind a read-only overlay that a stranger has mounted. The kernel checks every access against that
 * stranger's rights too, so a private file stays private even from the job's root, whenever it was made.
 */
function publicView(
  { ids, technique }: Blueprint,
  { owner, target }: Overlay,
  source: string,
  workshop: string,
): string {
  if (!technique.isFiltered) return source;
  const [empty, mapped, view] = ["empty", "mapped", "view"].map((name) => join(workshop, name)) as [
    string,
    string,
    string,
  ];
  for (const folder of [empty, mapped, view]) mkdirSync(folder);

  using open = new Descriptors();
  let lower = source;
  try {
    if (technique.idmaps) {
      bindIdmapped(source, mapped, open.descriptor(technique.idmaps[owner]));
      lower = mapped;
    }
  } catch (error) {
    // Another folder may be on a file system that has no idmaps. Its programs still run.
    if (target === "/usr") throw error;
  }
  const options = `lowerdir=${open.path(empty)}:${open.path(lower)}${ids.isMachineRoot ? "" : ",userxattr"}`;
  const mountPoint = open.path(view);
  withFileRightsOf(ids.stranger, () => mount("overlay", mountPoint, 0, options));
  return view;
}

/** It starts with a mark of deletion for each hidden path, which also holds for one that appears later. */
function prepareUpper({ ids, hidden, unlisted }: Blueprint, { upper, owner, source, layers }: Overlay): void {
  const id = ownersId(ids, owner === "root" ? 0 : JOB_USER.id);
  const makeFolder = (path: string, mode: number): void => {
    mkdirSync(path);
    chownSync(path, id, id);
    chmodSync(path, mode);
  };
  makeFolder(upper, 0o755);
  mkdirSync(`${upper}.work`);

  const paths = [...new Set([...hidden, ...unlisted])].filter(
    (path) => path !== source && isInside(path, source ?? "/"),
  );
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)));
  for (const path of outermost.map((each) => relative(source ?? "/", each))) {
    const lower = (source ? [source] : layers).find((folder) => isFolder(join(folder, dirname(path))));
    if (!lower) continue;
    let parent = "";
    for (const name of path.split("/").slice(0, -1)) {
      parent = join(parent, name);
      if (!existsSync(join(upper, parent))) makeFolder(join(upper, parent), statSync(join(lower, parent)).mode);
    }
    makeDevice(join(upper, path), 0, 0);
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory();
}

/** An overlay's options name folders by descriptor, so that no character in a path and no closed parent is in the way. */
class Descriptors {
  readonly #open: number[] = [];

  descriptor(path: string): number {
    const descriptor = openSync(path, "r");
    this.#open.push(descriptor);
    return descriptor;
  }

  path(folder: string): string {
    return `/proc/self/fd/${this.descriptor(folder)}`;
  }

  [Symbol.dispose](): void {
    for (const descriptor of this.#open) closeSync(descriptor);
  }
}
