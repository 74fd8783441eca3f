// bun test/bench/live.ts [VIEWERS]: what it costs the server when many people, each signed in, watch one log grow.

import { createAccount } from "../../src/accounts/accounts.ts";
import { createSignInLink } from "../../src/accounts/sessions.ts";
import { SECOND } from "../../src/common/time.ts";
import { openApp } from "../../src/store/app.ts";
import { Caller } from "../support/caller.ts";
import { LiveReader, ScriptedJob } from "../support/live.ts";
import { job, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { peakResidentMiB, processorMilliseconds, residentMiB } from "./usage.ts";

const VIEWERS = Number(process.argv[2] ?? 500);
const SECONDS = 30;
const CHUNKS_A_SECOND = 5;
const LINES_IN_A_CHUNK = 20;
const SECONDS_IN_A_STEP = 5;

await using folder = await scratchFolder();
const server = await serve(folder.path);
const { pid } = server.child;
const instance = { url: server.url, root: folder.path, uniqueName: (prefix) => prefix };
const admin = new Caller(instance, { name: "admin" }, await server.admin("create-token", "admin", "--all-scopes"));
const runner = await StubRunner.register(server.url, await server.admin("create-runner", "stub"));
const repository = await admin.repository({ isPrivate: false });
await repository.start(workflow({ build: job() }));
const build = await ScriptedJob.claim(runner);

// Each is answered after a third of the lease, and the last is refused once the job has ended.
const beat = () => runner.send("heartbeat", build.assignment.credential).then(beat, () => {});
beat();

let printed = 0;
const nextLines = (length) => {
  const line = () => `\u001b[32m   Compiling\u001b[0m ${crypto.randomUUID()} v1.0.${++printed} (/work/crates/library)`;
  return Array.from({ length }, line).join("\n");
};
let step = 1;
await build.step(step, "running");
await build.print(step, nextLines(20_000));

async function signIn(app, name) {
  const { pathname } = new URL(createSignInLink({ ...app, url: server.url }, createAccount(app, name, "user", false)));
  return (await fetch(server.url + pathname, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
}

const app = openApp(server.data, {});
const cookies = [];
while (cookies.length < VIEWERS) cookies.push(await signIn(app, `viewer-${cookies.length}`));
app.db.close();

const page = `${server.url}${repository.path}/run/1?attempt=1&job=${build.id}`;
const idle = residentMiB(pid);
for (const cookie of cookies) await (await fetch(page, { headers: { cookie } })).arrayBuffer();

/** Counts the bytes as they were sent. */
async function watch(cookie) {
  const viewer = { bytes: 0 };
  const headers = { cookie, accept: "text/event-stream", "accept-encoding": "gzip" };
  const { body } = await fetch(page, { headers, decompress: false });
  const write = (chunk) => {
    viewer.bytes += chunk.length;
  };
  viewer.ended = body.pipeTo(new WritableStream({ write }));
  return viewer;
}

const viewers = await Promise.all(cookies.map(watch));
const witness = await LiveReader.open(page);
const before = { time: performance.now(), processor: processorMilliseconds(pid), bytes: viewers[0].bytes, printed };
for (let chunk = 1; chunk <= SECONDS * CHUNKS_A_SECOND; chunk++) {
  await build.print(step, nextLines(LINES_IN_A_CHUNK));
  if (chunk % (SECONDS_IN_A_STEP * CHUNKS_A_SECOND) === 0) {
    await build.step(step, "succeeded");
    await build.step(++step, "running");
  }
  await Bun.sleep(before.time + (chunk * SECOND) / CHUNKS_A_SECOND - performance.now());
}
await witness.sees(`v1.0.${printed} `);
const share = (processorMilliseconds(pid) - before.processor) / (performance.now() - before.time);
const perHundred = Math.min(...viewers.map(({ bytes }) => bytes - before.bytes)) / ((printed - before.printed) / 100);

console.log(`${VIEWERS} viewers, ${CHUNKS_A_SECOND * LINES_IN_A_CHUNK} lines a second for ${SECONDS} s`);
console.log(`processor: ${(100 * share).toFixed(1)}% of a core`);
console.log(
  `memory: ${idle.toFixed(0)} MiB before, ${residentMiB(pid).toFixed(0)} after, ${peakResidentMiB(pid).toFixed(0)} at most`,
);
console.log(`100 lines cost a viewer ${(perHundred / 1000).toFixed(1)} KB`);
await build.finish();
await Promise.all(viewers.map(({ ended }) => ended));
await server.stop();
