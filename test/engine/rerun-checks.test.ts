import { expect, test } from "bun:test";
import { judgeRequirement } from "../../src/forge/required-checks.ts";
import { Instance } from "../support/instance.ts";
import { job, workflow } from "../support/scene.ts";

test("a call that waits to be run again does not pass on the members that passed before", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const runner = await instance.stubRunner();
  const called = JSON.stringify({ on: "workflow_call", jobs: { lint: job(), unit: job({ needs: "lint" }) } });
  const text = workflow({ ci: { uses: "./.github/workflows/called.yml" } }, { concurrency: "one at a time" });
  const { number, sha } = await repository.start(text, { ".github/workflows/called.yml": called });
  const verdict = async () => {
    return judgeRequirement("ci", (await repository.get("/api/repos/checks", { sha })).checks).verdict;
  };
  await repository.post("/api/repos/workflow-runs/cancel-job", { number, job: "ci / unit" });
  await runner.drain();
  expect(await verdict()).toBe("failed");

  const ahead = await repository.start(text, { "other.txt": "holds the group" });
  await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "failed" });
  expect(await verdict()).toBe("pending");
  await repository.post("/api/repos/workflow-runs/cancel", { number });
  expect(await verdict()).toBe("failed");

  await runner.drain();
  await repository.reaches(ahead.number);
  await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "failed" });
  await runner.drain();
  expect(await verdict()).toBe("passed");
});

test("the jobs of a call that is run again wait with it for its group, and are cancelled with it", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const runner = await instance.stubRunner();
  const called = workflow({ ship: job() }, { on: "workflow_call" });
  const text = workflow({ deploy: { uses: "./.github/workflows/called.yml", concurrency: "production" } });
  const { number } = await repository.start(text, { ".github/workflows/called.yml": called });
  await runner.report(await runner.claim(), "failed");
  await repository.start(text, { "other.txt": "holds the group" });
  const holder = await runner.claim();

  const rerun = () => repository.post("/api/repos/workflow-runs/rerun", { number, scope: "failed" });
  await rerun();
  expect(await runner.claim()).toBeFalsy();
  await repository.post("/api/repos/workflow-runs/cancel-job", { number, job: "deploy" });
  expect((await repository.run(number)).state).toBe("cancelled");

  await rerun();
  await runner.report(holder);
  expect(await runner.drain()).toEqual(["deploy / ship"]);
  expect((await repository.run(number)).state).toBe("succeeded");
});
