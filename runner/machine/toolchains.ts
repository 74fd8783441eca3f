// The toolchains on the runner's PATH that are not the system's, such as nvm's, pyenv's and rustup's in its home.
// A job has a home of its own, and has to find them all the same.
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { Variables } from "./machine.ts";
import { isInside } from "./mounts.ts";

/** Version managers whose programs look under HOME unless a variable says otherwise. `sign` is found on the PATH. */
const MANAGERS = [
  { sign: "rustup", variable: "RUSTUP_HOME", usual: ".rustup" },
  { sign: "pyenv", variable: "PYENV_ROOT", usual: ".pyenv" },
  { sign: "rbenv", variable: "RBENV_ROOT", usual: ".rbenv" },
  { sign: "nodenv", variable: "NODENV_ROOT", usual: ".nodenv" },
  { sign: "goenv", variable: "GOENV_ROOT", usual: ".goenv" },
  { sign: "asdf", variable: "ASDF_DATA_DIR", usual: ".asdf" },
  { sign: "mise", variable: "MISE_DATA_DIR", usual: ".local/share/mise" },
  { sign: "volta", variable: "VOLTA_HOME", usual: ".volta" },
  { sign: "elan", variable: "ELAN_HOME", usual: ".elan" },
];

/** One of these beside a `bin` folder marks an installation, whose programs need the rest of it. */
const INSTALLATION_SIGNS = ["lib", "lib64", "libexec", "share", "versions", "installs", "pkg/tool", "pyvenv.cfg"];

/** Where the tools of an installation keep passwords and tokens. */
export const CREDENTIAL_FILES = [
  ...["credentials", "credentials.toml", "credentials.json", ".credentials", ".netrc", ".env", ".git-credentials"],
  ...[".npmrc", "etc/npmrc", ".condarc", "pip.conf", ".git/config"],
];

/** The runner's PATH, less what `npm start` put in front of it: this project's packages are not the machine's tools. */
export function machinePath(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const lastOfNpm = folders.findLastIndex((folder) => basename(folder) === "node-gyp-bin");
  const isOfNpm = (folder: string, index: number): boolean =>
    index <= lastOfNpm && /\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder);
  return [...new Set(folders.filter((folder, index) => !isOfNpm(folder, index)))];
}

/** The variables that lead the managers on the PATH back to their own folders. */
export function toolchainVariables(): Variables {
  const path = machinePath();
  const variables: Variables = {};
  for (const { sign, variable, usual } of MANAGERS) {
    const folder = process.env[variable] || join(homedir(), usual);
    const isInUse = path.some((entry) => isInside(entry, folder) || existsSync(join(entry, sign)));
    if (isInUse && existsSync(folder)) variables[variable] = folder;
  }
  const local = join(homedir(), ".local");
  const hasUserPackages = entriesOf(join(local, "lib")).some(({ name }) => name.startsWith("python"));
  if (hasUserPackages && path.includes(join(local, "bin"))) variables.PYTHONUSERBASE = local;
  return variables;
}

/** The folders and files that the programs on the PATH need, as they are named and not as their links lead. */
export function toolchainPaths(isProvided: (path: string) => boolean): string[] {
  const { PYTHONUSERBASE: userBase, ...managers } = toolchainVariables();
  const found = new Set([...Object.values(managers), ...(userBase ? [join(userBase, "lib")] : [])]);
  const entries = machinePath().filter((entry) => isAbsolute(entry) && existsSync(entry) && !holdsHome(entry));
  for (const entry of entries) {
    found.add(installationOf(entry) ?? entry);
    // The system's folders are large, and their links lead to the system.
    if (/^\/(usr\/)?s?bin$/.test(entry)) continue;
    for (const target of linkTargets(entry).filter((path) => !isProvided(path))) {
      found.add(/^.*?\/node_modules(?=\/)/.exec(target)?.[0] ?? installationOf(dirname(target)) ?? target);
    }
  }
  return [...found].filter((path) => !holdsHome(path));
}

function installationOf(folder: string): string | undefined {
  const prefix = dirname(folder);
  const isShared = holdsHome(prefix) || basename(prefix) === ".local";
  if (isShared || !["bin", "sbin", "shims", "condabin"].includes(basename(folder))) return undefined;
  return INSTALLATION_SIGNS.some((sign) => existsSync(join(prefix, sign))) ? prefix : undefined;
}

function holdsHome(path: string): boolean {
  return isInside(homedir(), path);
}

/** The programs that the folder's links lead to, as pipx and its like install them. */
function linkTargets(folder: string): string[] {
  const links = entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : []));
  return links.flatMap((link) => (existsSync(link) && statSync(link).isFile() ? [realpathSync(link)] : []));
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
