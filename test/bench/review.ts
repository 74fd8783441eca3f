// bun test/bench/review.ts: how long the first page of a pull request of 1,000 files takes to arrive, for its reviewer.

import { scratchFolder } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";
import { median } from "./measure.ts";
import { serveWithAdmin } from "./peers/reviewos.ts";
import { sources } from "./samples/large-change.ts";

const ROUNDS = 21;
const GOAL_MILLISECONDS = 300;

await using folder = await scratchFolder();
await using server = await serveWithAdmin(folder.path);
const admin = server.caller;
const repository = await admin.repository();
await repository.push(sources(1));
await repository.push(sources(2), { ref: "refs/heads/topic" });
await repository.post("/api/repos/pulls", { title: "Change everything", head: "topic" });

const visitor = new Visitor(server.url);
await visitor.open(new URL(await server.admin("sign-in-link", "admin")).pathname);
const cookie = [...visitor.cookies].map((pair) => pair.join("=")).join("; ");
const times = [];
let html;
for (let round = 0; round < ROUNDS; round++) {
  const startedAt = performance.now();
  html = await (await fetch(`${server.url}${repository.path}/pull/1/files`, { headers: { cookie } })).text();
  times.push(performance.now() - startedAt);
  if (!html.includes("1,000 files changed")) throw new Error("The page is not the diff.");
}
console.log(`first ${times[0].toFixed(0)} ms, median ${median(times).toFixed(0)} ms, ${html.length >> 10} KiB`);
if (median(times) > GOAL_MILLISECONDS) process.exitCode = 1;
