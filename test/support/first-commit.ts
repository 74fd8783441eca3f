// Committing and pushing a README takes twenty processes. Most tests need one only to start from, so it is made once, and copied.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { reconcileRefs } from "../../src/forge/refs.ts";
import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { scratchFolder, sh, writeFiles } from "./shell.ts";

const MAIN = "refs/heads/main";

let template;

/** Each file of a working tree that has the commit, with its bytes. */
async function buildTemplate() {
  await using folder = await scratchFolder();
  const git = (...args) => sh(["git", ...args], { cwd: folder.path });
  await writeFiles(folder.path, { "README.md": "# Example\n" });
  await git("init", "--quiet", "--template=", "--initial-branch=main");
  await git("add", "README.md");
  await git("-c", "maintenance.auto=false", "commit", "--quiet", "--message", "Change files");
  const paths = [...new Bun.Glob("**").scanSync({ cwd: folder.path, dot: true })];
  return paths.map((path) => [path, readFileSync(join(folder.path, path))]);
}

function write(root, files) {
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), bytes);
  }
}

/** Makes a working tree whose main branch holds one commit, with a README. */
export async function makeWorkingTree(tree) {
  template ??= buildTemplate();
  write(tree, await template);
}

/** Leaves an empty repository of a server in this process as a push of that commit would. */
export async function placeFirstCommit(app, { owner, name, caller }) {
  const repository = findRepository(app.db, owner, name);
  const pushed = (await template).filter(([path]) => path.startsWith(".git/objects/") || path === `.git/${MAIN}`);
  write(
    gitDirectory(app, repository),
    pushed.map(([path, bytes]) => [path.slice(".git/".length), bytes]),
  );
  await reconcileRefs(app, repository, { id: caller.account.id, name: caller.name, isJob: false }, [MAIN]);
  await app.outbox.deliver(repository.id);
  app.repositoriesInStep.add(repository.id);
}
