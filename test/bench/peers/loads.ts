// The loads that both servers are given. The runners are stubs that execute nothing, so a figure is the server's share.
import { join } from "node:path";
import { sh, writeFiles } from "../../support/shell.ts";
import { median, timed } from "../measure.ts";
import { processorMilliseconds, residentMiB } from "../usage.ts";
import { LABEL, OWNER, range, request } from "./server.ts";

const SAMPLES = 15;
const STARTS = 7;
const LIST = { runs: 30, connections: 8, milliseconds: 2500 };
// Longer than a claim is held open, so that every idle runner comes round at least once.
const IDLE_MS = 30_000;

/** A public repository whose workflow has been committed and not yet pushed. */
export async function project(server, name, jobs, on = "push") {
  await server.createRepository(name);
  const cwd = join(server.home, "trees", name);
  const git = (...args) => sh(["git", ...args], { cwd });
  let commits = 0;
  const commit = async (files = { counter: String(commits++) }) => {
    await writeFiles(cwd, files);
    await git("add", "--all");
    await git("commit", "--message", "Change");
  };
  const whole = Object.entries(jobs).map(([key, job]) => [key, { "runs-on": LABEL, steps: [{ run: "true" }], ...job }]);
  await sh(["git", "init", "--initial-branch=main", cwd]);
  await commit({ ".github/workflows/ci.yml": JSON.stringify({ name: "ci", on, jobs: Object.fromEntries(whole) }) });
  // Sending the credentials up front spares git its 401.
  await git("config", "http.extraHeader", `Authorization: Basic ${btoa(`${OWNER}:${server.token}`)}`);
  return { commit, push: () => git("push", "--quiet", `${server.url}/${OWNER}/${name}.git`, "main") };
}

/** The least that a real job sends: one line, and its result. */
export async function complete(runner, job) {
  await runner.log(job, ["ok"], true);
  await runner.report(job);
}

/** The servers take turns. */
export async function starting(servers) {
  const times = servers.map(() => []);
  for (const server of servers) {
    await server.start();
    await server.createAdmin();
  }
  for (const _ of range(STARTS)) {
    for (const [index, server] of servers.entries()) {
      await server.stop();
      times[index].push(await server.start());
      await server.settled();
    }
  }
  await Bun.sleep(2000);
  return servers.map(({ child }, index) => ({ start: median(times[index]), memory: residentMiB(child.pid) }));
}

export async function chain(server, [runner]) {
  const { commit, push } = await project(server, "chain", { a: {}, b: { needs: "a" } });
  const pushes = [];
  const handovers = [];
  for (const _ of range(SAMPLES + 1)) {
    await commit();
    const started = performance.now();
    const pushing = push();
    const first = await runner.claim();
    pushes.push(performance.now() - started);
    await Promise.all([pushing, runner.log(first, ["ok"], true)]);

    const reported = performance.now();
    await runner.report(first);
    const second = await runner.claim();
    handovers.push(performance.now() - reported);
    if (first.key + second.key !== "ab") throw new Error("the jobs came in the wrong order");
    await complete(runner, second);
  }
  return { push: median(pushes.slice(1)), handover: median(handovers.slice(1)) };
}

/** From the first claim to the last result. A matrix is 256 jobs at most, so a larger run is several. */
export async function matrix(server, runners, total = 200) {
  const name = `matrix-${total}`;
  const cell = { strategy: { matrix: { n: range(Math.min(total, 200)) } } };
  const jobs = Object.fromEntries(range(Math.ceil(total / 200)).map((n) => [`m${n}`, cell]));
  const { push } = await project(server, name, jobs);
  const done = new AbortController();
  const claimed = new Set();
  let first;
  let last = 0;
  let completed = 0;
  const work = async (runner) => {
    for (let job = await runner.claim(done.signal); job; job = await runner.claim(done.signal)) {
      first ??= performance.now();
      claimed.add(job.id);
      await complete(runner, job);
      last = performance.now();
      if (++completed === total) done.abort();
    }
  };
  await Promise.all([push(), ...runners.map(work)]);
  if (claimed.size !== total || (await server.succeededJobs(name)) !== total) {
    throw new Error("a job was lost or doubled");
  }
  return { matrix: (1000 * total) / (last - first) };
}

/** Lines of 80 bytes, a thousand at a time. Writing them out is done beforehand, being no work of the server's. */
export async function logging(server, [runner], lines = 100_000) {
  await (await project(server, `log-${lines}`, { noisy: {} })).push();
  const job = await runner.claim();
  const batches = range(lines / 1000).map((batch) =>
    range(1000).map((n) => `line ${batch}.${n} `.padEnd(80, "abcdefghij ")),
  );
  const took = await timed(async () => {
    for (const batch of batches) await runner.log(job, batch, batch === batches.at(-1));
  });
  await runner.report(job);
  return { log: (1000 * lines) / took };
}

/** Each connection sends its next request once the one before is answered. */
export async function requestsPerSecond(url, headers) {
  let answered = 0;
  const deadline = performance.now() + LIST.milliseconds;
  const connection = async () => {
    for (; performance.now() < deadline; answered++) await request(url, { headers });
  };
  const took = await timed(() => Promise.all(range(LIST.connections).map(connection)));
  return (1000 * answered) / took;
}

/** The page is read with no sign-in, and the API with a token. */
export async function listing(server, [runner]) {
  await (await project(server, "list", { only: {} }, "workflow_dispatch")).push();
  for (const _ of range(LIST.runs)) {
    await server.dispatch("list");
    await complete(runner, await runner.claim());
  }
  const { page, api, link } = server.listings("list", LIST.runs);
  const { runs, workflow_runs } = JSON.parse(await request(api, { headers: server.authorization }));
  const counts = [new Set((await request(page)).match(link)).size, (runs ?? workflow_runs).length];
  if (counts.some((count) => count !== LIST.runs)) throw new Error(`${counts} runs are listed`);
  await requestsPerSecond(page);
  return { page: await requestsPerSecond(page), api: await requestsPerSecond(api, server.authorization) };
}

export async function idling(server) {
  const runners = await server.stubRunners(200);
  const done = new AbortController();
  const waiting = runners.map((runner, index) => Bun.sleep(index * 10).then(() => runner.idle(done.signal)));
  await Bun.sleep(4000);
  const before = processorMilliseconds(server.child.pid);
  await Bun.sleep(IDLE_MS);
  const idle = (100 * (processorMilliseconds(server.child.pid) - before)) / IDLE_MS;
  done.abort();
  await Promise.all(waiting);
  return { idle };
}

/** A server has been up for days, so the time in which it compiles its code and fills its caches is not measured. */
export function afterWarmingUp(load, warmUpSize) {
  return async (server, runners) => {
    await load(server, runners, warmUpSize);
    return load(server, runners);
  };
}
