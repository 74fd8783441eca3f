// Which files a program wrote: those with well-known names, and those that `.gitattributes` marks `linguist-generated`.
import { posix } from "node:path";
import { listTree, readBlobs } from "./trees.ts";

const LARGEST_ATTRIBUTES_BYTES = 65_536;
const MOST_FOLDERS = 200;
const MOST_RULES = 1000;

const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock Cargo.lock go.sum poetry.lock uv.lock
   pdm.lock Pipfile.lock Gemfile.lock composer.lock flake.lock mix.lock pubspec.lock Package.resolved .terraform.lock.hcl`.split(
    /\s+/,
  ),
);
const GENERATED_ENDING = /(\.min\.(js|css)|\.(js|css)\.map|\.pb\.(go|cc|h)|_pb2(_grpc)?\.py)$/;
const ATTRIBUTE = /^([-!]?)linguist-generated(?:=(.*))?$/;

/** `isGenerated` is undefined where the rule only takes an earlier one back. */
type Rule = { folder: string; glob: Bun.Glob; isGenerated: boolean | undefined };

export async function generatedAmong(directory: string, commit: string, paths: string[]): Promise<Set<string>> {
  const rules = paths.length > 0 ? await readRules(directory, commit, paths) : [];
  const isGenerated = (path: string): boolean => {
    const rule = rules.findLast(({ folder, glob }) => path.startsWith(folder) && glob.match(path.slice(folder.length)));
    return rule?.isGenerated ?? (LOCK_FILES.has(posix.basename(path)) || GENERATED_ENDING.test(path));
  };
  return new Set(paths.filter(isGenerated));
}

/** Those of a deeper folder come later, and so win. */
async function readRules(directory: string, commit: string, paths: string[]): Promise<Rule[]> {
  const folders = [...new Set(paths.flatMap(foldersAbove))].slice(0, MOST_FOLDERS);
  const entries = await listTree(
    directory,
    commit,
    folders.map((folder) => `${folder}.gitattributes`),
  );
  const files = entries
    .filter(({ type, size }) => type === "blob" && size <= LARGEST_ATTRIBUTES_BYTES)
    .sort((a, b) => a.path.length - b.path.length);
  const texts = await readBlobs(directory, files);
  const rules = files.flatMap(({ path }, index) => {
    return parseRules(path.slice(0, -".gitattributes".length), new TextDecoder().decode(texts[index]));
  });
  return rules.slice(0, MOST_RULES);
}

function foldersAbove(path: string): string[] {
  const names = path.split("/", 20);
  return names
    .map((_, depth) => [...names.slice(0, depth), ""].join("/"))
    .filter((folder) => !/(^|\/)\.\.\//.test(folder));
}

function parseRules(folder: string, text: string): Rule[] {
  return text.split("\n").flatMap((line) => {
    const [pattern = "", ...attributes] = line.trim().split(/\s+/);
    const [, sign, value] = attributes.map((each) => ATTRIBUTE.exec(each)).findLast(Boolean) ?? [];
    if (sign === undefined || /^[#!]/.test(pattern)) return [];
    const placed = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
    const isGenerated = sign === "!" ? undefined : sign === "" && value !== "false";
    return { folder, glob: new Bun.Glob(placed.replace(/[{}]/g, "\\$&")), isGenerated };
  });
}
