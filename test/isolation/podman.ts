// A private podman, and images made from this machine's own programs.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { sh, writeFiles } from "../support/shell.ts";

export const BASE = "localhost/test-base";
export const REDIS = "localhost/redis:7";
/** Has only a static busybox: no bash, and no C library for our own program. */
export const TINY = "localhost/test-tiny";

const podman = (...words) => sh(["podman", ...words]);

export async function useOwnPodman(folder) {
  await writeFiles(folder, {
    // crun refuses a machine with hybrid cgroups.
    "containers.conf": `[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\n[network]\nnetwork_config_dir = "${folder}/networks"\n`,
    "registries.conf": '[[registry]]\nlocation = "127.0.0.1:5077"\ninsecure = true\n',
  });
  process.env.CONTAINERS_CONF = join(folder, "containers.conf");
  process.env.CONTAINERS_REGISTRIES_CONF = join(folder, "registries.conf");
}

export async function layOutBusybox(root) {
  for (const path of ["bin", "usr/bin", "tmp"]) mkdirSync(join(root, path), { recursive: true });
  cpSync(Bun.which("busybox"), join(root, "bin/busybox"));
  for (const applet of (await sh(["busybox", "--list"])).split("\n")) {
    if (applet !== "busybox") symlinkSync("busybox", join(root, "bin", applet));
  }
  symlinkSync("/bin/busybox", join(root, "usr/bin/env"));
  await writeFiles(root, { "etc/os-release": "ID=tiny\nVERSION_ID=7\n" });
}

/** With the libraries that they and our own program need. */
export async function addPrograms(root, names) {
  const programs = names.map((name) => [name, Bun.which(name)]);
  for (const [name, path] of programs) cpSync(path, join(root, "usr/bin", name), { dereference: true });
  const libraries = (await sh(["ldd", process.execPath, ...programs.map(([, path]) => path)])).match(/\/\S+(?= \()/g);
  for (const library of new Set(libraries)) {
    mkdirSync(dirname(join(root, library)), { recursive: true });
    cpSync(library, join(root, library), { dereference: true });
  }
}

export async function setUpPodman(folder) {
  await useOwnPodman(folder);
  const root = join(folder, "image");
  await layOutBusybox(root);
  await importImage(root, TINY);
  await addPrograms(root, ["bash", "curl", "redis-server", "redis-cli"]);
  await importImage(root, BASE);
  await writeFiles(folder, { "redis/Containerfile": `FROM ${BASE}\nCMD ["redis-server", "--protected-mode", "no"]\n` });
  await podman("build", "--pull-never", "--tag", REDIS, join(folder, "redis"));
}

export function importImage(root, name) {
  return sh(["sh", "-c", 'tar -C "$0" -c . | podman import --change "ENV PATH=/usr/bin:/bin" - "$1"', root, name]);
}

/** Whatever the engine holds for jobs. */
export async function leftovers() {
  const kinds = [["ps", "-a"], ["network", "ls"], ["volume", "ls"], ["images"]];
  const listings = await Promise.all(kinds.map((kind) => podman(...kind, "-q", "--filter", "label=reviewos.job")));
  return listings.join("");
}
