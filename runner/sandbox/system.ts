// What a sandbox has of the machine's system. What is not listed here or found by `toolchains.ts` is not there.
import { readFileSync } from "node:fs";
import { GITHUB_HOME } from "../job/github-home.ts";
import { findProgram } from "../machine/programs.ts";
import { COMMANDS_FOLDER, type Owner } from "./blueprint.ts";
import { JOB_USER, type SandboxIds } from "./ids.ts";

/** Overlaid where they are folders. The job's user has those that the user on GitHub's machines may write in. */
export const SYSTEM_FOLDERS: Record<string, Owner> = {
  ...Object.fromEntries(["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"].map((path) => [path, "root"])),
  "/var/lib/gems": "root",
  "/usr/local": "user",
  "/usr/lib/node_modules": "user",
  "/opt": "user",
};

/** Shown as they are, read-only. */
export const READ_ONLY_FOLDERS = ["/sys", "/nix/store", "/snap"];

/** The parts of /var that package managers keep their records in. They are copied. */
export const PACKAGE_FOLDERS = [
  ...["dpkg", "apt", "ucf", "pam", "systemd/deb-systemd-helper-enabled", "ca-certificates", "locales", "python"],
  ...["sgml-base", "xml-core", "dictionaries-common", "emacsen-common", "ghostscript", "tex-common", "texmf"],
  ...["php/modules", "rpm", "dnf", "alternatives", "pacman"],
]
  .map((name) => `/var/lib/${name}`)
  .concat("/var/cache/debconf", "/var/cache/fontconfig");

export const EMPTY_FOLDERS: Record<string, number> = {
  ...Object.fromEntries(
    ["/proc", "/dev", "/run", "/root", "/home", "/mnt", "/srv", "/opt"].map((path) => [path, 0o755]),
  ),
  "/var/log/apt": 0o755,
  "/var/cache/apt/archives/partial": 0o755,
  "/var/tmp": 0o1777,
};

/** They change as the machine moves between networks, which should not cost a new layer. */
export const WRITTEN_FOR_EACH_JOB = ["/etc/hosts", "/etc/resolv.conf"];

const DOCKER_GROUP_ID = 1999;

/** The machine's accounts, without their passwords, and with the job's user among them. */
export function accountFiles({ ranges }: SandboxIds): Record<string, { text: string; mode: number }> {
  const { name, id } = JOB_USER;
  const others = (file: string): string[][] => {
    const rows = readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(":"));
    return rows.filter((row) => row[0] !== name && row[2] !== String(id)).map((row) => row.with(1, "x"));
  };
  const users = [...others("/etc/passwd"), [name, "x", id, id, "", GITHUB_HOME, "/bin/bash"]];
  const groups = [...others("/etc/group"), [name, "x", id, ""]];
  // Workflows add themselves to it.
  if (!groups.some(([group]) => group === "docker")) groups.push(["docker", "x", DOCKER_GROUP_ID, ""]);
  const table = (rows: unknown[][]): string => rows.map((row) => `${row.join(":")}\n`).join("");

  // Containers that podman runs inside may have every id but root's and the job's own.
  const lendable = ranges.filter(({ inside }) => inside !== id);
  const subordinate = table(
    lendable.map(({ inside, count }) => (inside === 0 ? [name, 1, count - 1] : [name, inside, count])),
  );
  return {
    "/etc/passwd": { text: table(users), mode: 0o644 },
    "/etc/group": { text: table(groups), mode: 0o644 },
    "/etc/shadow": { text: table(users.map(([user]) => [user, "*", 1, 0, 99_999, 7, "", "", ""])), mode: 0o640 },
    "/etc/gshadow": { text: table(groups.map(([group, , , members]) => [group, "*", "", members])), mode: 0o640 },
    "/etc/subuid": { text: subordinate, mode: 0o644 },
    "/etc/subgid": { text: subordinate, mode: 0o644 },
    // For the real sudo, should the job install it.
    "/etc/sudoers.d/runner": { text: `${name} ALL=(ALL) NOPASSWD: ALL\n`, mode: 0o440 },
  };
}

/** apt as on GitHub's machines, where it asks no questions. A job that does not own the machine's files needs a hook. */
export function aptSettings(ownsFiles: boolean): Record<string, string> {
  const lines = [
    'APT::Get::Assume-Yes "true";',
    'DPkg::Options { "--force-confdef"; "--force-confold"; };',
    `DPkg::Post-Invoke { "test ! -x /usr/bin/Xvfb || ln -sf /run/reviewos/Xvfb ${COMMANDS_FOLDER}"; };`,
    ...(ownsFiles ? [] : ['DPkg::Pre-Install-Pkgs { "/run/reviewos/take-over-files"; };']),
  ];
  return { "/etc/apt/apt.conf.d/00reviewos": `${lines.join("\n")}\n` };
}

/** podman as it can run with no systemd and no control group of its own, and finding images where docker does. */
export function podmanSettings(hasNetwork: boolean): Record<string, string> {
  const containers = hasNetwork ? {} : { netns: "host" };
  // crun refuses a machine that has both versions of control groups.
  const runtime = findProgram("runc") ? { runtime: "runc" } : {};
  const engine = { cgroup_manager: "cgroupfs", events_logger: "file", ...runtime };
  return {
    "/etc/containers/containers.conf.d/90-reviewos.conf": Bun.TOML.stringify({ containers, engine }) ?? "",
    "/etc/containers/registries.conf.d/000-reviewos.conf": 'unqualified-search-registries = ["docker.io"]\n',
  };
}
