// git obeys the settings and links in the folder that it works in, and an isolated job may have written those.
// So the runner checks out where the job cannot reach, and the job itself moves the result into place.
import { mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { gitLaunch } from "../../src/git/spawn.ts";
import type { Job } from "../job/job.ts";
import { perform } from "../machine/machine.ts";

const MOVE_IN = `
  fresh=$1 target=$2 clean=$3
  [ -d "$target" ] || mkdir -p "$target"
  if [ -e "$target/.git" ] && [ "$clean" = true ]; then rm -rf "$target"; fi
  if [ ! -e "$target" ] || rmdir "$target" 2> /dev/null; then exec mv "$fresh" "$target"; fi
  rm -rf "$target/.git"
  cp -RPf "$fresh/." "$target"
  rm -rf "$fresh"`;

export function stagingFolder({ folders }: Job): string {
  return join(mkdtempSync(join(folders.hidden, "checkout-")), "files");
}

export async function moveIn(
  job: Job,
  staged: string,
  { folder, clean }: { folder: string; clean?: boolean },
  interrupt: AbortSignal,
): Promise<void> {
  const name = `.checkout-${crypto.randomUUID()}`;
  const fresh = join(job.folders.home, name);
  await job.machine.handOver(staged);
  // Straight into the home, the one folder on the way to the workspace that the job cannot replace with a link.
  renameSync(staged, join(job.folders.homeOnDisk, name));
  await perform(job.machine, ["sh", "-ec", MOVE_IN, "checkout", fresh, folder, String(clean)], { interrupt });
}

/** For submodules and LFS, whose addresses the repository chooses: they are fetched from the job's own network. */
export function gitInside(
  { machine }: Job,
  directory: string,
  { config, signal }: { config: Record<string, string>; signal: AbortSignal },
): (...args: string[]) => Promise<string> {
  return (...args) => {
    const { argv, env } = gitLaunch(args, { config });
    // The job's own settings are what let git work in a folder that another user owns.
    const { GIT_CONFIG_GLOBAL: _, ...rest } = env;
    return perform(machine, argv, { directory, env: rest, interrupt: signal });
  };
}
