import { expect, test } from "bun:test";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();
const retried = (retry) => workflow({ flaky: job({ reviewos: { retry } }) });

test.each([
  [1, { exit_status: 1 }, true],
  [{ attempts: 1, "exit-status": [137] }, { exit_status: 137 }, true],
  [{ attempts: 1, "exit-status": [137] }, { exit_status: 1 }, false],
  [{ attempts: 1, "exit-status": [137] }, { timed_out: true }, false],
  [{ attempts: 1, timeout: true }, { timed_out: true }, true],
  [{ attempts: 1, timeout: true }, { exit_status: 1 }, false],
  [{ attempts: 1, timeout: false }, { timed_out: true }, false],
])("retry %j after %j: %p", async (retry, report, isRetried) => {
  const { repository, runner } = await scene(shared);
  await repository.start(retried(retry));
  await runner.report(await runner.claim(), "failed", report);
  expect((await repository.run(1)).states.flaky).toBe(isRetried ? "queued" : "failed");
});

test("a job that must not run twice is not requeued when its runner is lost", async () => {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(retried({ "lost-runner": false }));
  await runner.claim();
  await instance.passTime(61_000);
  expect((await repository.run(1)).job("flaky")).toMatchObject({ state: "failed", attempt: 1 });
});

test.each([
  ["constant", [1, 1, 1]],
  ["linear", [1, 2, 3]],
  ["exponential", [1, 2, 4]],
])("%s backoff waits %j hours", async (backoff, want) => {
  const { instance, repository, runner } = await scene(shared);
  await repository.start(retried({ attempts: 3, delay: "1h", backoff }));
  const waits = [];
  for (let claimed = await runner.claim(); waits.length < 3; ) {
    await runner.report(claimed, "failed");
    let hours = 0;
    for (claimed = await runner.claim(); !claimed && hours < 9; claimed = await runner.claim()) {
      await instance.passTime(3_600_000);
      hours += 1;
    }
    waits.push(hours);
  }
  expect(waits).toEqual(want);
});

test("retry.manual refuses a re-run with its reason, whatever the scope", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(retried({ manual: "It charges the customer." }));
  await runner.drain({ flaky: "failed" });
  for (const scope of ["all", "failed"]) {
    const rerun = repository.post("/api/repos/workflow-runs/rerun", { number: 1, scope });
    await expect(rerun).rejects.toThrow("It charges the customer.");
  }
  expect((await repository.run(1)).attempt).toBe(1);
});

test("a job that fails while its call is being cancelled is not tried again once the call has ended", async () => {
  const { repository, runner } = await scene(shared);
  const called = workflow({ tidy: job({ if: "always()", reviewos: { retry: 2 } }) }, { on: "workflow_call" });
  const path = ".github/workflows/called.yml";
  await repository.start(workflow({ call: { uses: `./${path}` } }), { [path]: called });
  const claimed = await runner.claim();
  await repository.post("/api/repos/workflow-runs/cancel", { number: 1 });
  await runner.report(claimed, "failed");
  expect(await runner.claim()).toBeFalsy();
  expect((await repository.run(1)).state).toBe("cancelled");
});
