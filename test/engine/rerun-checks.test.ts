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
