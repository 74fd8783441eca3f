// bun test/bench/soak.ts [MINUTES] [JOBS]: a real server and a sandboxed runner under steady work, by default 10,000 jobs in
// 20 minutes, with live viewers and GraphQL. It fails unless the memory and the open files of both stay flat.
import { join } from "node:path";
import { MINUTE, SECOND } from "../../src/common/time.ts";
import { Caller } from "../support/caller.ts";
import { graphql } from "../support/graphql.ts";
import { LiveReader } from "../support/live.ts";
import { FOLDER, script, workflow } from "../support/scene.ts";
import { Running, serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { median } from "./measure.ts";
import { openFiles, residentMiB } from "./usage.ts";

const [minutes = 20, jobs = 10_000] = process.argv.slice(2).map(Number);
const JOBS_IN_A_RUN = 25;
const SAMPLES = 240;
const PATIENCE = 5 * MINUTE;
const STAYING_VIEWERS = 20;
const QUERY_INTERVAL = SECOND / 2;
const ALLOWED_GROWTH = { memory: 1.15, files: 1.25 };

const leg = Array.from({ length: JOBS_IN_A_RUN - 1 }, (_, index) => index);
const WORKFLOW = workflow({
  build: script("cat change.txt", { reviewos: { "artifact-paths": ["change.txt"] } }),
  test: script('seq 200; echo "leg=${{ matrix.leg }} $TOKEN" >> "$GITHUB_OUTPUT"', {
    needs: "build",
    strategy: { matrix: { leg } },
    env: { TOKEN: "${{ secrets.TOKEN }}" },
    reviewos: { checkout: false },
  }),
});

const CHECKS = `defaultBranchRef { target { ... on Commit { statusCheckRollup { state contexts(first: 100) { nodes {
  ... on CheckRun { name status conclusion checkSuite { workflowRun { runNumber workflow { name } } } }
} } } } } }`;

await using folder = await scratchFolder();
await using server = await serve(folder.path);
const env = { XDG_CACHE_HOME: join(folder.path, "cache") };
await using runner = new Running(["runner", "--url", server.url, "--data", server.data, "--capacity", "8"], { env });
const isolation = await runner.prints(/Its isolation is (\w+)/);
if (isolation !== "sandbox") throw new Error(`The soak needs the default sandbox. ${runner.output}`);
const place = { url: server.url, root: join(folder.path, "client"), uniqueName: (name) => name };
const admin = new Caller(place, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
const repository = await admin.repository({ isPrivate: false });
await repository.post("/api/repos/secrets", { name: "TOKEN", value: "a secret" });

function measure({ child: { pid } }) {
  return { memory: residentMiB(pid), files: openFiles(pid) };
}

let isOver = false;

/** Keeps the list of runs open to the end, and connects again if it is cut off, as a browser does. */
async function stay(viewer) {
  while (!isOver) {
    viewer.reader = await LiveReader.open(`${server.url}${repository.path}/runs`);
    await viewer.reader.ended;
    viewer.updates += viewer.reader.updates.length;
  }
}

/** No two queries have the same text, so that anything which is kept for each would show. */
async function keepQuerying() {
  let queries = 0;
  while (!isOver) {
    const data = await graphql(repository, `query Checks${queries++} { REPO { ${CHECKS} } }`);
    if (!data.repository.defaultBranchRef) throw new Error(`GraphQL answered ${JSON.stringify(data)}`);
    await Bun.sleep(QUERY_INTERVAL);
  }
  return queries;
}

/** As a person would: the run's page, its live updates until the run has ended, and a log. */
async function watch(number) {
  const page = `${server.url}${repository.path}/run/${number}`;
  await (await fetch(page)).text();
  using _reader = await LiveReader.open(page);
  let run = await repository.run(number);
  for (const deadline = Date.now() + PATIENCE; !run.finished_at && Date.now() < deadline; ) {
    await Bun.sleep(SECOND);
    run = await repository.run(number);
  }
  await repository.logs({ jobs: run.jobs.slice(0, 1) });
  return run.jobs.filter(({ state }) => state === "succeeded").length;
}

const startedAt = Date.now();
const length = minutes * MINUTE;
const runs = Math.ceil(jobs / JOBS_IN_A_RUN);
const samples = [];
const takeSample = () => samples.push({ server: measure(server), runner: measure(runner) });
const sampling = setInterval(takeSample, length / SAMPLES);
const viewers = Array.from({ length: STAYING_VIEWERS }, () => ({ updates: 0 }));
const staying = Promise.all(viewers.map(stay));
const querying = keepQuerying();
const watching = [];
for (let number = 1; number <= runs; number++) {
  await repository.push({ [`${FOLDER}/ci.yml`]: WORKFLOW, "change.txt": String(number) });
  watching.push(watch(number));
  await Bun.sleep(Math.max(startedAt + (length * number) / runs - Date.now(), 0));
}
const succeeded = (await Promise.all(watching)).reduce((sum, amount) => sum + amount);
clearInterval(sampling);
await Promise.all(viewers.map(({ reader }) => reader.sees(`${repository.path}/run/${runs}"`)));
isOver = true;
for (const { reader } of viewers) reader[Symbol.dispose]();
const [queries] = await Promise.all([querying, staying]);

const took = ((Date.now() - startedAt) / MINUTE).toFixed(1);
console.log(`${succeeded} of ${runs * JOBS_IN_A_RUN} jobs succeeded in ${took} minutes.`);
const updates = Math.min(...viewers.map((viewer) => viewer.updates));
console.log(`${STAYING_VIEWERS} viewers each read at least ${updates} updates, and ${queries} queries were answered.`);
console.log("The median of each quarter. The first is warming up, so the last is held against the second.");
let isFlat = true;
for (const name of ["server", "runner"]) {
  for (const [measured, unit] of Object.entries({ memory: "MiB resident", files: "open files" })) {
    const values = samples.map((sample) => sample[name][measured]);
    const quarters = Map.groupBy(values, (_, index) => Math.floor((index * 4) / values.length));
    const medians = [...quarters.values()].map(median);
    const hasGrown = medians[3] > medians[1] * ALLOWED_GROWTH[measured];
    const figures = `${medians.map(Math.round).join(", ")}; at most ${Math.round(Math.max(...values))}`;
    console.log(`${name}, ${unit}: ${figures}${hasGrown ? ". IT HAS GROWN" : ""}`);
    isFlat &&= !hasGrown;
  }
}
process.exitCode = isFlat && succeeded === runs * JOBS_IN_A_RUN ? 0 : 1;
