// Commits a working tree as it stands into another repository. Nothing is written in the tree or in its .git.
import { existsSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { BRANCHES, listRefs, resolveCommit } from "./refs.ts";
import { git, tryGit } from "./spawn.ts";

export type WorkingTree = { root: string; isRepository: boolean; branch: string; originUrl: string };
export type Snapshot = { sha: string; head?: string; refs: Map<string, string> };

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
function userEnv(): Record<string, string> {
  return { GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig") };
}

/** The repository that the folder is in. A folder that is in none is a working tree of its own. */
export async function findWorkingTree(folder: string): Promise<WorkingTree> {
  const ask = async (...args: string[]): Promise<string> =>
    (await tryGit(folder, args, { env: userEnv() })).stdout.toString().trim();
  const [root, branch, originUrl] = await Promise.all([
    ask("rev-parse", "--show-toplevel"),
    ask("branch", "--show-current"),
    ask("config", "remote.origin.url"),
  ]);
  return { root: root || folder, isRepository: root !== "", branch: branch || "main", originUrl };
}

export async function snapshotInto(bare: string, tree: WorkingTree): Promise<Snapshot> {
  const index = join(bare, "snapshot-index");
  const env = { ...userEnv(), GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(bare, "objects") };
  const location: Record<string, string> = tree.isRepository ? {} : { GIT_DIR: bare, GIT_WORK_TREE: tree.root };
  const options = { env: { ...env, ...location }, config: LEAVE_ALONE };
  const history = tree.isRepository ? await borrowHistory(bare, tree.root, index) : { refs: new Map<string, string>() };

  await git(tree.root, ["add", "--all"], options);
  const treeId = (await git(tree.root, ["write-tree"], options)).trim();
  const sha = await commitOnto(bare, treeId, history.head);

  history.refs.set(BRANCHES + tree.branch, sha);
  const input = [...history.refs].map(([ref, target]) => `update ${ref} ${target}\n`).join("");
  await git(bare, ["update-ref", "--stdin"], { input });
  return { ...history, sha };
}

/** Lets `bare` read the repository's objects without copying them, and starts from its index, which knows what is tracked. */
async function borrowHistory(bare: string, root: string, index: string): Promise<Omit<Snapshot, "sha">> {
  const asked = ["objects", "index", "shallow"].flatMap((name) => ["--git-path", name]);
  const paths = await git(root, ["rev-parse", "--path-format=absolute", ...asked], { env: userEnv() });
  const [objects, ownIndex = "", shallow = ""] = paths.split("\n");

  await mkdir(join(bare, "objects/info"), { recursive: true });
  await writeFile(join(bare, "objects/info/alternates"), `${objects}\n`);
  // With its time, which git compares with each file's to know whether it has to look inside.
  if (existsSync(ownIndex)) await cp(ownIndex, index, { preserveTimestamps: true });
  if (existsSync(shallow)) await cp(shallow, join(bare, "shallow"));
  const [head, refs] = await Promise.all([resolveCommit(root, "HEAD"), listRefs(root)]);
  return { head, refs };
}

/** A tree with no uncommitted changes is its own commit. */
async function commitOnto(bare: string, treeId: string, head: string | undefined): Promise<string> {
  if (head && (await git(bare, ["rev-parse", `${head}^{tree}`])).trim() === treeId) return head;
  const args = ["commit-tree", treeId, ...(head ? ["-p", head] : []), "-m", "Uncommitted changes"];
  return (await git(bare, args, { config: IDENTITY })).trim();
}
