import { expect, test } from "bun:test";
import { HOUR, MINUTE } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { StubRunner } from "../support/stub-runner.ts";
import { poolScene } from "./support.ts";

const shared = sharedInstance();

async function gauge({ admin }, series) {
  const lines = (await admin.get("/api/metrics")).split("\n");
  return Number(lines.find((line) => line.startsWith(`reviewos_ci_${series} `))?.split(" ")[1]);
}

test("a runner's state follows from what it has done", async () => {
  const { instance, repository, change, runners } = await poolScene(shared.instance);
  const state = async () => (await runners())[0].lifecycle;
  const { token } = await change("create-runner", { runner: "watched" });
  expect(await state()).toBe("never-seen");
  const runner = await StubRunner.register(instance.url, token);
  expect(await state()).toBe("idle");

  await repository.start(workflow({ build: job() }));
  using _ = instance.holdClock();
  const claimed = await runner.claim();
  instance.skipTime(30_000);
  const { text } = await (await instance.admin.browse()).open("/instance/fleet");
  expect(text).toMatch(new RegExp(`runningfor 3\\ds.*acme/${repository.name} run 1: build`));
  await change("stop-runner", { runner: "watched" });
  expect(await state()).toBe("stopping");
  await runner.report(claimed);
  expect(await runner.send("claim", token, { wait_seconds: 30 })).toEqual({ job: null, stop: true });

  await instance.passTime(3 * MINUTE);
  expect(await state()).toBe("stopped");
  await StubRunner.register(instance.url, token);
  await runner.send("leave", token, { stage: "gone", hand_back: [] });
  expect(await state()).toBe("stopped");
  await StubRunner.register(instance.url, token);
  await instance.passTime(4 * MINUTE);
  expect(await state()).toBe("lost");
  await change("stop-runner", { runner: "watched" });
  expect(await state()).toBe("lost");
  await StubRunner.register(instance.url, token);
  expect(await state()).toBe("idle");
  await change("disable-runner", { runner: "watched" });
  expect(await state()).toBe("disabled");
});

test("each change that the fleet's page shows is signalled, and a forced stop loses no runner", async () => {
  const { instance, repository, change, runners } = await poolScene(shared.instance);
  const { signals } = instance.app;
  // The sweep sends the same signal, so its own do not count.
  async function signalled(act) {
    const heard = [];
    const stop = signals.listen("runners", () => heard.push(new Error().stack));
    const result = await act();
    stop();
    expect(heard.filter((stack) => !stack.includes("background/fleet"))).not.toEqual([]);
    return result;
  }
  const { token } = await signalled(() => change("create-runner", { runner: "followed" }));
  const runner = await signalled(() => StubRunner.register(instance.url, token));
  await signalled(() => repository.start(workflow({ a: job(), b: job() })));
  const first = await signalled(() => runner.claim());
  await signalled(() => runner.report(first));
  await runner.claim();
  await signalled(() => change("stop-runner", { runner: "followed", force: true }));
  expect(await runners()).toMatchObject([{ lifecycle: "stopping" }]);
  await signalled(() => runner.send("leave", token, { stage: "draining", hand_back: [] }));
  await signalled(() => runner.send("leave", token, { stage: "gone", hand_back: [] }));
  expect(await runners()).toMatchObject([{ lifecycle: "stopped" }]);
  await signalled(() => repository.post("/api/repos/workflow-runs/cancel", { number: 1 }));

  let sweeps = 0;
  const stop = signals.listen("runners", () => sweeps++);
  await instance.passTime(MINUTE);
  stop();
  expect(sweeps).toBeGreaterThan(0);
});

test("a runner that goes quiet mid-job is lost, its job is requeued, and in the end it is forgotten", async () => {
  const { instance, repository, enrol, runners } = await poolScene(shared.instance);
  const quiet = await enrol();
  await repository.start(workflow({ build: job() }));
  await quiet.claim();
  await instance.passTime(MINUTE);
  expect(await runners()).toMatchObject([{ lifecycle: "lost", jobs: [] }]);
  expect((await repository.run(1)).jobs).toMatchObject([{ state: "queued", attempt: 2 }]);
  await instance.passTime(HOUR);
  expect(await runners()).toEqual([]);
  await expect(quiet.claim()).rejects.toThrow("401");
});

test("a forced stop requeues the job, and the stopped runner gets neither it nor a say", async () => {
  const { repository, change, enrol } = await poolScene(shared.instance);
  const runner = await enrol();
  await repository.start(workflow({ build: job() }));
  const claimed = await runner.claim();
  await change("stop-runner", { runner: runner.name, force: true });
  await expect(runner.report(claimed)).rejects.toThrow("Its runner was stopped, so the job was queued again");
  expect(await runner.claim()).toBeNull();
  expect(await (await enrol()).drain()).toEqual(["build"]);
  expect((await repository.run(1)).state).toBe("succeeded");
});

test("a drained queue finishes what it holds and keeps the rest waiting, with the reason", async () => {
  const { instance, repository, pool, change, enrol } = await poolScene(shared.instance);
  const runner = await enrol();
  await repository.start(workflow({ first: job(), second: job() }));
  const claimed = await runner.claim();
  await change("pause-queue", { queue: "main", reason: "New disks" });
  await runner.report(claimed);
  expect(await runner.claim()).toBeNull();
  expect((await repository.run(1)).jobs).toMatchObject([
    { state: "succeeded" },
    { state: "queued", reason: 'The queue "main" is paused: New disks' },
  ]);
  expect(await gauge(instance, `queue_paused{queue="main",pool="${pool}"}`)).toBe(1);
  await expect(change("delete-queue", { queue: "main" })).rejects.toThrow("still has runners");
});

test("metrics are there at zero, and follow jobs to their queue even when its runners have gone", async () => {
  await using instance = await Instance.start();
  const { repository, pool, enrol } = await poolScene(instance);
  const series = (await instance.admin.get("/api/metrics")).split("\n").filter((line) => /^\w+\{.*queue=/.test(line));
  expect(series.map((line) => line.at(-1)).join("")).toBe("0".repeat(2 * (4 + 7)));
  await expect(instance.anonymous.get("/api/metrics")).rejects.toThrow("401");
  await expect(instance.user("someone").get("/api/metrics")).rejects.toThrow("403");

  const runner = await enrol({ tags: { gpu: "small" } });
  const impossible = job({ reviewos: { agents: { gpu: "large" } } });
  const run = await repository.start(workflow({ first: job(), second: job(), impossible }));
  expect(run.job("impossible").reason).toContain('has the tags "gpu=large"');
  const claimed = await runner.claim();
  instance.skipTime(20_000);
  const main = `queue="main",pool="${pool}"`;
  for (const name of [`jobs_waiting{${main}}`, `jobs_running{${main}}`, `runners{${main},lifecycle="running"}`]) {
    expect([name, await gauge(instance, name)]).toEqual([name, 1]);
  }
  expect(await gauge(instance, 'jobs_waiting{queue="unassigned"}')).toBe(1);
  expect(await gauge(instance, `jobs_oldest_waiting_seconds{${main}}`)).toBeGreaterThanOrEqual(20);

  await runner.report(claimed);
  await runner.send("leave", runner.token, { stage: "gone" });
  expect(await gauge(instance, `runners{${main},lifecycle="idle"}`)).toBe(0);
  expect(await gauge(instance, `jobs_waiting{${main}}`)).toBe(1);
});

test("an autoscaler's credential is good for its one job, and only the latest one is", async () => {
  const { instance, repository, token } = await poolScene(shared.instance);
  const scaler = new StubRunner(instance.url);
  const poll = (fields) => scaler.send("waiting", token, { profile: { labels: ["ubuntu-latest"] }, ...fields });
  const held = poll({ version: (await poll()).version, wait_seconds: 60 });
  const { jobs } = await repository.start(workflow({ first: job(), second: job(), other: job({ "runs-on": "gpu" }) }));
  await held;
  const [first, second] = jobs.map(({ id }) => id);
  expect((await poll()).waiting).toEqual([first, second]);

  const reserve = async () => (await scaler.send("reserve", token, { job: second, name: "pod" })).token;
  const withdrawn = await reserve();
  const latest = await reserve();
  expect((await repository.run(1)).job("second").reason).toBe('The runner "pod" is starting.');
  await expect(StubRunner.register(instance.url, withdrawn)).rejects.toThrow("401");
  const runner = await StubRunner.register(instance.url, latest);
  const claimed = await runner.claim();
  expect(await poll()).toMatchObject({ waiting: [first], running: [second] });
  expect(await runner.send("claim", latest)).toEqual({ job: null, stop: true });
  await runner.report(claimed);
  await instance.passTime(0);
  await expect(runner.claim()).rejects.toThrow("401");
});
