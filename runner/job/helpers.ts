// The commands that every step finds on its PATH. Their credential is in a file, not in the step's environment.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownCommand } from "../own-command.ts";
import type { Job } from "./job.ts";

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
  writeFileSync(accessFile, JSON.stringify(access), { mode: 0o600 });

  mkdirSync(helperFolder(job));
  const install = (name: string, ...words: string[]): void => {
    const command = [...ownCommand(), ...words].map(Bun.$.escape).join(" ");
    const script = `#!/bin/sh\nunset BUN_OPTIONS BUN_BE_BUN\nexec ${command} "$@"\n`;
    writeFileSync(join(helperFolder(job), name), script, { mode: 0o755 });
  };
  install("reviewos");
  for (const name of HELPERS) install(`reviewos-${name}`, "job", "--access", accessFile, name);
}
