// npm run bench:browsing: the pages of a repository with 80,000 commits, and of one with 100,000 files.

import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { Instance } from "../support/instance.ts";
import { sh } from "../support/shell.ts";
import { timed } from "./measure.ts";
import { commit, file, longHistory, wideTree } from "./samples/history.ts";

await using instance = await Instance.start();

async function imported(name, stream) {
  const repository = await instance.repository({ name });
  await repository.post("/api/repos/update", { private: false });
  const cwd = gitDirectory(instance.app, findRepository(instance.app.db, "acme", name));
  await sh(["git", "fast-import", "--force", "--quiet"], { cwd, input: stream });
  return cwd;
}

async function show(path) {
  const read = async () => {
    const response = await fetch(`${instance.url}/acme/${path}`);
    await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  };
  const [first, again] = [await timed(read), await timed(read)];
  console.log(`${first.toFixed(0).padStart(6)} ms, again ${again.toFixed(0).padStart(5)} ms  /${path}`);
}

const long = await imported("long", longHistory());
await show("long/branches");
await show("long");
await show("long?last_commits=1");
const pushed = `${commit(100_000)}from refs/heads/main^0\n${file("new.txt", "New\n")}`;
await sh(["git", "fast-import", "--quiet"], { cwd: long, input: pushed });
console.log("After one more commit:");
for (const path of ["?last_commits=1", "/blob/main/LICENSE", "/blame/main/LICENSE", "/commits/main/src/7/7.ts"]) {
  await show(`long${path}`);
}

await imported("wide", wideTree());
for (const path of ["/find/main?q=f999ts", "/search?q=compute", "/search?q=absent", "/search?q=/value99999_\\d/"]) {
  await show(`wide${path}`);
}
