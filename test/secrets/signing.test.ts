// Somebody who can write to the database, or to the wire, and has no application key.
import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { STEP_KEYS_PATH, whyNotVerified } from "../../src/protocol/signatures.ts";
import { rotateSigningKey } from "../../src/secrets/signing-keys.ts";
import { Instance } from "../support/instance.ts";
import { job, scene, script, sharedInstance, workflow } from "../support/scene.ts";
import { Running } from "../support/served.ts";

const shared = sharedInstance();
const publishedKeys = ({ anonymous }) => anonymous.get(STEP_KEYS_PATH);

function tamper({ app }, sql, ...values) {
  using database = new Database(join(app.folder, "reviewos.db"));
  expect(database.run(sql, values).changes).toBeGreaterThan(0);
}

describe("an edit before the claim", () => {
  const jobs = {
    plan: job(),
    build: script("echo honest step", {
      needs: "plan",
      env: { MODE: "honest env" },
      strategy: { matrix: { n: ["honest leg"] } },
    }),
  };

  test.each([
    ["nothing", undefined],
    ["a step", "UPDATE workflow_versions SET text = replace(text, 'honest step', 'evil') WHERE ?1 > 0"],
    ["the environment", "UPDATE workflow_versions SET text = replace(text, 'honest env', 'evil') WHERE ?1 > 0"],
    ["the run's input", "UPDATE run_inputs SET input = json_set(input, '$.env.BASH_ENV', 'evil') WHERE runId = ?1"],
    ["the commit", "UPDATE runs SET sha = 'evil' WHERE id = ?1"],
    ["a matrix value", "UPDATE jobs SET plan = replace(plan, 'honest leg', 'evil') WHERE runId = ?1"],
    ["a need's output", `UPDATE jobs SET outputs = '{"a":"evil"}' WHERE runId = ?1 AND key = 'plan'`],
    ["which job it is", "UPDATE jobs SET key = 'plan', leg = 1 WHERE runId = ?1 AND key = 'build'"],
  ])("to %s", async (_what, sql) => {
    const { instance, repository, runner } = await scene(shared);
    const { id } = await repository.start(workflow(jobs));
    await runner.report(await runner.claim());
    if (sql) tamper(instance, sql, id);
    const claimed = await runner.claim();
    const { state, reason } = await repository.run(1);
    const want = sql ? [null, "failed", expect.stringContaining("altered")] : [expect.anything(), "running", null];
    expect([claimed, state, reason]).toEqual(want);
  });
});

test("a key row that is added is neither published nor used", async () => {
  const { instance, repository, runner } = await scene(shared);
  const genuine = await publishedKeys(instance);
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  tamper(instance, "INSERT INTO signing_keys (id, purpose, sealed) VALUES ('0', 'steps', ?)", pem);
  await repository.start(workflow({ build: job() }));
  expect(await publishedKeys(instance)).toEqual(genuine);
  expect(whyNotVerified(await runner.claim(), genuine)).toBeUndefined();
});

test("work that was signed before a rotation still verifies, and a stale key set refuses what came after", async () => {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(workflow({ first: job(), second: job() }));
  const stale = await publishedKeys(instance);
  const before = await runner.claim();
  rotateSigningKey(instance.app, "steps");
  const fresh = await publishedKeys(instance);
  const after = await runner.claim();
  expect([whyNotVerified(before, fresh), whyNotVerified(after, fresh)]).toEqual([undefined, undefined]);
  expect(whyNotVerified(after, stale)).toContain("does not trust");
  const identityKeys = (await instance.anonymous.get("/.well-known/jwks.json")).keys.map(({ kid }) => kid);
  expect(identityKeys).not.toContain(after.signature.key_id);
});

test("a generated job is signed like any other", async () => {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(workflow({ generate: job() }));
  const text = JSON.stringify({ jobs: { added: job() } });
  await runner.send("jobs", (await runner.claim()).credential, { id: "1", text });
  expect(whyNotVerified(await runner.claim(), await publishedKeys(instance))).toBeUndefined();
});

describe.concurrent("a runner behind something that edits what it is sent", () => {
  const nothing = () => {};
  const editStep = ({ job: definition }) => definition.steps.push({ run: "true" });

  test.each([
    ["runs an honest job", { pool: true }, nothing, "succeeded"],
    ["runs an edited job if nothing insists", {}, editStep, "succeeded"],
    ["refuses an edited step", { pool: true }, editStep, "not what the server signed"],
    ["refuses an edited environment", { pool: true }, ({ env }) => Object.assign(env, { LD_PRELOAD: "x" }), "not what"],
    ["refuses when it cannot fetch the keys", { pool: true, hidesKeys: true }, nothing, "could not be checked"],
    ["refuses an unsigned job, by its own flag", { flag: true }, (sent) => delete sent.signature, "not signed"],
    ["runs against pinned keys, with none fetched", { pinned: true, hidesKeys: true }, nothing, "succeeded"],
  ])("%s", async (_name, { pool, flag, pinned, hidesKeys }, edit, want) => {
    await using instance = await Instance.start();
    const fleet = (operation, fields) =>
      instance.admin.post("/api/instance/fleet", { operation, pool: "p", queue: "q", ...fields });
    for (const operation of ["create-pool", "create-queue"]) await fleet(operation);
    await fleet("require-signatures", { required: pool === true });
    expect((await instance.admin.get("/api/instance/fleet")).pools).toMatchObject([
      { requires_signatures: pool === true },
    ]);
    const { token } = await fleet("create-runner", { runner: "one" });
    const keysFile = join(instance.root, "keys.json");
    const mark = join(instance.root, "ran");
    await Bun.write(keysFile, JSON.stringify(await publishedKeys(instance)));

    await using proxy = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        const { pathname } = new URL(request.url);
        if (hidesKeys && pathname === STEP_KEYS_PATH) return new Response(null, { status: 404 });
        const reply = await fetch(instance.url + pathname, request).catch(() => Response.json({}, { status: 502 }));
        const body = await reply.json();
        if (body.job) edit(body.job);
        return Response.json(body, { status: reply.status });
      },
    });
    const repository = await instance.repository();
    await repository.start(workflow({ build: script(`touch ${mark}`, { reviewos: { checkout: false } }) }));
    const insisting = [flag ? ["--require-signatures"] : [], pinned ? ["--step-keys", keysFile] : []].flat();
    const args = [
      "runner",
      "--url",
      proxy.url.origin,
      "--token",
      token,
      "--jobs",
      "1",
      "--isolation",
      "host",
      ...insisting,
    ];
    await using _runner = new Running(args, { env: { XDG_CACHE_HOME: instance.root } });

    const { state, jobs } = await repository.reaches(1);
    expect([jobs[0].reason ?? state, existsSync(mark)]).toEqual([expect.stringContaining(want), want === "succeeded"]);
  });
});
