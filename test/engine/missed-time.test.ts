import { describe, expect, test } from "bun:test";
import { awakeTimeout, DAY, HOUR, MINUTE, SECOND } from "../../src/common/time.ts";
import { isOnline, runnerNamed } from "../../src/fleet/runners.ts";
import { systemReadings } from "../../src/store/clock.ts";
import { Instance } from "../support/instance.ts";
import { FOLDER, job, scene, workflow } from "../support/scene.ts";

const YEAR = 365 * DAY;
const LAPSES = [
  ["a pause", (instance) => instance.pauseFor(2 * DAY)],
  ["a step forward", (instance) => instance.stepClock(YEAR)],
  ["a step back", (instance) => instance.stepClock(-YEAR)],
];

test("a process that does not run is not awake", () => {
  const read = systemReadings();
  const before = read();
  Bun.sleepSync(SECOND);
  expect(read().awake - before.awake).toBeLessThanOrEqual(SECOND / 2);
});

test("a runner's patience is not used up by its own pause, and does run out", async () => {
  using patience = awakeTimeout(200);
  Bun.sleepSync(300);
  await Bun.sleep(1);
  expect(patience.signal.aborted).toBe(false);
  await new Promise((resolve) => patience.signal.addEventListener("abort", resolve));
});

describe.each(LAPSES)("after %s", (_name, lapse) => {
  test("jobs keep their leases and their time, runners stay online, and real silence still counts", async () => {
    await using instance = await Instance.start();
    using _ = instance.holdClock();
    const { repository, runner } = await scene({ instance });
    const jobs = { a: job(), b: job(), unclaimed: job({ "runs-on": "elsewhere" }) };
    const { number } = await repository.start(workflow(jobs));
    const [first] = await runner.claimAll();
    lapse(instance);
    // A report settles the run before any sweep has.
    await runner.report(first);
    await instance.passTime(10 * SECOND);
    expect((await repository.run(number)).states).toEqual({ a: "succeeded", b: "running", unclaimed: "queued" });
    expect(isOnline(runnerNamed(instance.app.db, runner.name), instance.app.now())).toBe(true);

    await instance.passTime(MINUTE);
    expect((await repository.run(number)).job("b")).toMatchObject({ state: "queued", attempt: 2 });
  });

  test("a wait for an event has the time that it had left", async () => {
    await using instance = await Instance.start();
    const repository = await instance.repository();
    const { number } = await repository.start(
      workflow({ wait: { reviewos: { await: { event: "go", timeout: "1h" } } } }),
    );
    lapse(instance);
    await instance.passTime(50 * MINUTE);
    expect((await repository.run(number)).states.wait).toBe("paused");
    await instance.passTime(11 * MINUTE);
    expect((await repository.run(number)).states.wait).toBe("failed");
  });
});

test("a pause in the middle of a transaction moves no time in it", async () => {
  await using instance = await Instance.start();
  const { app } = instance;
  app.db.transaction(() => {
    const before = app.now();
    instance.pauseFor(HOUR);
    expect(app.now()).toBe(before);
  });
});

test("an environment's wait is served by a pause, and not by setting the clock", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  await repository.post("/api/repos/environments", { name: "live", wait_minutes: 30 });
  const { number } = await repository.start(workflow({ ship: job({ environment: "live" }) }));
  instance.stepClock(DAY);
  await instance.passTime(0);
  expect((await repository.run(number)).states.ship).toBe("paused");
  instance.pauseFor(HOUR);
  await instance.passTime(0);
  expect((await repository.run(number)).states.ship).toBe("queued");
});

test("a wait that was set while the clock was ahead ends in time after a restart", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  await repository.post("/api/repos/environments", { name: "live", wait_minutes: 30 });
  const jobs = { ship: job({ environment: "live" }), rest: { reviewos: { await: { duration: "30m" } } } };
  const { number } = await repository.start(workflow(jobs));
  await instance.restart(() => instance.stepClock(-YEAR));
  await instance.passTime(20 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ ship: "paused", rest: "paused" });
  await instance.passTime(11 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ ship: "queued", rest: "succeeded" });
});

test("a time limit and a wait for a runner still end when the clock went back while the server was down", async () => {
  await using instance = await Instance.start({ unclaimed_job_hours: 1, lease_seconds: 3600 });
  const repository = await instance.repository();
  const jobs = { slow: job({ "timeout-minutes": 30 }), stranded: job({ "runs-on": "absent" }) };
  const { number } = await repository.start(workflow(jobs));
  await (await instance.stubRunner()).claim();
  await instance.restart(() => instance.stepClock(-YEAR));
  await instance.passTime(29 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ slow: "running", stranded: "queued" });
  await instance.passTime(3 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ slow: "cancelling", stranded: "queued" });
  await instance.passTime(29 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ slow: "failed", stranded: "failed" });
});

test("the wait for a retry ends when a clock that had leapt ahead went back while the server was down", async () => {
  await using instance = await Instance.start();
  const { repository, runner } = await scene({ instance });
  const { number } = await repository.start(
    workflow({ flaky: job({ reviewos: { retry: { attempts: 1, delay: "1h" } } }) }),
  );
  await runner.report(await runner.claim(), "failed");
  instance.stepClock(YEAR);
  await instance.passTime(MINUTE);
  await instance.restart(() => instance.stepClock(-YEAR));
  await instance.passTime(50 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ flaky: "paused" });
  await instance.passTime(11 * MINUTE);
  expect((await repository.run(number)).states).toEqual({ flaky: "queued" });
});

test("a job that ended while the server was down is not taken to have run out of time", async () => {
  await using instance = await Instance.start();
  using _ = instance.holdClock();
  const { repository, runner } = await scene({ instance });
  const { number } = await repository.start(workflow({ build: job({ "timeout-minutes": 1 }) }));
  const claimed = await runner.claim();
  await instance.restart(() => instance.pauseFor(14 * MINUTE));
  await instance.passTime(3 * SECOND);
  await runner.report(claimed);
  expect((await repository.run(number)).state).toBe("succeeded");
});

test("a clock that is briefly years ahead deletes nothing, and one that stays there is believed", async () => {
  await using instance = await Instance.start({ run_retention_days: 30 });
  const { repository, runner } = await scene({ instance });
  for (let pushes = 0; pushes < 2; pushes++) await repository.start(workflow({ build: job() }));
  await runner.drain();
  instance.stepClock(3 * YEAR);
  await instance.passTime(HOUR);
  expect(await repository.runs()).toHaveLength(2);
  await instance.passTime(DAY);
  expect(await repository.runs()).toHaveLength(1);
});

describe("a daily schedule", () => {
  /** It is 03:00:10, and the schedule has just fired. */
  async function fired(instance) {
    instance.skipTime(DAY - (instance.app.now() % DAY) + 2 * HOUR);
    const repository = await instance.repository();
    await repository.push({
      [`${FOLDER}/ci.yml`]: workflow({ a: job() }, { on: { schedule: [{ cron: "0 3 * * *" }] } }),
    });
    const runsAfter = async (milliseconds) => {
      await instance.passTime(milliseconds);
      return (await repository.runs()).length;
    };
    expect(await runsAfter(3 * HOUR + 10 * SECOND - (instance.app.now() % DAY))).toBe(1);
    return runsAfter;
  }

  test.each([
    ["while the server runs", (instance) => instance.stepClock(-YEAR)],
    ["while it is down", (instance) => instance.restart(() => instance.stepClock(-YEAR))],
  ])("goes on once a clock that was ahead is put right %s", async (_when, putRight) => {
    await using instance = await Instance.start();
    const runsAfter = await fired(instance);
    instance.stepClock(YEAR);
    const caughtUp = await runsAfter(0);
    await putRight(instance);
    expect([await runsAfter(HOUR), await runsAfter(23 * HOUR)]).toEqual([caughtUp, caughtUp + 1]);
  });

  test("does not fire again when the clock is set back across it", async () => {
    await using instance = await Instance.start();
    const runsAfter = await fired(instance);
    instance.stepClock(-HOUR);
    expect([await runsAfter(0), await runsAfter(HOUR - 5 * SECOND), await runsAfter(DAY)]).toEqual([1, 1, 2]);
  });

  test("does not catch up on a year that the clock only seemed to lose", async () => {
    await using instance = await Instance.start();
    const runsAfter = await fired(instance);
    instance.stepClock(-YEAR);
    await runsAfter(MINUTE);
    instance.stepClock(YEAR);
    expect([await runsAfter(MINUTE), await runsAfter(DAY)]).toEqual([1, 2]);
  });
});

test("an event that was stored while the clock was ahead is delivered once it is put right", async () => {
  await using instance = await Instance.start();
  const { db, outbox } = instance.app;
  const heard = [];
  outbox.subscribe(crypto.randomUUID(), "test.event", ({ id }) => void heard.push(id));
  instance.stepClock(YEAR);
  instance.app.clock.check();
  const dueAt = instance.app.now() + MINUTE;
  const id = db.insert("outbox", { repositoryId: 1, type: "test.event", payload: "{}", failures: 1, dueAt });
  instance.stepClock(-YEAR);
  await instance.passTime(MINUTE);
  expect(heard).toEqual([id]);
});
