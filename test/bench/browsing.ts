// npm run bench:browsing: the pages of a repository with 80,000 commits, and of one with 100,000 files.

import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { Instance } from "../support/instance.ts";
import { sh } from "../support/shell.ts";
import { timed } from "./measure.ts";

const COMMITS = 80_000;
const FILES = 100_000;

const data = (text) => `data ${text.length}\n${text}\n`;
const file = (path, text) => `M 644 inline ${path}\n${data(text)}`;
const commit = (number) =>
  `commit refs/heads/main\ncommitter Ada <ada@example.com> ${1.6e9 + number * 60} +0000\n${data(`Change ${number}`)}`;
const times = (length, make) => Array.from({ length }, (_, index) => make(index)).join("");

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

const change = (number) => commit(number + 1) + file(`src/${number % 20}/${number % 400}.ts`, `${number}\n`);
const long = await imported("long", commit(0) + file("LICENSE", "Old\n") + times(COMMITS, change));
await show("long/branches");
await show("long");
await show("long?last_commits=1");
const pushed = `${commit(COMMITS + 1)}from refs/heads/main^0\n${file("new.txt", "New\n")}`;
await sh(["git", "fast-import", "--quiet"], { cwd: long, input: pushed });
console.log("After one more commit:");
for (const path of ["?last_commits=1", "/blob/main/LICENSE", "/blame/main/LICENSE", "/commits/main/src/7/7.ts"]) {
  await show(`long${path}`);
}

const source = (number) => times(40, (line) => `export const value${number}_${line} = compute(${line});\n`);
await imported(
  "wide",
  commit(0) + times(FILES, (number) => file(`lib/part${number % 300}/file${number}.ts`, source(number))),
);
for (const path of ["/find/main?q=f999ts", "/search?q=compute", "/search?q=absent", "/search?q=/value99999_\\d/"]) {
  await show(`wide${path}`);
}
