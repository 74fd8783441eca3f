// Every name that a script or a settings file may rely on.
import { join } from "node:path";
import { Command } from "commander";
import { RunnerSettings } from "../../runner/settings.ts";
import { DESCRIBED } from "../../src/server/api/openapi.ts";
import { Settings } from "../../src/store/settings.ts";
import { ROUTES } from "../support/routes.ts";
import { reviewos } from "../support/served.ts";
import { PROJECT } from "../support/shell.ts";

function fieldsOf(schema = {}, prefix = "") {
  const { properties = {}, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  return [
    ...Object.entries(properties).flatMap(([name, inner]) => [prefix + name, ...fieldsOf(inner, `${prefix}${name}.`)]),
    ...[...anyOf, ...oneOf, ...allOf, ...[items ?? []].flat()].flatMap((inner) => fieldsOf(inner, prefix)),
  ];
}

function flagsOf(command, words) {
  const flags = command.options
    .filter(({ hidden }) => !hidden)
    .flatMap(({ short, long }) => [short ?? [], long].flat());
  return [[words, flags], ...command.commands.flatMap((inner) => flagsOf(inner, `${words} ${inner.name()}`))];
}

/** Those that `reviewos --help` lists, with all that is under them. */
async function commands() {
  const program = new Command();
  const { stdout: help } = await reviewos(["--help"]);
  for (const path of new Bun.Glob("src/cli/*.ts").scanSync(PROJECT)) {
    // Importing this one would run the program.
    if (path.endsWith("/program.ts")) continue;
    (await import(join(PROJECT, path))).define?.(program);
  }
  const listed = program.commands.filter((command) => new RegExp(`^  ${command.name()}\\b`, "m").test(help));
  return listed.flatMap((command) => flagsOf(command, `reviewos ${command.name()}`));
}

/** From each route, command and settings file to its fields, flags or keys. */
export async function describeSurface() {
  const entries = [
    // An asset's address has its hash in it.
    ...ROUTES.filter(({ path }) => !path.startsWith("/assets/")).map(({ method, path }) => [`${method} ${path}`, []]),
    ...DESCRIBED.map(({ method, path, input, output }) => {
      return [`${method} ${path}`, [...fieldsOf(input, "in:"), ...fieldsOf(output, "out:")]];
    }),
    ...(await commands()),
    ["reviewos.toml", Object.keys(Settings.entries)],
    ["runner.toml", Object.keys(RunnerSettings.entries)],
  ];
  return new Map(
    [...new Map(entries)]
      .map(([name, members]) => [name, [...new Set(members)].sort()])
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}

export function writeSurface(surface) {
  return [...surface]
    .map(([name, members]) => `${[name, ...(members.length > 0 ? [members.join(" ")] : [])].join("\t")}\n`)
    .join("");
}

/** The first release listed these in place of GitHub's endpoints, which fixtures/access/github.txt names. */
const CATCH_ALL = /^[A-Z]+ \/api\/(v3|v3\/\*|graphql)$/;

/** What the kept text has and the surface lacks. */
export function removedFrom(kept, surface) {
  return kept
    .trimEnd()
    .split("\n")
    .filter((line) => !CATCH_ALL.test(line))
    .flatMap((line) => {
      const [name, members] = line.split("\t");
      if (!surface.has(name)) return name;
      return (members?.split(" ") ?? [])
        .filter((member) => !surface.get(name).includes(member))
        .map((member) => `${name} ${member}`);
    });
}
