import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { jobById } from "../../src/engine/records/jobs.ts";
import { logPath } from "../../src/results/log-file.ts";
import { Instance } from "../support/instance.ts";
import { holds } from "../support/properties.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({ log_bytes_per_job: 200_000 });
const SECRET = "correct horse/battery";

/** A job with a secret, in the hands of a runner that masks nothing. */
async function heldJob() {
  const { repository, runner } = await scene(shared);
  await repository.post("/api/repos/secrets", { name: "PASSPHRASE", value: SECRET });
  await repository.start(workflow({ build: job() }));
  const claimed = await runner.claim();
  const send = (chunk, text) => {
    return runner.send("logs", claimed.credential, { chunk, blocks: [{ step: 0, at: 0, kind: "output", text }] });
  };
  return { repository, runner, claimed, send, read: () => repository.logs({ jobs: [claimed] }) };
}

test("a chunk that is sent again is stored once, and one out of order is refused", async () => {
  const { send, read } = await heldJob();
  for (const chunk of [0, 0, 1, 0]) await send(chunk, `line ${chunk}\n`);
  await expect(send(3, "too soon\n")).rejects.toThrow("the next one is 2");
  expect(await read()).toBe("line 0\nline 1\n");
});

test("the server hides a secret wherever the chunks cut it, and never has it on disk", async () => {
  const { send, read, runner, claimed } = await heldJob();
  const line = `plain ${SECRET} encoded ${encodeURIComponent(SECRET)} ${btoa(SECRET)}\n`;
  let chunk = 0;
  const property = fc.asyncProperty(fc.array(fc.nat(line.length), { maxLength: 3 }), async (cuts) => {
    const edges = [0, ...cuts.sort((a, b) => a - b), line.length];
    for (const [index, end] of edges.slice(1).entries()) await send(chunk++, line.slice(edges[index], end));
    expect(await read()).toEndWith("plain *** encoded *** ***\n");
  });
  await holds(property, 25);
  await send(chunk, `no newline after ${SECRET}`);
  await runner.report(claimed);
  expect(await read()).toEndWith("no newline after ***\n");

  const files = [...new Bun.Glob("**").scanSync({ cwd: shared.instance.app.folder, absolute: true })];
  expect(files.filter((path) => readFileSync(path).includes("horse"))).toEqual([]);
});

test("an output that holds a secret is dropped", async () => {
  const { repository, runner, claimed } = await heldJob();
  await runner.report(claimed, "succeeded", { outputs: { leak: `is ${SECRET}`, fine: "yes" } });
  expect((await repository.run(1)).job("build").outputs).toEqual({ fine: "yes" });
});

test("a log is read in pages, from either end", async () => {
  const { repository, claimed, send } = await heldJob();
  for (const chunk of [0, 1, 2]) await send(chunk, `${chunk}a\n${chunk}b\n`);
  const page = async (cursor) => {
    const fields = { job: claimed.id, format: "events", cursor, limit: 2 };
    const { events, next } = await repository.get("/api/repos/workflow-runs/log", fields);
    return [events.map(({ text }) => text), next];
  };
  expect(await page(1)).toEqual([["0b", "1a"], "3"]);
  expect(await page(-1)).toEqual([["2b"], "6"]);
});

test("a log stops at its ceiling, with a line that says so", async () => {
  const { send, read } = await heldJob();
  for (const chunk of [0, 1]) await send(chunk, "0123456789\n".repeat(10_000));
  await send(2, "past the end\n");
  expect(await read()).toEndWith("(log_bytes_per_job). The rest is not kept.\n");
});

test.each([
  ["one large chunk", 1, "0123456789\n".repeat(50_000)],
  ["characters that take more room in the file", 3, `${"\u0001".repeat(99)}\n`.repeat(500)],
  ["a line that never ends", 40, "x".repeat(1000)],
])("the ceiling bounds the file itself, with %s", async (_name, chunks, text) => {
  const { claimed, send, read } = await heldJob();
  const { db, folder } = shared.instance.app;
  const size = () => Bun.file(logPath(folder, jobById(db, claimed.id))).size;
  for (let chunk = 0; chunk < chunks; chunk++) await send(chunk, text);
  const full = size();
  await send(chunks, "past the end\n");
  expect([size(), full <= 200_000, full > 150_000]).toEqual([full, true, true]);
  expect(await read()).toEndWith("The rest is not kept.\n");
});

test("log_bytes_per_second holds a runner back, and drops nothing", async () => {
  await using instance = await Instance.start({ log_bytes_per_second: 8192 });
  const { repository, runner } = await scene({ instance });
  const run = await repository.start(workflow({ loud: job(), quiet: job() }));
  const answered = [];
  const sending = (await runner.claimAll()).map(async ({ name, credential }) => {
    const text = `${name}\n`.repeat(name === "loud" ? 3000 : 1);
    await runner.send("logs", credential, { chunk: 0, blocks: [{ step: 0, at: 0, kind: "output", text }] });
    answered.push(name);
  });
  await Promise.all(sending);
  expect([answered, (await repository.logs(run)).match(/loud/g).length]).toEqual([["quiet", "loud"], 3000]);
});
