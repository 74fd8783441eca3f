import { refuse } from "../common/refusal.ts";
import { git } from "./spawn.ts";

// For `git merge-tree --write-tree`.
const OLDEST_GIT = "2.38.0";

const HOW_TO_GET_IT =
  'Debian 12 and Ubuntu 24.04 have one. On Ubuntu 22.04, run "sudo add-apt-repository ppa:git-core/ppa" and ' +
  '"sudo apt install git". For other systems, see https://git-scm.com/downloads.';

/** Returns the version, if it is one that the server can work with. */
export async function requireGit(): Promise<string> {
  const needed = `The server needs git ${OLDEST_GIT} or newer`;
  if (!Bun.which("git")) refuse("not_found", `git is not on the PATH. ${needed}. ${HOW_TO_GET_IT}`);
  const [found = "unknown"] = /\d+\.\d+\.\d+/.exec(await git("/", ["--version"])) ?? [];
  if (found !== "unknown" && Bun.semver.order(found, OLDEST_GIT) >= 0) return found;
  return refuse("conflict", `${needed} to merge pull requests, and ${Bun.which("git")} is ${found}. ${HOW_TO_GET_IT}`);
}
