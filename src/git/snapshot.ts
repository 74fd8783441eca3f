// Commits a working tree as it stands into another repository. Nothing is written in the tree or in its .git.
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf, refuse } from "../common/refusal.ts";
import { BRANCHES, isSha, listRefs } from "./refs.ts";
import { git, tryGit } from "./spawn.ts";

/**
 * Where a repository keeps its objects, index and shallow file, and what it holds. `head` is absent before a commit.
 */
type History = {
  paths: { objects: string; index: string; shallow: string };
  head?: { commit: string; tree: string };
  refs: Map<string, string>;
};

/** `history` is absent for a folder that is in no repository. */
export type WorkingTree = { root: string; branch: string; originUrl: string; history?: History };
export type Snapshot = { sha: string; refs: Map<string, string> };

const IDENTITY = { "user.name": "reviewos", "user.email": "reviewos@localhost" };

// LFS's filter would store objects in .git, and leave pointers where the job needs the files.
const LEAVE_ALONE = {
  "filter.lfs.clean": "",
  "filter.lfs.process": "",
  "filter.lfs.required": "false",
  "core.splitIndex": "false",
  "core.fsmonitor": "false",
  "core.hooksPath": "/dev/null",
};

/** The user's own settings say what is ignored, how line endings are stored and which folders are trusted. */
export function userEnv(): Record<string, string> {
  const { GIT_CONFIG_GLOBAL: named, XDG_CONFIG_HOME: configHome } = process.env;
  const usual = [join(homedir(), ".gitconfig"), join(configHome || join(homedir(), ".config"), "git/config")];
  return { GIT_CONFIG_GLOBAL: named ?? usual.find(existsSync) ?? "/dev/null" };
}

/** The repository that the folder is in. A folder that is in none is a working tree of its own. */
export async function findWorkingTree(folder: string): Promise<WorkingTree> {
  const options = { env: userEnv() };
  const ask = async (...args: string[]): Promise<string> =>
    (await tryGit(folder, args, options)).stdout.toString().trim();
  const gitPaths = ["objects", "index", "shallow"].flatMap((name) => ["--git-path", name]);
  const [answers, branch, originUrl, refs] = await Promise.all([
    ask("rev-parse", "--path-format=absolute", "--show-toplevel", ...gitPaths, "HEAD^{commit}", "HEAD^{tree}"),
    ask("branch", "--show-current"),
    ask("config", "remote.origin.url"),
    listRefs(folder, options).catch(() => new Map<string, string>()),
  ]);
  const [root, objects = "", index = "", shallow = "", commit = "", tree = ""] = answers.split("\n");
  const head = isSha(commit) ? { commit, tree } : undefined;
  const history = root ? { paths: { objects, index, shallow }, head, refs } : undefined;
  return { root: root || folder, branch: branch || "main", originUrl, history };
}

/** Writes the files into `bare` as a tree. `changed` are those that differ from git's index, or that it lacks. */
export async function writeTreeInto(
  bare: string,
  { root, history }: WorkingTree,
): Promise<{ treeId: string; changed: string[] }> {
  const index = join(bare, "snapshot-index");
  const env = { ...userEnv(), GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(bare, "objects") };
  const location: Record<string, string> = history ? {} : { GIT_DIR: bare, GIT_WORK_TREE: root };
  const options = { env: { ...env, ...location }, config: LEAVE_ALONE };
  if (history) borrowHistory(bare, history, index);

  const added = await git(root, ["add", "--all", "--verbose"], options).catch((error) => {
    return refuse("invalid", `The working tree cannot be read. Mend this, or have git ignore it:\n${messageOf(error)}`);
  });
  const treeId = (await git(root, ["write-tree"], options)).trim();
  return { treeId, changed: Array.from(added.matchAll(/^\w+ '(.*)'$/gm), ([, path = ""]) => path) };
}

export async function snapshotInto(bare: string, tree: WorkingTree): Promise<Snapshot> {
  const { branch, history } = tree;
  const { treeId } = await writeTreeInto(bare, tree);
  const sha = await commitOnto(bare, treeId, history?.head);

  const refs = new Map(history?.refs).set(BRANCHES + branch, sha);
  const input = [...refs].map(([ref, target]) => `update ${ref} ${target}\n`).join("");
  await git(bare, ["update-ref", "--stdin"], { input });
  return { sha, refs };
}

/**
 * Lets `bare` read the repository's objects without copying them, and starts from its index, which knows what is
 * tracked.
 */
function borrowHistory(bare: string, { paths }: History, index: string): void {
  mkdirSync(join(bare, "objects/info"), { recursive: true });
  writeFileSync(join(bare, "objects/info/alternates"), `${paths.objects}\n`);
  // With its time, which git compares with each file's to know whether it has to look inside.
  if (existsSync(paths.index)) cpSync(paths.index, index, { preserveTimestamps: true });
  if (existsSync(paths.shallow)) cpSync(paths.shallow, join(bare, "shallow"));
}

/** A tree with no uncommitted changes is its own commit. */
async function commitOnto(bare: string, treeId: string, head: History["head"]): Promise<string> {
  if (head?.tree === treeId) return head.commit;
  const args = ["commit-tree", treeId, ...(head ? ["-p", head.commit] : []), "-m", "Uncommitted changes"];
  return (await git(bare, args, { config: IDENTITY })).trim();
}
