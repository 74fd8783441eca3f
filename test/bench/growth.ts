// npm run bench:growth: whether a cost grows with what an instance holds.
import { join } from "node:path";
import { scratchFolder } from "../support/shell.ts";
import { median, timed } from "./measure.ts";
import { complete, logging, matrix, project } from "./peers/loads.ts";
import { Reviewos } from "./peers/reviewos.ts";
import { OWNER, range, request } from "./peers/server.ts";
import { addFinishedRuns } from "./samples/finished-runs.ts";

const CROWD = { runners: 1000, queuedRuns: 40, legs: 250, finishedRuns: 100_000 };
const SAMPLES = 200;

function compare(what, small, large, unit = "ms") {
  const figure = (value) => value.toLocaleString("en-GB", { maximumSignificantDigits: 3 });
  console.log(`${what}: ${figure(small)} ${unit}, then ${figure(large)} ${unit} (${figure(large / small)}x)`);
}

async function medianOf(times, work) {
  const durations = [];
  for (const _ of range(times)) durations.push(await timed(work));
  return median(durations);
}

async function claimAndPage(server, runner) {
  await server.dispatch("measured");
  const claims = [];
  for (const _ of range(SAMPLES)) {
    let job;
    claims.push(await timed(async () => (job = await runner.claim())));
    await complete(runner, job);
  }
  const { page } = server.listings("history", 30);
  return { claim: median(claims), page: await medianOf(SAMPLES, () => request(page)) };
}

async function crowded(server, [runner]) {
  await (await project(server, "history", { only: {} }, "workflow_dispatch")).push();
  for (const _ of range(30)) {
    await server.dispatch("history");
    await complete(runner, await runner.claim());
  }
  const legs = (count) => ({ matrix: { n: range(count) } });
  await (await project(server, "measured", { cell: { strategy: legs(SAMPLES) } }, "workflow_dispatch")).push();
  await claimAndPage(server, runner);
  const empty = await claimAndPage(server, runner);

  addFinishedRuns(join(server.home, "data"), "history", CROWD.finishedRuns);
  for (const index of range(CROWD.queuedRuns)) {
    const cell = { "runs-on": `absent-${index}`, strategy: legs(CROWD.legs) };
    await (await project(server, `waiting-${index}`, { cell })).push();
  }
  const done = new AbortController();
  const idlers = await server.stubRunners(CROWD.runners, ["idle"]);
  const waiting = idlers.map((idler) => idler.idle(done.signal));
  await Bun.sleep(3000);
  const full = await claimAndPage(server, runner);
  done.abort();
  await Promise.all(waiting);
  compare("A claim, on an empty instance and a crowded one", empty.claim, full.claim);
  compare("The runs page, likewise", empty.page, full.page);
}

async function tenfold(server, runners) {
  await matrix(server, runners, 199);
  const seconds = async (load, size) => size / Object.values(await load(server, runners, size))[0];
  compare("A run of 200 jobs, and of 2,000", await seconds(matrix, 200), await seconds(matrix, 2000), "s");
  compare("A log of 100,000 lines, and of a million", await seconds(logging, 1e5), await seconds(logging, 1e6), "s");
  const page = `${server.url}/${OWNER}/log-1000000/run/1`;
  console.log(`The page of that million-line log: ${(await medianOf(9, () => request(page))).toFixed(0)} ms`);
}

for (const measure of [crowded, tenfold]) {
  await using home = await scratchFolder();
  await using server = new Reviewos(home.path);
  await server.start();
  await server.createAdmin();
  await measure(server, await server.stubRunners(8));
}
