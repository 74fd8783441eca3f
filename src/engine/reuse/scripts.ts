// Follows a job's commands into the files that they name, and those into the files that they name in turn.
import { posix } from "node:path";
import { isObject } from "../../common/json.ts";
import { KIB } from "../../common/sizes.ts";
import { git } from "../../git/spawn.ts";
import { isTreePath, readBlobs } from "../../git/trees.ts";
import { isWorkflowPath } from "../../workflow/references.ts";

const DEEPEST = 4;
const MOST_NAMES_AT_A_DEPTH = 2000;
const MOST_FILES = 100;
const LARGEST_FILE_BYTES = 512 * KIB;

const WORD = /[\w@.:/+-]{1,300}/g;
const VARIABLE_FOLDER = /(?:\$\{\{[^}]{0,100}\}\}|\$\{\w+\}|\$\w+|\))["']?\//g;
const NOT_A_PROGRAM = /(\.(md|txt|lock|sum|svg|png)|-lock\.\w+)$/i;

/** Programs that read a file which their command line does not name. */
const IMPLIED_FILES = new Map([
  ...["npm", "yarn", "pnpm", "bun"].map((name): [string, string[]] => [name, ["package.json"]]),
  ["make", ["Makefile", "makefile", "GNUmakefile"]],
  ["just", ["justfile", "Justfile"]],
]);
const INSTALL_SCRIPTS = ["install", "prepare"];

/** `folders` are those from which a relative path in the text may start. */
export type Script = { text: string; folders: string[] };

/** The paths that a script's words could be. Most are no file. */
function namesIn({ text, folders }: Script): string[] {
  const words = new Set(text.replace(VARIABLE_FOLDER, " ./").match(WORD));
  const names = [...words].flatMap((word) => IMPLIED_FILES.get(word) ?? (/\w\.\w|\/\w/.test(word) ? word : []));
  const paths = names.flatMap((name) => folders.map((folder) => posix.join(folder, name)));
  return paths.filter((path) => isTreePath(path) && !NOT_A_PROGRAM.test(path) && !isWorkflowPath(path));
}

/** Reads the files of one commit, each once however many jobs name it. */
export class ScriptReader {
  readonly #texts = new Map<string, string | undefined>();

  constructor(
    private readonly directory: string,
    private readonly commit: string,
  ) {}

  /** The text of each file that the scripts lead to. */
  async follow(scripts: Script[]): Promise<string[]> {
    const found: Script[] = [];
    const seen = new Set<string>();
    for (let depth = 0, latest = scripts; depth < DEEPEST && latest.length > 0; depth++) {
      const paths = [...new Set(latest.flatMap(namesIn)).difference(seen)].slice(0, MOST_NAMES_AT_A_DEPTH);
      await this.#read(paths.filter((path) => !this.#texts.has(path)));
      const commands = [...scripts, ...found].map(({ text }) => text).join("\n");
      latest = paths.flatMap((path) => {
        seen.add(path);
        const text = this.#texts.get(path);
        if (text === undefined) return [];
        const isPackage = posix.basename(path) === "package.json";
        return { text: isPackage ? packageScripts(text, commands) : text, folders: [".", posix.dirname(path)] };
      });
      found.push(...latest);
    }
    return found.map(({ text }) => text);
  }

  async #read(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const input = paths.map((path) => `${this.commit}:${path}\n`).join("");
    const answers = (await git(this.directory, ["cat-file", "--batch-check"], { input })).split("\n");
    const files = paths.flatMap((path, index) => {
      const [sha = "", type, size] = answers[index]?.split(" ") ?? [];
      this.#texts.set(path, undefined);
      return type === "blob" && Number(size) <= LARGEST_FILE_BYTES ? { path, sha, size: Number(size) } : [];
    });
    const chosen = files.slice(0, MOST_FILES);
    const blobs = await readBlobs(this.directory, chosen);
    for (const [index, { path }] of chosen.entries()) this.#texts.set(path, String(blobs[index]));
  }
}

/** Only those that the commands lead to. A release script that reads the ref says nothing about `npm test`. */
export function packageScripts(text: string, commands: string): string {
  let scripts: unknown;
  try {
    ({ scripts } = JSON.parse(text));
  } catch {
    return text;
  }
  if (!isObject(scripts)) return "";
  const words = new Set([...INSTALL_SCRIPTS, ...(commands.match(WORD) ?? [])]);
  const reached: string[] = [];
  for (const word of words) {
    for (const name of [`pre${word}`, word, `post${word}`].filter((each) => Object.hasOwn(scripts, each))) {
      reached.push(String(scripts[name]));
      for (const next of String(scripts[name]).match(WORD) ?? []) words.add(next);
    }
  }
  return reached.join("\n");
}
