import { join } from "node:path";

/** The command that starts this program again, from source or as a compiled binary. */
export function ownCommand(): string[] {
  if (import.meta.dir.startsWith("/$bunfs/")) return [process.execPath];
  // Plain Bun would obey the .env and bunfig.toml of whatever folder it is started in.
  return [process.execPath, "--no-env-file", "--config=/dev/null", join(import.meta.dir, "../src/main.ts")];
}
