import { describe, expect, test } from "bun:test";
import { job, names, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();
const runOf = ({ contexts }) => Number(contexts.github.run_number);
const statesOf = async (repository) => (await repository.runs()).map(({ state }) => state).reverse();

describe.each([
  ["a workflow's", (concurrency) => workflow({ deploy: job() }, { concurrency })],
  ["a job's", (concurrency) => workflow({ deploy: job({ concurrency }) })],
])("%s concurrency group", (_level, withGroup) => {
  test("releases those that wait one at a time, in push order", async () => {
    const { repository, runner } = await scene(shared);
    for (const _ of [1, 2, 3]) await repository.start(withGroup("${{ github.head_ref || github.ref }}"));
    expect((await repository.run(3)).reason).toContain('"refs/heads/main", which run 1 holds');
    for (const number of [1, 2, 3]) {
      const claimed = await runner.claimAll();
      expect(claimed.map(runOf)).toEqual([number]);
      await runner.report(claimed[0]);
    }
  });

  test("with cancel-in-progress, stops the holder and starts once it has stopped", async () => {
    const { repository, runner } = await scene(shared);
    const text = withGroup({ group: "deploy", "cancel-in-progress": true });
    await repository.start(text);
    const first = await runner.claim();
    await repository.start(text);
    expect(await runner.send("heartbeat", first.credential)).toEqual({ cancel: true });
    expect(await runner.claim()).toBeNull();

    await runner.report(first, "cancelled");
    expect(runOf(await runner.claim())).toBe(2);
    expect(await statesOf(repository)).toEqual(["cancelled", "running"]);
  });

  test("with queue: single, keeps only the newest that waits", async () => {
    const { repository } = await scene(shared);
    for (const _ of [1, 2, 3]) await repository.start(withGroup({ group: "deploy", queue: "single" }));
    expect(await statesOf(repository)).toEqual(["queued", "cancelled", "waiting"]);
  });
});

test("a job that asks for its own workflow's group fails, rather than waiting for ever", async () => {
  const { repository } = await scene(shared);
  const run = await repository.start(workflow({ deploy: job({ concurrency: "Live" }) }, { concurrency: "live" }));
  expect(run.job("deploy")).toMatchObject({ state: "failed", reason: expect.stringContaining("wait forever") });
});

test.each([
  ["run", ["running", "queued", "queued"]],
  ["skip", ["running", "cancelled", "waiting"]],
  ["cancel", ["cancelling", "cancelled", "waiting"]],
])("intermediate: %s", async (intermediate, want) => {
  const { repository, runner } = await scene(shared);
  const text = workflow({ build: job() }, { reviewos: { intermediate } });
  await repository.start(text);
  await runner.claim();
  for (const _ of [2, 3]) await repository.start(text);
  expect(await statesOf(repository)).toEqual(want);
});

describe("concurrency-group", () => {
  const pipeline = (keys) => {
    return workflow({
      build: job(),
      deploy: job({ needs: "build", reviewos: { "concurrency-group": "live", ...keys } }),
    });
  };

  test.each([
    ["ordered", []],
    ["eager", [2]],
  ])("%s, when the later build finishes first", async (method, deployingFirst) => {
    const { repository, runner } = await scene(shared);
    for (const _ of [1, 2]) await repository.start(pipeline({ "concurrency-method": method }));
    const [earlier, later] = await runner.claimAll();
    await runner.report(later);
    const early = await runner.claimAll();
    expect(early.map(runOf)).toEqual(deployingFirst);

    await runner.report(earlier);
    expect([...early, ...(await runner.claimAll())]).toHaveLength(1);
  });

  test("an earlier run whose build fails gives up its place", async () => {
    const { repository, runner } = await scene(shared);
    for (const _ of [1, 2]) await repository.start(pipeline());
    const [earlier, later] = await runner.claimAll();
    await runner.report(later);
    expect((await repository.run(2)).job("deploy").reason).toContain("Waiting for run 1");
    await runner.report(earlier, "failed");
    expect(names(await runner.claimAll())).toEqual(["deploy"]);
  });

  test("its limit is exact across runs, under racing runners", async () => {
    const { repository } = await scene(shared);
    const text = workflow({
      shard: job({ reviewos: { parallelism: 8, "concurrency-group": "licence", concurrency: 3 } }),
    });
    for (const _ of [1, 2]) await repository.start(text);
    const runners = await Promise.all(Array.from({ length: 6 }, () => runnerFor(repository)));
    const sizes = [];
    for (let done = 0; done < 16; done += sizes.at(-1)) {
      const held = (await Promise.all(runners.map((runner) => runner.claimAll()))).flat();
      sizes.push(held.length || 100);
      await Promise.all(held.map((claimed) => runners[0].report(claimed)));
    }
    expect(sizes).toEqual([3, 3, 3, 3, 3, 1]);
  });
});
