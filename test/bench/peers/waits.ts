// The longest that a small request waits while the server does each of its heaviest kinds of work, for the first time.
import { Database } from "bun:sqlite";
import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { setLogLevel } from "../../../src/common/log.ts";
import { DAY } from "../../../src/common/time.ts";
import { BACKGROUND_WORK } from "../../../src/server/background/all.ts";
import { startServer } from "../../../src/server/server.ts";
import { openApp } from "../../../src/store/app.ts";
import { systemReadings } from "../../../src/store/clock.ts";
import { TOKEN } from "../../imports/github-host.ts";
import { numbered } from "../../support/project.ts";
import { job, workflow } from "../../support/scene.ts";
import { REVIEWOS, sh } from "../../support/shell.ts";
import { StubRunner } from "../../support/stub-runner.ts";
import * as coverage from "../samples/coverage.ts";
import { addFinishedRuns } from "../samples/finished-runs.ts";
import { startLargeGitHub } from "../samples/github.ts";
import { wideTree } from "../samples/history.ts";
import * as junit from "../samples/junit.ts";
import { sources } from "../samples/large-change.ts";
import * as sarif from "../samples/sarif.ts";
import { serveWithAdmin } from "./reviewos.ts";
import { poll, range, request } from "./server.ts";

export const HEAVY_WORK = {
  import: "an import of 100,000 issues and comments",
  report: "reports of 20,000 tests, 25,000 findings and a million lines",
  search: "searches of those issues, and of 100,000 files",
  diff: "the pages of a diff of 1,000 files",
  backup: "a backup of all that",
  deletion: "the deletion of those issues and files",
  retention: "the expiry of 10,000 runs and of the reports",
};

const RUNS = 10_000;
const COSTLY_SEARCHES = ["the", "the OR build OR fails OR cache OR runner", '"when the cache"', "-the sort:comments"];

/** Returns a function that does some work, and gives the longest wait meanwhile. */
function startProbe(stack, url, token) {
  const worker = new Worker(join(import.meta.dir, "probe.ts"), { workerData: { url, token } });
  stack.defer(() => worker.terminate());
  const longest = async () => {
    worker.postMessage("");
    return (await once(worker, "message"))[0];
  };
  return async (work) => {
    // What the preparation left to be written is not this work's doing.
    await sh(["sync"]);
    await longest();
    await work();
    return longest();
  };
}

function countRows({ data }, rows) {
  using db = new Database(join(data, "reviewos.db"), { readonly: true });
  return db.query(`SELECT count(*) FROM ${rows}`).values()[0][0];
}

function command({ url, caller }, words, { cwd, env }) {
  return sh([...REVIEWOS, ...words], { cwd, env: { REVIEWOS_URL: url, REVIEWOS_TOKEN: caller.token, ...env } });
}

async function duringImport(server, during, folder) {
  await using host = await startLargeGitHub(100_000);
  const env = { GITHUB_TOKEN: TOKEN, XDG_CACHE_HOME: folder };
  return await during(() => command(server, ["import", "github", `${host.origin}/octo-org/large`], { env }));
}

async function duringReports(server, during, folder) {
  const repository = await server.caller.repository({ name: "reported" });
  const measured = numbered(2 * coverage.LINES);
  const files = [
    ...sarif.PATHS.map((path) => [path, sarif.source(path)]),
    ...coverage.PATHS.map((at) => [at, measured]),
  ];
  await repository.push(Object.fromEntries(files));
  const reports = {
    tests: junit.report(0),
    findings: sarif.report(repository.tree),
    coverage: coverage.FORMATS.LCOV(),
  };
  for (const [kind, text] of Object.entries(reports)) await Bun.write(join(folder, kind), text);
  const place = { cwd: repository.tree, env: { REVIEWOS_REPOSITORY: "admin/reported" } };
  return during(async () => {
    for (const kind of Object.keys(reports)) await command(server, [kind, "report", join(folder, kind)], place);
  });
}

async function duringSearches({ caller, url }, during) {
  const wide = await caller.repository({ name: "wide", isPrivate: false });
  await sh(["git", "fast-import", "--force", "--quiet"], { cwd: wide.tree, input: wideTree() });
  await wide.git("push", "--quiet", "--force", wide.remote, "main");
  return during(async () => {
    for (const q of COSTLY_SEARCHES) {
      await caller.get("/api/repos/issues", { owner: "admin", repo: "large", state: "all", q });
      await caller.get("/api/v3/search/issues", { q });
    }
    for (const path of ["find/main?q=f999ts", "search?q=compute", "search?q=absent"]) {
      await request(`${url}${wide.path}/${path}`);
    }
  });
}

async function duringDiff({ caller, url }, during) {
  const repository = await caller.repository({ name: "changed", isPrivate: false });
  await repository.push(sources(1));
  const sha = await repository.push(sources(2), { ref: "refs/heads/topic" });
  return during(async () => {
    await repository.post("/api/repos/pulls", { title: "Change everything", head: "topic" });
    for (const path of ["pull/1/files", "pull/1/files?diff=split", `commit/${sha}`, "pull/1.diff"]) {
      await request(`${url}${repository.path}/${path}`);
    }
    await caller.get(`/api/v3/repos${repository.path}/pulls/1/files`, { per_page: 100 });
  });
}

function duringDeletion(server, during) {
  return during(async () => {
    await server.caller.post("/api/repos/delete", { owner: "admin", repo: "large", confirm: "admin/large" });
    await server.caller.post("/api/repos/delete", { owner: "admin", repo: "wide", confirm: "admin/wide" });
    await poll("the purge", 200, () => countRows(server, "repositories WHERE deletedAt IS NOT NULL") === 0, 600);
    await poll("the index", 200, () => countRows(server, "unindexed_issues") === 0, 600);
  });
}

async function addRuns(server) {
  const repository = await server.caller.repository({ name: "busy" });
  const runner = await StubRunner.register(server.url, await server.admin("create-runner", "stub"));
  const { number } = await repository.start(workflow({ test: job() }));
  await runner.drain();
  await repository.reaches(number);
  addFinishedRuns(server.data, "busy", RUNS);
}

/** The binary sweeps only every few minutes, and by the real date. So this is the same server in this process, a year on. */
async function duringRetention(server) {
  setLogLevel("error");
  const read = systemReadings();
  const readClock = () => ({ ...read(), wall: read().wall + 401 * DAY });
  const app = openApp(server.data, { listen: "127.0.0.1:0" }, { readClock });
  await using stack = new AsyncDisposableStack();
  stack.use(app.db);
  const { localUrl, stop } = await startServer(app);
  stack.defer(stop);
  const during = startProbe(stack, localUrl, server.caller.token);
  const longest = await during(async () => {
    for (const _ of range(RUNS / 2000 + 1)) {
      for (const sweep of BACKGROUND_WORK.flatMap((work) => work.sweeps ?? [])) await sweep.run(app);
    }
  });
  if (countRows(server, "runs") > 1) throw new Error("the old runs are still there");
  return longest;
}

async function whileServing(server, folder) {
  await using stack = new AsyncDisposableStack();
  await server.caller.repository({ name: "probe" });
  const during = startProbe(stack, server.url, server.caller.token);
  await addRuns(server);
  return {
    import: await duringImport(server, during, folder),
    report: await duringReports(server, during, folder),
    search: await duringSearches(server, during),
    diff: await duringDiff(server, during),
    backup: await during(() => server.admin("backup", join(folder, "backup.tar"))),
    deletion: await duringDeletion(server, during),
  };
}

export async function longestWaits(folder) {
  await using server = await serveWithAdmin(folder);
  const waits = await whileServing(server, folder);
  await server.stop();
  return [{ ...waits, retention: await duringRetention(server) }];
}
