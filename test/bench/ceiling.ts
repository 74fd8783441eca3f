// bun test/bench/ceiling.ts [RUNNERS] [RUNS]: the most jobs that one server can hand out and take back, when the runners
// do no work. Each run has ten jobs, and each job is a claim, a heartbeat, 8 KB of log and a report.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { changer } from "../fleet/support.ts";
import { Caller } from "../support/caller.ts";
import { FOLDER, job, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { StubRunner } from "../support/stub-runner.ts";

const [runnerCount = 50, runs = 300] = process.argv.slice(2).map(Number);
const JOBS_IN_A_RUN = 10;
const DISPATCHERS = 5;
const LOG = [{ step: 0, at: 0, kind: "output", text: `${"x".repeat(79)}\n`.repeat(100) }];
const MILLISECONDS_IN_A_TICK = 10;

await using folder = await scratchFolder();
await using server = await serve(folder.path);
const place = { url: server.url, root: join(folder.path, "client"), uniqueName: (name) => name };
const admin = new Caller(place, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
const repository = await admin.repository();
const matrix = { leg: Array.from({ length: JOBS_IN_A_RUN }, (_, leg) => leg) };
const definition = workflow({ work: job({ strategy: { matrix } }) }, { on: "workflow_dispatch" });
await repository.push({ [`${FOLDER}/ci.yml`]: definition });

const runners = [];
while (runners.length < runnerCount) {
  const { token } = await changer(admin)("create-runner", { runner: `stub-${runners.length}` });
  runners.push(await StubRunner.register(server.url, token));
}

const about = (name) => readFileSync(`/proc/${server.child.pid}/${name}`, "utf8");

/** User and system time, the server's own and that of the git processes it has waited for. */
function processorMilliseconds() {
  const ticks = about("stat").split(" ").slice(13, 17);
  return ticks.reduce((sum, each) => sum + Number(each), 0) * MILLISECONDS_IN_A_TICK;
}

const jobs = runs * JOBS_IN_A_RUN;
const finished = Promise.withResolvers();
let [runsLeft, jobsLeft] = [runs, jobs];

async function work(runner) {
  for (;;) {
    const claimed = await runner.claim(25);
    if (!claimed) continue;
    // It is held open, and refused once the report is in.
    runner.send("heartbeat", claimed.credential).catch(() => {});
    await runner.send("logs", claimed.credential, { chunk: 0, blocks: LOG });
    await runner.report(claimed);
    if (--jobsLeft === 0) finished.resolve();
  }
}

async function dispatch() {
  while (runsLeft-- > 0) await repository.post("/api/repos/workflows/dispatch", { workflow: "ci.yml" });
}

const [startedAt, processorBefore] = [performance.now(), processorMilliseconds()];
for (const runner of runners) work(runner).catch(finished.reject);
await Promise.all([finished.promise, ...Array.from({ length: DISPATCHERS }, dispatch)]);

console.log(`${Math.round((jobs * 1000) / (performance.now() - startedAt))} jobs a second`);
console.log(
  `${((processorMilliseconds() - processorBefore) / jobs).toFixed(1)} ms of the server's processor time for each`,
);
console.log(`${Math.round(/VmHWM:\s+(\d+)/.exec(about("status"))[1] / 1024)} MiB resident at most`);
await server.stop();
console.log(`${(statSync(join(server.data, "reviewos.db")).size / jobs / 1024).toFixed(1)} KiB of database for each`);
