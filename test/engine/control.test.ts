import { expect, test } from "bun:test";
import { job, names, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();
const RUNS = "/api/repos/workflow-runs";
const PIPELINE = workflow({ lint: job(), build: job(), test: job({ needs: "build" }), ship: job({ needs: "test" }) });

test.each([
  [{ scope: "all" }, ["lint", "build", "test", "ship"]],
  [{ scope: "failed" }, ["test", "ship"]],
  [{ scope: "job", job: "build" }, ["build", "test", "ship"]],
])("a re-run of %j is a new attempt at %j", async (choice, want) => {
  const { repository, runner } = await scene(shared);
  const { number } = await repository.start(PIPELINE);
  await runner.drain({ test: "failed" });
  await repository.post(`${RUNS}/rerun`, { number, ...choice });
  expect(await runner.drain()).toEqual(want);

  expect(await repository.run(number)).toMatchObject({ state: "succeeded", attempt: 2 });
  const first = await repository.run(number, 1);
  expect([first.state, first.states.test, first.states.ship]).toEqual(["failed", "failed", "skipped"]);
});

test("a re-run has the same file, and the outputs of the jobs that are kept", async () => {
  const { repository, runner } = await scene(shared);
  const { number } = await repository.start(PIPELINE);
  for (const claimed of await runner.claimAll()) await runner.report(claimed, "succeeded", { outputs: { id: "7" } });
  await expect(repository.post(`${RUNS}/rerun`, { number })).rejects.toThrow("409");
  await runner.drain({ test: "failed" });
  await repository.push({ ".github/workflows/ci.yml": null });

  await repository.post(`${RUNS}/rerun`, { number, scope: "failed" });
  const { contexts } = await runner.claim();
  expect([contexts.needs.build.outputs, contexts.github.run_attempt]).toEqual([{ id: "7" }, "2"]);
});

test("cancelling a run lets its always() jobs run, however often, and forcing it stops them", async () => {
  const { repository, runner } = await scene(shared);
  const jobs = { build: job(), ship: job({ needs: "build" }), tidy: job({ needs: "build", if: "always()" }) };
  const { number } = await repository.start(workflow(jobs));
  const build = await runner.claim();
  const heartbeat = runner.send("heartbeat", build.credential);
  await repository.post(`${RUNS}/cancel`, { number });
  expect(await heartbeat).toEqual({ cancel: true });
  await runner.report(build, "cancelled");
  expect((await repository.run(number)).states).toEqual({ build: "cancelled", ship: "cancelled", tidy: "queued" });

  await repository.post(`${RUNS}/cancel`, { number });
  expect((await repository.run(number)).states.tidy).toBe("queued");
  await repository.post(`${RUNS}/cancel`, { number, force: true });
  expect(await repository.run(number)).toMatchObject({ state: "cancelled", reason: "Cancelled by acme." });
});

test("cancelling one job leaves the others", async () => {
  const { repository, runner } = await scene(shared);
  const { number } = await repository.start(PIPELINE);
  await repository.post(`${RUNS}/cancel-job`, { number, job: "build" });
  expect(names(await runner.claimAll())).toEqual(["lint"]);
  expect((await repository.run(number)).states).toMatchObject({ build: "cancelled", test: "skipped" });
});
