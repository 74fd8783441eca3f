import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { stringify } from "yaml";
import { isObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { parseWorkflow } from "../../workflow/parse.ts";
import { formatProblem } from "../../workflow/problem.ts";
import { WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import type { Action } from "../client/commands.ts";
import { repositoryWorkflows } from "../workflow-files.ts";
import { Program } from "./program.ts";

const MARK = "# Written by `reviewos workflow build`";
const PROGRAM_NAME = /\.workflow\.[cm]?[jt]s$/;

type Options = { out?: string; check?: boolean; json?: boolean };
type Built = { source: string; path: string; text: string };
type Outcome = "written" | "current" | "stale";

export const build: Action<undefined> = async (_client, options, ...given) => {
  const { out, check } = options as Options;
  const sources = given.length > 0 ? given : WORKFLOW_FOLDERS.flatMap(programsIn);
  if (sources.length === 0) refuse("invalid", `Name a program, or put NAME.workflow.ts in ${WORKFLOW_FOLDERS[1]}.`);
  if (out && sources.length > 1) refuse("invalid", "--out takes the YAML of one program. Name one.");

  // All are built before any is written, so that an error leaves every file as it was.
  const all: Built[] = [];
  for (const source of sources) all.push(await buildOne(source, out ?? pathFor(source)));
  if (out === "-") return { data: { yaml: all[0]?.text }, text: all[0]?.text.trimEnd() ?? "" };
  for (const [path, same] of Map.groupBy(all, (each) => each.path)) {
    if (same.length > 1) refuse("conflict", `${same.map(({ source }) => source).join(" and ")} would both be ${path}.`);
  }

  const files = await Promise.all(all.map(async (built) => ({ ...built, outcome: await compare(built, options) })));
  for (const file of check ? [] : files.filter(({ outcome }) => outcome === "stale")) {
    await Bun.write(file.path, file.text);
    file.outcome = "written";
  }
  if (files.some(({ outcome }) => outcome === "stale")) process.exitCode = 1;
  const data = { files: files.map(({ source, path, outcome }) => ({ source, path, outcome })) };
  return { data, text: files.map(describe).join("\n") };
};

function describe({ source, path, outcome }: Built & { outcome: Outcome }): string {
  if (outcome === "stale") return `${path} is stale. Build ${source} again, and commit the result.`;
  return outcome === "written" ? `Wrote ${path}` : `${path} is up to date.`;
}

function programsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => PROGRAM_NAME.test(name)).map((name) => join(folder, name));
}

/** Beside a program that is among the workflows. Otherwise in the folder that the repository's workflows are in. */
function pathFor(source: string): string {
  const isAmongThem = WORKFLOW_FOLDERS.some((folder) => dirname(source).endsWith(folder));
  const folder = dirname(isAmongThem ? source : (repositoryWorkflows(".")[0] ?? ".github/workflows/ci.yml"));
  return join(folder, `${basename(source).replace(/(\.workflow)?\.\w+$/, "")}.yml`);
}

async function buildOne(source: string, path: string): Promise<Built> {
  if (!existsSync(source)) refuse("invalid", `${source} does not exist.`);
  const program = await Program.load(source);
  const first = toYaml(source, await program.run());
  const second = toYaml(source, await program.run());
  if (first !== second) refuse("conflict", describeDifference(source, first, second));

  const text = `${MARK} from ${relative(dirname(path), source).replaceAll("\\", "/")}. Edit that, not this.\n${first}`;
  const { errors, warnings } = parseWorkflow(text);
  const label = `the YAML of ${source}`;
  if (errors.length > 0) refuse("conflict", errors.map((problem) => formatProblem(label, problem)).join("\n\n"));
  for (const problem of warnings) console.error(`Warning: ${formatProblem(label, problem)}\n`);
  return { source, path, text };
}

function toYaml(source: string, exported: unknown): string {
  if (!isObject(exported)) refuse("conflict", `${source} has to end with: export default defineWorkflow(…)`);
  const plain = JSON.stringify(exported, (key, value) => {
    if (typeof value === "function") {
      refuse("conflict", `In ${source}, "${key}" is a function. Call it, for its value.`);
    }
    return value;
  });
  return stringify(JSON.parse(plain), { lineWidth: 0 });
}

function describeDifference(source: string, first: string, second: string): string {
  const these = first.split("\n");
  const those = second.split("\n");
  const index = these.findIndex((line, at) => line !== those[at]);
  const lines = `- ${these[index] ?? ""}\n+ ${those[index] ?? ""}`;
  return `${source} came out differently when it was built a second time, so it reads something that changes:\n${lines}`;
}

/** A checkout may have turned the file's line endings into CRLF, which does not make it stale. */
async function compare({ path, text }: Built, { check, out }: Options): Promise<Outcome> {
  if (!existsSync(path)) return "stale";
  const present = (await Bun.file(path).text()).replaceAll("\r\n", "\n");
  if (!check && !out && !present.startsWith(MARK)) {
    refuse("conflict", `${path} was written by hand. Delete it, or name it with --out, to have it replaced.`);
  }
  return present === text ? "current" : "stale";
}
