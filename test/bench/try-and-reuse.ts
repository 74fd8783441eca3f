// npm run bench:try: `ci try` to its first log line in a repository of 50,000 files, and a run of 100 reused jobs.
import { Caller } from "../support/caller.ts";
import { FOLDER, script, workflow } from "../support/scene.ts";
import { Running, serve } from "../support/served.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { spread } from "./measure.ts";

const FILES = 50_000;
const ROUNDS = 7;

await using folder = await scratchFolder();
await using server = await serve(folder.path, ["--runner"]);
const instance = { url: server.url, root: folder.path, uniqueName: (prefix) => prefix };
const token = await server.admin("create-token", "admin", "--all-scopes");
const repository = await new Caller(instance, { name: "admin" }, token).repository();

const files = Array.from({ length: FILES }, (_, index) => {
  const text = `export const value = ${index};\n`;
  return `M 644 inline src/${index % 50}/${index % 1000}/${index}.ts\ndata ${text.length}\n${text}\n`;
});
const head =
  "commit refs/heads/main\ncommitter Ada <ada@example.com> 1600000000 +0000\ndata 0\nfrom refs/heads/main^0\n";
await sh(["git", "fast-import", "--quiet"], { cwd: repository.tree, input: head + files.join("") });
await repository.git("reset", "--quiet", "--hard");
await repository.git("push", "--quiet", repository.remote, "main");
// Git reads again every file that is as new as its index, which is so only just after a checkout.
await Bun.sleep(1100);
await repository.git("status", "--short");

const env = { REVIEWOS_URL: server.url, REVIEWOS_TOKEN: token, REVIEWOS_REPOSITORY: "admin/repo" };
const toFirstLine = [];
const toEnd = [];
for (let round = 0; round < ROUNDS; round++) {
  const change = { [`${FOLDER}/ci.yml`]: workflow({ test: script("cat src/0/0/0.ts") }), "src/0/0/0.ts": `${round}\n` };
  await writeFiles(repository.tree, change);
  const start = performance.now();
  const trying = new Running(["ci", "try"], { cwd: repository.tree, env });
  await trying.prints(/── test\n.+\n/);
  toFirstLine.push(performance.now() - start);
  if ((await trying.child.exited) !== 0) throw new Error(trying.output);
  toEnd.push(performance.now() - start);
}
console.log(`ci try to its first log line: ${spread(toFirstLine)}\n  to its end: ${spread(toEnd)}`);

const small = await repository.caller.repository({ name: "small" });
const strategy = { matrix: { n: Array.from({ length: 100 }, (_, index) => index) } };
const steps = [{ uses: "actions/checkout@v4" }, { run: "cat README.md" }];
const text = workflow({ test: script("", { steps, strategy, reviewos: { reuse: true } }) });
await small.finish(text);
const toGreen = [];
for (let round = 0; round < ROUNDS; round++) {
  await small.commit({}, "The same tree");
  const start = performance.now();
  await small.git("push", "--quiet", small.remote, "main");
  const run = await small.reaches(round + 2);
  toGreen.push(performance.now() - start);
  if (!run.jobs.every(({ reused_from }) => reused_from)) throw new Error("Some jobs were not reused.");
}
console.log(`git push to a green run of 100 reused jobs: ${spread(toGreen)}`);
