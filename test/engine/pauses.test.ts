// Jobs that wait for a person, an event, a clock or another run.
import { describe, expect, test } from "bun:test";
import { FOLDER, job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";

const shared = sharedInstance();
const RUNS = "/api/repos/workflow-runs";
const HOUR = 3_600_000;

describe("a gate", () => {
  const fields = [
    { key: "target", type: "select", options: ["eu", "us"], required: true },
    { key: "dry", type: "boolean", default: false },
  ];
  const GATED = workflow({ gate: { reviewos: { block: { prompt: "Ship?", fields } } } });

  test.each([
    [{}, "required"],
    [{ target: "mars" }, "eu"],
    [{ target: "eu", dry: "perhaps" }, "true"],
    [{ target: "eu", wet: true }, "wet"],
  ])("stays shut on %j", async (inputs, mention) => {
    const { repository } = await scene(shared);
    await repository.start(GATED);
    await expect(repository.post(`${RUNS}/approve`, { number: 1, job: "gate", inputs })).rejects.toThrow(mention);
    expect((await repository.run(1)).state).toBe("waiting");
  });

  test("opens from its page, once, and records who opened it", async () => {
    const { repository } = await scene(shared);
    await repository.start(GATED);
    const visitor = await repository.caller.browse();
    await visitor.open(`${repository.path}/run/1`);
    await visitor.press("Open the gate", { "inputs.target": "us" });
    const opened = { state: "succeeded", opened_by: "acme", outputs: { target: "us", dry: "false" } };
    expect((await repository.run(1)).job("gate")).toMatchObject(opened);
    await expect(repository.post(`${RUNS}/approve`, { number: 1, job: "gate" })).rejects.toThrow("409");
  });

  test("is not opened by a token that may only start runs, nor by a job", async () => {
    const { instance, repository, runner } = await scene(shared);
    await repository.start(
      workflow({ gate: { reviewos: { block: "Ship?" } }, build: job({ permissions: "write-all" }) }),
    );
    const narrow = instance.admin.withToken({ scopes: { actions: "write" } });
    const ofJob = Object.assign(instance.admin.withToken({ scopes: {} }), {
      token: (await runner.claim()).contexts.github.token,
    });
    for (const caller of [narrow, ofJob]) {
      await expect(repository.as(caller).post(`${RUNS}/approve`, { number: 1, job: "gate" })).rejects.toThrow("403");
    }
  });
});

describe("a wait for an event", () => {
  const waiting = (keys, needs) => ({ needs, reviewos: { await: { event: "ready", ...keys } } });

  test("keeps an event that comes early, and takes a resend as nothing", async () => {
    const { repository, runner } = await scene(shared);
    await repository.start(workflow({ build: job(), first: waiting({}, "build"), second: waiting({}, "first") }));
    const send = () => repository.post(`${RUNS}/event`, { number: 1, event: "ready", key: "k", payload: { id: 7 } });
    expect([(await send()).duplicate, (await send()).duplicate]).toEqual([false, true]);
    await runner.drain();
    const run = await repository.run(1);
    expect([run.job("first").outputs, run.states.second]).toEqual([{ id: "7" }, "paused"]);
  });

  test.each([
    [{ timeout: "1h" }, "failed"],
    [{ timeout: "1h", "on-timeout": "continue" }, "succeeded"],
    [{}, "waiting"],
  ])("with %j, is %s an hour later", async (keys, want) => {
    const { instance, repository } = await scene(shared);
    await repository.start(workflow({ signal: waiting(keys) }));
    await instance.passTime(HOUR);
    expect((await repository.run(1)).state).toBe(want);
  });
});

describe("a trigger", () => {
  const on = { workflow_dispatch: { inputs: { level: { type: "number" } } } };
  const CHILD = { [`${FOLDER}/child.yml`]: workflow({ work: job() }, { on }) };
  const starting = (keys) => workflow({ start: { reviewos: { trigger: { workflow: "child.yml", ...keys } } } });
  const claimChild = (runner) => until("the triggered run's job", () => runner.claim());

  test.each(["succeeded", "failed"])("that is awaited ends as its run does: %s", async (outcome) => {
    const { repository, runner } = await scene(shared);
    const keys = { await: true, inputs: { level: 3 }, env: { FROM: "${{ github.run_number }}" }, metadata: { a: "b" } };
    await repository.start(starting(keys), CHILD);
    const work = await claimChild(runner);
    expect([work.contexts.inputs, work.env]).toEqual([{ level: 3 }, { FROM: "1" }]);
    expect((await repository.run(2)).metadata).toEqual({ a: "b" });
    expect((await repository.run(1)).state).toBe("running");
    await runner.report(work, outcome);
    expect((await repository.reaches(1)).state).toBe(outcome);
  });

  test("that is cancelled cancels its run", async () => {
    const { instance, repository } = await scene(shared);
    await repository.start(starting({ await: true }), CHILD);
    await instance.quiet();
    await repository.post(`${RUNS}/cancel`, { number: 1 });
    expect((await repository.reaches(2)).state).toBe("cancelled");
  });

  test("reaches a commit of the same owner's repository, and not another owner's", async () => {
    const { instance, repository } = await scene(shared);
    const sibling = await instance.repository();
    const foreign = await instance.user("other").repository({ isPrivate: false });
    const commit = await sibling.push(CHILD);
    await Promise.all([sibling.push({ later: "" }), foreign.push(CHILD)]);

    await repository.start(starting({ repository: `acme/${sibling.name}`, ref: "main", commit }));
    expect((await claimChild(await runnerFor(sibling))).contexts.github.sha).toBe(commit);
    await repository.start(starting({ repository: `other/${foreign.name}` }));
    expect((await repository.reaches(2)).job("start").reason).toContain("workflow_call_scope");
  });

  test("stops a loop at five deep", async () => {
    const { repository } = await scene(shared);
    const again = { reviewos: { trigger: { workflow: "ci.yml", await: true } } };
    await repository.start(workflow({ again }, { on: ["push", "workflow_dispatch"] }));
    expect((await repository.reaches(1)).state).toBe("failed");
    expect((await repository.run(6)).job("again").reason).toContain("5 deep");
    expect(await repository.runs()).toHaveLength(6);
  });
});

test("every kind of pause outlasts a restart", async () => {
  const { instance, repository, runner } = await scene(shared);
  const jobs = {
    gate: { reviewos: { block: "Ship?" } },
    clock: { reviewos: { await: { until: new Date(instance.app.now() + HOUR).toISOString() } } },
    signal: { reviewos: { await: { event: "ready" } } },
    child: { reviewos: { trigger: { workflow: "child.yml", await: true } } },
    barrier: { reviewos: { wait: true } },
  };
  const child = { [`${FOLDER}/child.yml`]: workflow({ work: job() }, { on: "workflow_dispatch" }) };
  await repository.start(workflow(jobs), child);
  await instance.restart();

  await repository.post(`${RUNS}/approve`, { number: 1, job: "gate" });
  await repository.post(`${RUNS}/event`, { number: 1, event: "ready" });
  await instance.passTime(HOUR);
  await runner.drain();
  expect((await repository.reaches(1)).state).toBe("succeeded");
});

test("a gate's select field that is left out is empty, and not its first option", async () => {
  const { repository, runner } = await scene(shared);
  const block = { prompt: "Where?", fields: [{ key: "region", type: "select", options: ["eu", "us"] }] };
  const { number } = await repository.start(workflow({ gate: { reviewos: { block } }, ship: job({ needs: "gate" }) }));
  await repository.post("/api/repos/workflow-runs/approve", { number, job: "gate" });
  expect((await runner.claim()).contexts.needs.gate.outputs).toEqual({ region: "" });
});
