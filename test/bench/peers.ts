// npm run bench: reviewos beside Gitea and act, under the same loads, in one run. Linux only.
// `gitea` and `act` come from the PATH. Without one, its column is left empty. Arguments choose among the loads.
import { availableParallelism, loadavg } from "node:os";
import { table } from "../../src/cli/terminal.ts";
import { scratchFolder } from "../support/shell.ts";
import { Gitea } from "./peers/gitea.ts";
import { chain, idling, listing, logging, matrix, starting } from "./peers/loads.ts";
import { act, EXEC, runningLocally } from "./peers/local.ts";
import { Reviewos } from "./peers/reviewos.ts";

/** Each measure's words, its unit, and how many times better than the peer it is meant to be. */
const MEASURES = {
  push: ["Push starts, to job claimed", "ms", 5],
  handover: ["Job reported, to its dependant claimed", "ms", 10],
  matrix: ["200-job matrix, 8 stub runners", "jobs/s", 30],
  idle: ["Server CPU with 200 idle runners", "% of a core", 50],
  log: ["Log ingest", "lines/s", 10],
  page: ["Runs page, 30 runs", "requests/s", 15],
  api: ["Runs API, 30 runs", "requests/s", 15],
  start: ["Start to first 200", "ms", 3],
  memory: ["Idle memory", "MiB", 2],
  steps: ["exec, 100 trivial steps", "ms", 1.5],
  lines: ["exec, 200,000 log lines", "ms", 2],
};

const isWanted = (name) => process.argv.length === 2 || process.argv.includes(name);

async function measureServer(create) {
  await using home = await scratchFolder();
  await using server = create(home.path);
  const results = await starting(server);
  const runners = await server.stubRunners(8);
  for (const [name, load] of Object.entries({ chain, logging, listing, matrix, idling })) {
    if (isWanted(name)) Object.assign(results, await load(server, runners));
  }
  return results;
}

async function measureLocally(commands) {
  await using home = await scratchFolder();
  return isWanted("exec") ? await runningLocally(home.path, commands) : [];
}

const giteaBinary = Bun.which("gitea");
const actBinary = Bun.which("act");
const loadBefore = loadavg()[0];
const [ourExec, theirExec] = await measureLocally(actBinary ? [EXEC, act(actBinary)] : [EXEC]);
const ours = { ...ourExec, ...(await measureServer((home) => new Reviewos(home))) };
const theirs = { ...theirExec, ...(giteaBinary && (await measureServer((home) => new Gitea(home, giteaBinary)))) };

const figure = (value) => value?.toLocaleString("en-GB", { maximumSignificantDigits: 3 }) ?? "";
const rows = Object.entries(MEASURES).flatMap(([key, [words, unit, goal]]) => {
  const ratio = unit.endsWith("/s") ? ours[key] / theirs[key] : theirs[key] / ours[key];
  const verdict = key in theirs ? [`${figure(ratio)}x`, `${goal}x`, ratio >= goal ? "met" : "MISSED"] : [];
  return key in ours ? [[`${words} (${unit})`, figure(ours[key]), figure(theirs[key]), ...verdict]] : [];
});
console.log(table([["", "reviewos", "peer", "ratio", "goal", ""], ...rows]));
console.log(`\n${availableParallelism()} cores, with a load of ${loadBefore} beforehand.`);
