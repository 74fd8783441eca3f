// bun test/bench/ceiling.ts [RUNNERS] [RUNS]: the most jobs that one server can hand out and take back, when the runners
// do no work. Each run has ten jobs, and each job is a claim, a heartbeat, 8 KB of log and a report.
import { statSync } from "node:fs";
import { join } from "node:path";
import { changer } from "../fleet/support.ts";
import { Caller } from "../support/caller.ts";
import { FOLDER, job, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { peakResidentMiB, processorMilliseconds } from "./usage.ts";

const [runnerCount = 50, runs = 300] = process.argv.slice(2).map(Number);
const JOBS_IN_A_RUN = 10;
const DISPATCHERS = 5;
const LOG = [{ step: 0, at: 0, kind: "output", text: `${"x".repeat(79)}\n`.repeat(100) }];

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

const jobs = runs * JOBS_IN_A_RUN;
const finished = Promise.withResolvers();
let runsLeft = runs;
let jobsLeft = jobs;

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

const { pid } = server.child;
const startedAt = performance.now();
const processorBefore = processorMilliseconds(pid);
for (const runner of runners) work(runner).catch(finished.reject);
await Promise.all([finished.promise, ...Array.from({ length: DISPATCHERS }, dispatch)]);

const each = (total) => (total / jobs).toFixed(1);
console.log(`${Math.round((jobs * 1000) / (performance.now() - startedAt))} jobs a second`);
console.log(`${each(processorMilliseconds(pid) - processorBefore)} ms of the server's processor time for each`);
console.log(`${Math.round(peakResidentMiB(pid))} MiB resident at most`);
await server.stop();
console.log(`${each(statSync(join(server.data, "reviewos.db")).size / 1024)} KiB of database for each`);
