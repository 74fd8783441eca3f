import { join } from "node:path";

/** The command that starts this program again, from source or as a compiled binary. */
export function ownCommand(): string[] {
  if (import.meta.dir.startsWith("/$bunfs/")) return [process.execPath];
  const project = join(import.meta.dir, "..");
  // Plain Bun would obey the .env, bunfig.toml and tsconfig.json of whatever folder it is started in.
  const settings = ["--no-env-file", "--config=/dev/null", `--tsconfig-override=${join(project, "tsconfig.json")}`];
  return [process.execPath, ...settings, join(project, "src/main.ts")];
}
