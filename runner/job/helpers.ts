// The commands that every step finds on its PATH. Their credential is in a file, not in the step's environment.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";
import { shellQuote } from "../machine/programs.ts";
import type { Job } from "./job.ts";
import { writeForJob } from "./job-files.ts";

const HELPERS = ["upload", "download", "meta", "split", "oidc"];
const ACCESS_FILE = "access.json";

export type HelperAccess = { url: string; credential: string };

export function helperFolder({ folders }: Job): string {
  return join(folders.scratch, "bin");
}

/** Inside a step, its job's access. Elsewhere, nothing. */
export async function findHelperAccess(): Promise<HelperAccess | undefined> {
  const helper = Bun.which("reviewos-split");
  return helper ? Bun.file(join(helper, "../..", ACCESS_FILE)).json() : undefined;
}

export function installHelpers(job: Job): void {
  const accessFile = join(job.folders.scratch, ACCESS_FILE);
  const access: HelperAccess = { url: job.settings.url, credential: job.assignment.credential };
  writeForJob(accessFile, JSON.stringify(access));

  mkdirSync(helperFolder(job));
  writeLauncher(join(helperFolder(job), "reviewos"));
  for (const name of HELPERS) {
    writeLauncher(join(helperFolder(job), `reviewos-${name}`), "job", "--access", accessFile, name);
  }
}

/** Writes a script that starts this program, and returns its path. */
export function writeLauncher(path: string, ...words: string[]): string {
  const command = [...ownCommand(), ...words].map(shellQuote).join(" ");
  writeForJob(path, `#!/bin/sh\nunset BUN_OPTIONS BUN_BE_BUN\nexec ${command} "$@"\n`, 0o755);
  return path;
}
