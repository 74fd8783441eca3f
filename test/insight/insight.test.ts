import { afterEach, beforeEach, expect, test } from "bun:test";
import fc from "fast-check";
import { TOLERATED } from "../../runner/steps/run-step.ts";
import { DAY, HOUR, MINUTE } from "../../src/common/time.ts";
import { recordRun } from "../../src/insight/record.ts";
import { histogramOf, merge, percentile } from "../../src/insight/tally.ts";
import { Instance } from "../support/instance.ts";
import { WORKFLOW, workflow } from "../support/project.ts";
import { Tested } from "../test-results/reports.ts";

let instance, project, runner;
beforeEach(async () => {
  instance = await Instance.start({ lease_seconds: 3600 });
  instance.holdClock();
  // Early in a day, so that no test crosses midnight by chance.
  instance.skipTime(DAY - (Date.now() % DAY) + HOUR);
  project = await Tested.create(instance, { [WORKFLOW]: workflow("workflow_dispatch") });
  runner = await instance.stubRunner({ capacity: 2 });
});
afterEach(() => instance.stop());

async function finish({ waits = 0, takes = 0, outcome = "succeeded", step, tests }) {
  instance.skipTime(waits * MINUTE);
  const job = await runner.claim();
  instance.skipTime(takes * MINUTE);
  if (step) {
    await runner.send("logs", job.credential, {
      chunk: 0,
      blocks: [],
      steps: [
        { number: 1, name: "Allowed to fail", state: "failed", reason: TOLERATED },
        { number: 2, name: step, state: "failed" },
      ],
    });
  }
  if (tests) {
    await runner.send("tests/ingest", job.credential, { suite: "unit", key: "k", format: "json", report: tests });
  }
  await runner.report(job, outcome);
  await instance.quiet();
}

async function run(how, where = project) {
  await where.post("/api/repos/workflows/dispatch", { workflow: "ci.yml" });
  await finish(how);
}

test("a percentile is within 2% of the exact one", () => {
  const times = fc.array(fc.integer({ min: 100, max: DAY }), { minLength: 1 });
  fc.assert(
    fc.property(times, fc.constantFrom(0.5, 0.95), (all, share) => {
      const exact = all.toSorted((a, b) => a - b)[Math.ceil(share * all.length) - 1];
      const estimate = percentile(all.map(histogramOf).reduce(merge, []), share);
      expect(Math.abs(estimate - exact)).toBeLessThanOrEqual(exact * 0.02 + 0.5);
    }),
  );
  expect(percentile([], 0.5)).toBeNull();
});

test("counts, rates, durations, waits and failing steps, each attempt once", async () => {
  await run({ waits: 1, takes: 2 });
  await run({ waits: 1, takes: 4, outcome: "failed", step: "<marquee>Lint" });
  await project.post("/api/repos/workflow-runs/rerun", { number: 2, scope: "failed" });
  await finish({ waits: 5, takes: 10 });
  await project.post("/api/repos/workflows/dispatch", { workflow: "ci.yml" });
  await project.post("/api/repos/workflow-runs/cancel", { number: 3 });
  await instance.quiet();
  recordRun(instance.app, { runId: 2, attempt: 1, to: "failed" });

  const { total, failures, days, utilisation } = await project.get("/api/repos/insight", { days: 7 });
  expect(total).toMatchObject({
    runs: 4,
    succeeded: 2,
    failed: 1,
    cancelled: 1,
    success_rate: 2 / 3,
    retry_rate: 1 / 4,
    jobs: 3,
  });
  const minutes = ["duration_p50_ms", "duration_p95_ms", "wait_p50_ms", "wait_p95_ms"].map((name) =>
    Math.round(total[name] / MINUTE),
  );
  expect([...minutes, Math.round(total.minutes)]).toEqual([4, 10, 1, 5, 16]);
  expect(failures).toMatchObject([{ job: "test", step: "<marquee>Lint", failures: 1 }]);
  expect([days.map(({ runs }) => runs), utilisation]).toEqual([[0, 0, 0, 0, 0, 0, 4], []]);

  const { text, html } = await (await instance.admin.browse()).open(`${project.path}/insight`);
  expect(text).toMatch(/Success rate66\.7%.*<marquee>Lint/s);
  expect(html).not.toContain("<marquee");
});

test("a report keeps to its window, workflow and repository, and the instance's is for administrators", async () => {
  const member = instance.user("member");
  const other = await member.repository();
  await other.push({ [WORKFLOW]: workflow("workflow_dispatch") });
  await project.change("main", { ".github/workflows/idle.yml": workflow("workflow_dispatch") });
  await run({ takes: 1 });
  await run({ takes: 3 }, other);
  instance.skipTime(7 * DAY);

  const runs = async (fields) => (await project.get("/api/repos/insight", fields)).total.runs;
  expect([await runs({ days: 7 }), await runs({ days: 8 }), await runs({ workflow: "idle.yml" })]).toEqual([0, 1, 0]);
  const { owners, repositories } = await instance.admin.get("/api/instance/insight");
  expect(owners.map(({ owner, minutes }) => [owner, Math.round(minutes)])).toEqual([
    ["member", 3],
    ["acme", 1],
  ]);
  expect(repositories[0].repository).toBe(`member/${other.name}`);
  await expect(member.get("/api/instance/insight")).rejects.toThrow("403");
  await expect(project.as(member).get("/api/repos/insight")).rejects.toThrow("404");
});

test("waits and utilisation are by pool and queue, and outlive the runner", async () => {
  const { db } = instance.app;
  const queueId = db.insert("queues", { poolId: db.insert("pools", { name: "linux", createdAt: 0 }), name: "large" });
  db.update("runners", { name: runner.name }, { queueId });
  for (const _minute of [1, 2]) await instance.passTime(MINUTE);
  await run({ takes: 1 });
  db.run("DELETE FROM runners");

  const { queues, pools, utilisation } = await instance.admin.get("/api/instance/insight");
  expect([queues, pools]).toMatchObject([[{ pool: "linux", queue: "large", jobs: 1 }], [{ pool: "linux", jobs: 1 }]]);
  expect(utilisation[0].share).toBeCloseTo(1 / 4, 1);
  expect((await (await instance.admin.browse()).open("/instance/insight")).text).toContain("linux › large");
});

test("a run is put down to flaky tests only if they were known, and nothing else failed", async () => {
  const failing = (...names) => ({ outcome: "failed", tests: names.map((name) => ({ name, result: "failed" })) });
  await run(failing("shaky"));
  await project.record({ shaky: { retries: 1 } });
  await run(failing("shaky"));
  await run(failing("shaky", "broken"));
  await run({ ...failing("shaky"), step: "Build" });
  await run({ outcome: "failed" });
  expect((await project.get("/api/repos/insight")).total).toMatchObject({ failed: 5, failed_by_flaky_tests: 1 });
});

test("a failure is put down to a flaky test once its own commit shows the flake, in either order", async () => {
  const flakes = async () => (await project.get("/api/repos/insight")).total.failed_by_flaky_tests;
  await run({ outcome: "failed", tests: [{ name: "first", result: "failed" }] });
  expect(await flakes()).toBe(0);
  await project.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "failed" });
  await finish({ tests: ["first", "second"].map((name) => ({ name, result: "passed" })) });
  expect(await flakes()).toBe(1);
  await run({ outcome: "failed", tests: [{ name: "second", result: "failed" }] });
  expect(await flakes()).toBe(2);
  await project.quarantine("second");
  await run({ outcome: "failed", tests: [{ name: "second", result: "failed" }] });
  expect(await flakes()).toBe(3);
});

test("a job that may fail is not among the failures", async () => {
  await project.change("main", { [WORKFLOW]: workflow("workflow_dispatch", { test: { "continue-on-error": true } }) });
  await run({ outcome: "failed", step: "Try" });
  expect(await project.get("/api/repos/insight")).toMatchObject({ total: { succeeded: 1 }, failures: [] });
});

test("charts have axes, values and a trend, and headlines are compared with the window before", async () => {
  await run({ takes: 2 });
  await run({ takes: 2, outcome: "failed" });
  instance.skipTime(14 * DAY);
  await run({ takes: 4 });
  const { total, previous, workflows } = await project.get("/api/repos/insight", { days: 14 });
  expect([total.runs, previous.runs, workflows[0].runs]).toEqual([1, 2, 1]);
  expect((await project.get("/api/repos/insight", { days: 13 })).previous.runs).toBe(2);
  expect((await project.get("/api/repos/insight", { days: 7 })).previous.runs).toBe(0);

  const { document, html } = await (await instance.admin.browse()).open(`${project.path}/insight?days=14`);
  const texts = (within, selector) => [...within.querySelectorAll(selector)].map((each) => each.textContent);
  expect(texts(document, ".change").slice(0, 3)).toEqual(["▼ down 50%", "▲ up 50 points", "no change"]);
  expect(texts(document, "[data-verdict=worse]")[0]).toMatch(/^▲ up (9\d|10\d)%$/);
  const [runs, , , minutes] = document.querySelectorAll(".chart");
  const today = new Date(instance.app.now()).toISOString().slice(0, 10);
  expect([texts(runs, ".tick"), texts(runs, ".value")]).toEqual([["0", "1"], ["1"]]);
  expect(texts(runs, ".date")).toHaveLength(3);
  expect(texts(runs, "tbody tr:first-child td")).toEqual([today, "0", "1", "0"]);
  expect(runs.querySelector("svg").getAttribute("aria-label")).toContain(`The highest is 1, on ${today}.`);
  expect(minutes.querySelector("polyline").getAttribute("points").split(" ")).toHaveLength(8);
  expect(html).not.toMatch(/ style=|NaN/);
});
