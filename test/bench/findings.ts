// npm run bench:findings: 25,000 findings, from the command to a pull request's check, and the pages that show them.

import { Database } from "bun:sqlite";
import { join } from "node:path";
import { cleanEnv, REVIEWOS, scratchFolder } from "../support/shell.ts";
import { watchingServer } from "./measure.ts";
import { serveWithAdmin } from "./peers/reviewos.ts";
import { FILES, IN_A_FILE, PATHS, report, source } from "./samples/sarif.ts";

const CHANGED_FILES = 200;
const GOALS = { milliseconds: 5000, megabytes: 300, stall: 100 };

await using folder = await scratchFolder();
await using server = await serveWithAdmin(folder.path);
const admin = server.caller;
const repository = await admin.repository();
const sources = (paths, isChanged) => Object.fromEntries(paths.map((path) => [path, source(path, isChanged)]));
const file = Bun.file(join(folder.path, "lint.sarif"));
await file.write(report(repository.tree));
Bun.gc(true);

function storedBytes() {
  using db = new Database(join(server.data, "reviewos.db"), { readonly: true });
  return db
    .query(
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_page_size, pragma_freelist_count",
    )
    .values()[0][0];
}

const results = {};

async function measure(label, work) {
  const before = storedBytes();
  const { took, idle, stall, megabytes, result: command = 0 } = await watchingServer(server, admin, work);
  const isMissed = took > GOALS.milliseconds || stall > GOALS.stall || Math.max(megabytes, command) > GOALS.megabytes;
  // The goals are for taking a report. The pages are measured beside it.
  if (command > 0 && isMissed) process.exitCode = 1;
  const figures = {
    "time, ms": took,
    "command, MB": command,
    "server before, MB": idle,
    "server, MB": megabytes,
    "longest other request, ms": stall,
    "stored, kB": (storedBytes() - before) / 1000,
  };
  results[label] = Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Math.round(value)]));
}

async function send(...subject) {
  const env = cleanEnv({ REVIEWOS_URL: server.url, REVIEWOS_TOKEN: admin.token, REVIEWOS_REPOSITORY: "admin/repo" });
  const command = Bun.spawn([...REVIEWOS, "findings", "report", file.name, ...subject], { cwd: repository.tree, env });
  if ((await command.exited) !== 0) throw new Error("The report was refused.");
  return command.resourceUsage().maxRSS / 1024 / 1024;
}

const link = await server.admin("sign-in-link", "admin");
const [cookie] = (await fetch(link, { redirect: "manual" })).headers.getSetCookie()[0].split(";");

/** Opens it once, which loads the code for its kind of page, and returns what opens it again. */
async function openPage(page, expected) {
  const open = async () => {
    const html = await (await fetch(server.url + repository.path + page, { headers: { cookie } })).text();
    if (!html.includes(expected)) throw new Error(`${page} does not say ${expected}.`);
  };
  await open();
  return open;
}

await repository.push(sources(PATHS));
await measure("The first report", () => send());
await repository.push({ "README.md": "Changed\n" });
await measure("The next commit's", () => send());
await repository.push(sources(PATHS.slice(0, CHANGED_FILES), true), { ref: "refs/heads/topic" });
const { pull } = await repository.post("/api/repos/pulls", { title: "Topic", head: "topic" });
await measure("Its diff, before any report", await openPage("/pull/1/files", "Topic"));
await measure("A pull request's", () => send("--pull", "1", "--sha", pull.merge_sha));
const { counts } = await repository.get("/api/repos/pulls/findings", { number: 1 });
if (counts.new !== CHANGED_FILES || counts.new + counts.existing !== FILES * IN_A_FILE)
  throw new Error("The counts are wrong.");

await measure("Its diff", await openPage("/pull/1/files", "200 new findings"));
await measure("The list", await openPage("/findings", "25,000"));
await measure("The list, searched", await openPage("/findings?q=value49", "2,500"));
console.log(`The report is ${Math.round(file.size / 1e6)} MB.`);
console.table(results);
console.log(process.exitCode ? "A goal was missed:" : "Every goal was met:", GOALS);
