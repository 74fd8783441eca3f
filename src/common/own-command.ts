import { realpathSync } from "node:fs";
import { join } from "node:path";

const IS_COMPILED = import.meta.dir.startsWith("/$bunfs/");
const PROJECT = join(import.meta.dir, "../..");

/** The command that starts this program again, from source or as a compiled binary. */
export function ownCommand(): string[] {
  if (IS_COMPILED) return [process.execPath];
  // Plain Bun would obey the .env, bunfig.toml and tsconfig.json of whatever folder it is started in.
  const settings = ["--no-env-file", "--config=/dev/null", `--tsconfig-override=${join(PROJECT, "tsconfig.json")}`];
  return [process.execPath, ...settings, join(PROJECT, "src/main.ts")];
}

/** What that command reads. Not the whole project, which is where `npm start` keeps the data folder. */
export function ownFiles(): string[] {
  if (IS_COMPILED) return [process.execPath];
  const parts = ["src", "runner", "views", "migrations", "node_modules", "package.json", "tsconfig.json"];
  const packages = realpathSync(join(Bun.resolveSync("commander", PROJECT), "../.."));
  return [...new Set([...parts.map((part) => join(PROJECT, part)), packages, process.execPath])];
}
