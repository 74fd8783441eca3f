import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { FOLDER, job, scene, sharedInstance, workflow } from "../support/scene.ts";
import { until, writeFiles } from "../support/shell.ts";

const shared = sharedInstance();
const RUNS = "/api/repos/workflow-runs";
const CANCELLING = { cancelling: true, forced: false };

async function cancelled(jobs = { build: job(), tidy: job({ needs: "build", if: "always()" }) }, files = {}) {
  const { instance, repository, runner } = await scene(shared);
  const { number } = await repository.start(workflow(jobs), files);
  const claimed = await runner.claim();
  const beat = (known) => runner.send("heartbeat", claimed.credential, known);
  await repository.post(`${RUNS}/cancel`, { number });
  return { instance, repository, runner, claimed, number, beat };
}

test.each([
  ["the API", ({ repository, number }) => repository.post(`${RUNS}/cancel`, { number, force: true })],
  [
    "the API, for one job",
    ({ repository, number }) => repository.post(`${RUNS}/cancel-job`, { number, job: "build", force: true }),
  ],
  [
    "the run's page",
    async ({ instance, repository, number }) => {
      const visitor = await instance.admin.browse();
      await visitor.open(`${repository.path}/run/${number}`);
      await visitor.press("Force cancel", {}, "details:not([open])");
    },
  ],
])("a cancellation that is forced through %s reaches the runner, and is not undone", async (_door, force) => {
  const made = await cancelled();
  const held = made.beat(CANCELLING);
  await force(made);
  expect(await held).toEqual({ cancel: true, force: true });
  await made.repository.post(`${RUNS}/cancel`, { number: made.number });
  expect(await made.beat({})).toEqual({ cancel: true, force: true });
});

test("a second click on Cancel forces nothing", async () => {
  const { instance, repository, runner } = await scene(shared);
  const { number } = await repository.start(workflow({ build: job(), tidy: job({ needs: "build", if: "always()" }) }));
  const build = await runner.claim();
  const visitor = await instance.admin.browse();
  const page = await visitor.open(`${repository.path}/run/${number}`);
  await visitor.press("Cancel");
  visitor.page = page;
  await visitor.press("Cancel");
  expect(await runner.send("heartbeat", build.credential)).toEqual({ cancel: true });
  await runner.report(build, "cancelled");
  expect((await runner.claim()).name).toBe("tidy");
});

test("forcing a call forces the jobs in it", async () => {
  const called = workflow({ build: job({ if: "always()" }) }, { on: "workflow_call" });
  const jobs = { call: { uses: `./${FOLDER}/called.yml` } };
  const { repository, number, beat } = await cancelled(jobs, { [`${FOLDER}/called.yml`]: called });
  await repository.post(`${RUNS}/cancel-job`, { number, job: "call", force: true });
  expect(await beat({})).toEqual({ cancel: true, force: true });
});

test("a forced job ends within a minute, even on a runner that ignores the force", async () => {
  await using instance = await Instance.start({ lease_seconds: 600 });
  const { repository, runner } = await scene({ instance });
  const { number } = await repository.start(workflow({ build: job() }));
  await runner.claim();
  await repository.post(`${RUNS}/cancel`, { number, force: true });
  await instance.passTime(MINUTE);
  expect((await repository.run(number)).state).toBe("cancelled");
});

test("the runner stops an always() step that is under way, starts no other, and still runs its own hooks", async () => {
  await using instance = await Instance.start();
  const [hooks, tidied] = ["hooks", "tidied"].map((name) => join(instance.root, name));
  await writeFiles(hooks, { "pre-exit": `#!/bin/sh\ntouch ${tidied}\n` });
  chmodSync(join(hooks, "pre-exit"), 0o755);
  instance.startRunner({ hooks });
  const repository = await instance.repository();
  const steps = [
    { run: "echo WORKING; sleep 600" },
    { if: "always()", run: "echo CLEANING; sleep 600" },
    { if: "always()", run: "echo FURTHER" },
  ];
  const run = await repository.start(workflow({ deploy: job({ steps }) }));
  const prints = (line) => until(`${line}`, async () => line.test(await repository.logs(run)));

  await prints(/^WORKING/m);
  await repository.post(`${RUNS}/cancel`, { number: run.number });
  await prints(/^CLEANING/m);
  await repository.post(`${RUNS}/cancel`, { number: run.number, force: true });
  expect((await repository.reaches(run.number)).state).toBe("cancelled");
  expect([await repository.logs(run), existsSync(tidied)]).toEqual([expect.not.stringContaining("FURTHER"), true]);
});
