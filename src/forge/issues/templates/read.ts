// A repository's issue templates, from its default branch.
import { LruCache } from "../../../common/lru-cache.ts";
import { refuse } from "../../../common/refusal.ts";
import { KIB } from "../../../common/sizes.ts";
import { quote, suggest } from "../../../common/words.ts";
import { BRANCHES } from "../../../git/refs.ts";
import { listFolder, listTree, readBlobs, type TreeEntry } from "../../../git/trees.ts";
import type { App } from "../../../store/app.ts";
import { inSlices } from "../../../store/batches.ts";
import { formatProblem } from "../../../workflow/problem.ts";
import { knownSha } from "../../refs.ts";
import { gitDirectory, type Repository } from "../../repositories.ts";
import { type Parsed, parseConfig, parseForm, parseMarkdownTemplate, type Template } from "./parse.ts";
import type { Config } from "./schema.ts";

const MOST_FILES = 50;
const LARGEST_FILE_BYTES = 64 * KIB;

const FOLDER = /^\.github\/issue_template$/i;
// From before there could be several. It fills in a blank issue.
const SINGLE_FILE = /^\.github\/issue_template\.md$/i;
const CONFIG = /^config\.ya?ml$/i;

/** `message` names the line and the fix. */
export type TemplateProblem = { file: string; message: string };

export type Templates = Config & { templates: Template[]; blank_body: string; problems: TemplateProblem[] };

// By the files' ids, so that a push that leaves them alone costs no parsing.
const parsed = new LruCache<string, Promise<Templates>>(50);

export async function readTemplates(app: App, repository: Repository): Promise<Templates> {
  const directory = gitDirectory(app, repository);
  const tip = knownSha(app.db, repository, BRANCHES + repository.defaultBranch);
  const beside = tip ? await listTree(directory, tip, [".github/"]) : [];
  const folder = beside.find(({ type, path }) => type === "tree" && FOLDER.test(path));
  const inside = folder ? (await listFolder(directory, folder)).entries : [];
  const files = [...beside.filter(({ path }) => SINGLE_FILE.test(path)), ...inside].filter(({ mode, path }) => {
    return mode.startsWith("100") && /\.(md|ya?ml)$/i.test(path);
  });
  const key = Bun.SHA256.hash(JSON.stringify(files), "hex");
  const reading = parsed.get(key, () => parseAll(directory, files));
  reading.catch(() => parsed.forget(key));
  return reading;
}

async function parseAll(directory: string, files: TreeEntry[]): Promise<Templates> {
  const all: Templates = { blank_issues_enabled: true, contact_links: [], templates: [], blank_body: "", problems: [] };
  const nameOf = ({ path }: TreeEntry): string => path.slice(path.lastIndexOf("/") + 1);
  const complain = (entry: TreeEntry, message: string): void =>
    void all.problems.push({ file: nameOf(entry), message });
  const take = <Value>(entry: TreeEntry, { value, problems }: Parsed<Value>): Value | undefined => {
    for (const problem of problems) complain(entry, formatProblem(entry.path, problem));
    return value;
  };

  const isSmall = ({ size }: TreeEntry): boolean => size <= LARGEST_FILE_BYTES;
  const [firstLeftOut] = files.slice(MOST_FILES);
  if (firstLeftOut)
    complain(firstLeftOut, `${firstLeftOut.path} and those after it are past the limit of ${MOST_FILES} files.`);
  const { small = [], large = [] } = Object.groupBy(files.slice(0, MOST_FILES), (entry) =>
    isSmall(entry) ? "small" : "large",
  );
  for (const entry of large)
    complain(entry, `${entry.path} is over the limit of ${LARGEST_FILE_BYTES / KIB} KiB. Shorten it.`);

  const blobs = await readBlobs(directory, small);
  await inSlices(small.entries(), ([place, entry]) => {
    const file = nameOf(entry);
    const text = new TextDecoder().decode(blobs[place]);
    if (text.includes("\0")) return complain(entry, `${entry.path} is UTF-16 or binary. Save it as UTF-8.`);
    if (CONFIG.test(file)) return void Object.assign(all, take(entry, parseConfig(text)));
    const template = take(entry, /\.md$/i.test(file) ? parseMarkdownTemplate(file, text) : parseForm(file, text));
    if (template && SINGLE_FILE.test(entry.path)) all.blank_body = template.body;
    else if (template) all.templates.push(template);
  });
  return all;
}

/** By its file, with or without the ending, or by its name. */
export function templateNamed({ templates, problems }: Templates, wanted: string): Template {
  const is = (name: string): boolean => name.toLowerCase() === wanted.toLowerCase();
  const isFile = ({ file }: { file: string }): boolean => is(file) || is(file.replace(/\.\w+$/, ""));
  const template = templates.find(isFile) ?? templates.find(({ name }) => is(name));
  if (template) return template;
  const faults = problems.filter(isFile).map(({ message }) => message);
  if (faults.length > 0) refuse("invalid", faults.join("\n\n"));
  const files = templates.map(({ file }) => file);
  const advice = files.length > 0 ? suggest(wanted, files) : "This repository has none.";
  return refuse("invalid", `There is no template ${quote(wanted)}. ${advice}`);
}
