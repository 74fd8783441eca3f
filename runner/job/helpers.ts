// The commands that every step finds on its PATH. Their credential is in a file, not in the step's environment.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../own-command.ts";
import type { Job } from "./job.ts";

const HELPERS = ["upload", "download", "meta"];

export type HelperAccess = { url: string; credential: string };

export function helperFolder({ folders }: Job): string {
  return join(folders.scratch, "bin");
}

export function installHelpers(job: Job): void {
  const accessFile = join(job.folders.scratch, "access.json");
  const access: HelperAccess = { url: job.settings.url, credential: job.assignment.credential };
  writeFileSync(accessFile, JSON.stringify(access), { mode: 0o600 });

  mkdirSync(helperFolder(job));
  for (const name of HELPERS) {
    const command = [...ownCommand(), "job", "--access", accessFile, name].map(Bun.$.escape).join(" ");
    const script = `#!/bin/sh\nunset BUN_OPTIONS BUN_BE_BUN\nexec ${command} "$@"\n`;
    writeFileSync(join(helperFolder(job), `reviewos-${name}`), script, { mode: 0o755 });
  }
}
