// npm run bench [-- --runs N] [LOAD…]: reviewos beside Gitea, act or a bare shell, under the same loads. Linux only.
// `gitea` and `act` come from the PATH. Without one, its column is left empty.
import { availableParallelism, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { scratchFolder } from "../support/shell.ts";
import { prepareBrowsing } from "./peers/browsing.ts";
import { Gitea } from "./peers/gitea.ts";
import { afterWarmingUp, chain, idling, listing, logging, matrix, starting } from "./peers/loads.ts";
import { act, EXEC, runningLocally } from "./peers/local.ts";
import { tableOf } from "./peers/measures.ts";
import { largeCache, pushToGreen } from "./peers/real-work.ts";
import { Reviewos } from "./peers/reviewos.ts";
import { range } from "./peers/server.ts";
import { longestWaits } from "./peers/waits.ts";

const SERVER_LOADS = {
  matrix: afterWarmingUp(matrix, 199),
  logging: afterWarmingUp(logging, 200_000),
  chain,
  listing,
  idling,
};
const OWN_LOADS = { exec: execBesideAct, green: pushToGreen, cache: largeCache, waits: longestWaits };
const NEED_SERVERS = ["starting", ...Object.keys(SERVER_LOADS)];
const LOADS = [...NEED_SERVERS, "browsing", ...Object.keys(OWN_LOADS)];

const { values, positionals } = parseArgs({ options: { runs: { type: "string" } }, allowPositionals: true });
const wanted = positionals.length > 0 ? positionals : LOADS;
const unknown = wanted.find((name) => !LOADS.includes(name));
if (unknown) throw new Error(`There is no load named ${unknown}. There are ${LOADS.join(", ")}.`);

function execBesideAct(home) {
  const binary = Bun.which("act");
  return runningLocally(home, binary ? [EXEC, act(binary)] : [EXEC]);
}

async function newServers(stack) {
  const home = async () => stack.use(await scratchFolder()).path;
  const servers = [stack.use(new Reviewos(await home()))];
  if (Bun.which("gitea")) servers.push(stack.use(new Gitea(await home(), Bun.which("gitea"))));
  return servers;
}

/** Both are up throughout, and take turns at each load, so that a machine whose speed drifts treats them alike. */
async function measureServers(record) {
  await using stack = new AsyncDisposableStack();
  const servers = await newServers(stack);
  record(await starting(servers));
  const runners = await Promise.all(servers.map((server) => server.stubRunners(8)));
  for (const [, load] of Object.entries(SERVER_LOADS).filter(([name]) => wanted.includes(name))) {
    const results = [];
    for (const [index, server] of servers.entries()) {
      results.push(await load(server, runners[index]));
      await server.settled();
    }
    record(results);
  }
}

async function measureOnce(browsing) {
  const run = { ours: {}, theirs: {} };
  const record = ([ours, theirs]) => {
    Object.assign(run.ours, ours);
    Object.assign(run.theirs, theirs);
  };
  if (wanted.some((name) => NEED_SERVERS.includes(name))) await measureServers(record);
  if (browsing) record(await browsing());
  for (const [, load] of Object.entries(OWN_LOADS).filter(([name]) => wanted.includes(name))) {
    await using home = await scratchFolder();
    record(await load(home.path));
  }
  return run;
}

const loadBefore = loadavg()[0];
await using shared = new AsyncDisposableStack();
const { path: folder } = shared.use(await scratchFolder());
const browsing = wanted.includes("browsing") && (await prepareBrowsing(await newServers(shared), folder));
console.error(`Ready, ${Math.round(performance.now() / 1000)} s from the start.`);
const runs = [];
for (const _ of range(Number(values.runs ?? 3))) {
  runs.push(await measureOnce(browsing));
  console.error(`Run ${runs.length} has ended, ${Math.round(performance.now() / 1000)} s from the start.`);
}
console.log(tableOf(runs));
console.log(`\n${availableParallelism()} cores, with a load of ${loadBefore} beforehand.`);
