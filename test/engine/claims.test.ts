import { describe, expect, spyOn, test } from "bun:test";
import { HOUR, MINUTE, SECOND } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { job, names, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";

const shared = sharedInstance();
const ONE_JOB = workflow({ build: job() });
const legs = (count) => ({ matrix: { n: Array.from({ length: count }, (_, index) => index) } });

test("racing runners each get a different job, and every job goes to one", async () => {
  const { repository } = await scene(shared);
  const runners = await Promise.all(Array.from({ length: 6 }, () => runnerFor(repository)));
  const run = await repository.start(workflow({ build: job({ strategy: legs(30) }) }));
  const taken = (await Promise.all(runners.map((runner) => runner.claimAll()))).flat();
  expect(taken.map(({ id }) => id).sort()).toEqual(run.jobs.map(({ id }) => id).sort());
});

test("a claim that is waiting is answered by the push", async () => {
  const { repository, runner } = await scene(shared);
  const claim = runner.claim(60);
  const { sha } = await repository.start(ONE_JOB);
  const { contexts } = await claim;
  expect(contexts.github).toMatchObject({ sha, ref: "refs/heads/main", event_name: "push", actor: "acme" });
  expect(contexts.github.event).toMatchObject({
    after: sha,
    head_commit: { id: sha, message: "Change files" },
    repository: { full_name: `acme/${repository.name}`, default_branch: "main" },
    sender: { login: "acme" },
  });
});

test("a report that is sent again changes nothing, and ends the job's token", async () => {
  const { instance, repository, runner } = await scene(shared);
  const { number } = await repository.start(ONE_JOB);
  const claimed = await runner.claim();
  const useToken = () => {
    const headers = { authorization: `Bearer ${claimed.contexts.github.token}` };
    return fetch(`${instance.url}${repository.path}/info/refs?service=git-upload-pack`, { headers });
  };
  expect((await useToken()).status).toBe(200);

  await runner.report(claimed, "succeeded", { outputs: { answer: "42" } });
  await runner.report(claimed, "failed");
  expect((await repository.run(number)).job("build")).toMatchObject({ state: "succeeded", outputs: { answer: "42" } });
  expect((await useToken()).status).toBe(401);
});

test("a heartbeat keeps the lease, and silence loses it", async () => {
  const { instance, repository, runner } = await scene(shared);
  using _ = instance.holdClock();
  const { number } = await repository.start(ONE_JOB);
  const claimed = await runner.claim();

  await instance.passTime(50 * SECOND);
  const leaseEnd = () =>
    instance.app.db.column("SELECT leaseExpiresAt FROM jobs WHERE id = $id", { id: claimed.id })[0];
  const firstEnd = leaseEnd();
  const heartbeat = runner.send("heartbeat", claimed.credential).catch((error) => error.message);
  await until("the heartbeat to arrive", () => leaseEnd() > firstEnd);
  await instance.passTime(50 * SECOND);
  expect((await repository.run(number)).job("build")).toMatchObject({ state: "running", attempt: 1 });

  await instance.passTime(11 * SECOND);
  expect((await repository.run(number)).job("build")).toMatchObject({ state: "queued", attempt: 2 });
  expect(await heartbeat).toContain("409");
  await expect(runner.report(claimed)).rejects.toThrow("409 This attempt has ended as failed");
});

test("a job fails once it has lost three runners", async () => {
  const { instance, repository, runner } = await scene(shared);
  const { number } = await repository.start(ONE_JOB);
  for (const _ of [1, 2, 3]) {
    expect(await runner.claim()).not.toBeNull();
    await instance.passTime(61 * SECOND);
  }
  const run = await repository.run(number);
  expect([run.state, run.job("build").reason]).toEqual(["failed", expect.stringContaining("3 runners stopped")]);
});

test("the server stops a job whose runner lets it run past its timeout", async () => {
  await using instance = await Instance.start({ lease_seconds: 3600 });
  const { repository, runner } = await scene({ instance });
  const { number } = await repository.start(workflow({ build: job({ "timeout-minutes": 1 }) }));
  const claimed = await runner.claim();

  await instance.passTime(2 * MINUTE);
  expect(await runner.send("heartbeat", claimed.credential)).toEqual({ cancel: true });
  await instance.passTime(7 * MINUTE);
  const { state, reason } = (await repository.run(number)).job("build");
  expect([state, reason]).toEqual(["failed", expect.stringContaining("limit of 1 minute")]);
});

test("max-parallel is exact", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ build: job({ strategy: { ...legs(5), "max-parallel": 2 } }) }));
  const first = await runner.claimAll();
  expect(names(first)).toEqual(["build (0)", "build (1)"]);
  await runner.report(first[1]);
  expect(names(await runner.claimAll())).toEqual(["build (2)"]);
});

test.each([
  ["a label in another case", "Linux", true],
  ["a list", ["linux", "gpu"], true],
  ["a list with a label that it lacks", ["linux", "arm"], false],
  ["a mapping", { labels: "gpu" }, true],
  ["an expression that gives a list", `\${{ fromJSON('["linux", "gpu"]') }}`, true],
  ["another group", { group: "elsewhere", labels: "gpu" }, false],
])("runs-on as %s", async (_name, runsOn, isTaken) => {
  const { repository, runner } = await scene(shared, { labels: ["linux", "gpu"] });
  await repository.start(workflow({ build: job({ "runs-on": runsOn }) }));
  expect((await runner.claim()) !== null).toBe(isTaken);
});

test("a runner that speaks another protocol is told so", async () => {
  const headers = { "reviewos-protocol": "99" };
  expect((await fetch(`${shared.instance.url}/api/runner/claim`, { method: "POST", headers })).status).toBe(426);
});

test("a queued job says why it waits", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const { number } = await repository.start(workflow({ first: job(), second: job() }));
  const reason = async () => (await repository.run(number)).job("second").reason;
  const fleet = (fields) => instance.admin.post("/api/instance/fleet", fields);
  expect(await reason()).toContain("No runners have connected");

  await runnerFor(await instance.repository());
  expect(await reason()).toContain("No runner is in scope");

  await instance.stubRunner({ labels: ["arm", "gpu"] });
  expect(await reason()).toBe('No runner has the label "ubuntu-latest". The labels that exist are "arm" and "gpu".');

  const runner = await instance.stubRunner();
  await fleet({ operation: "disable-runner", runner: runner.name });
  expect(await runner.claim()).toBeNull();
  expect(await reason()).toContain("Every matching runner is disabled");

  await fleet({ operation: "enable-runner", runner: runner.name });
  await runner.claim();
  expect(await reason()).toBe("Every matching runner is busy.");
});

describe("a machine that the instance does not have", () => {
  const MIXED = workflow({
    test: job({ "runs-on": "${{ matrix.os }}", strategy: { matrix: { os: ["ubuntu-latest", "Windows-2025"] } } }),
  });

  test("is skipped if the repository names its label", async () => {
    const { repository, runner } = await scene(shared);
    await repository.post("/api/repos/workflows/settings", { skipped_labels: ["windows-*"] });
    const { number } = await repository.start(MIXED);
    await runner.drain();
    const run = await repository.run(number);
    expect(run.state).toBe("succeeded");
    expect(run.job("test (Windows-2025)")).toMatchObject({
      state: "skipped",
      reason: expect.stringContaining("settings"),
    });
  });

  test("otherwise fails its job after 24 hours", async () => {
    const { instance, repository, runner } = await scene(shared);
    const { number } = await repository.start(MIXED);
    await runner.drain();
    await instance.passTime(23 * HOUR);
    expect((await repository.run(number)).state).toBe("running");
    await instance.passTime(HOUR);
    const { state, reason } = (await repository.run(number)).job("test (Windows-2025)");
    expect([state, reason]).toEqual(["failed", expect.stringContaining('No runner has the label "windows-2025"')]);
  });
});

test("one new job wakes one of the runners that are waiting", async () => {
  const { instance, repository } = await scene(shared);
  const runners = await Promise.all(Array.from({ length: 10 }, () => runnerFor(repository)));
  using waits = spyOn(instance.app.signals, "next");
  const claims = runners.map((runner) => runner.claim(60));
  await until("every claim to be held", () => waits.mock.calls.length >= runners.length);

  using attempts = spyOn(instance.app.db, "batched");
  await repository.start(workflow({ build: job() }));
  expect((await Promise.race(claims)).name).toBe("build");
  expect(attempts).toHaveBeenCalledTimes(1);

  await repository.start(workflow({ rest: job({ reviewos: { parallelism: runners.length - 1 } }) }));
  expect(new Set((await Promise.all(claims)).map(({ id }) => id)).size).toBe(runners.length);
});

test("a claim that is repeated with its nonce gets the same job, and the first credential stops working", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ one: job(), two: job() }));
  const claim = async (nonce) => (await runner.send("claim", runner.token, { nonce, wait_seconds: 0 })).job;
  const lost = await claim("first");
  const again = await claim("first");
  const other = await claim("second");
  expect(names([lost, again, other])).toEqual(["one", "one", "two"]);
  await expect(runner.report(lost)).rejects.toThrow("401");
  await runner.report(again);
  expect((await repository.run(1)).job("one")).toMatchObject({ state: "succeeded", attempt: 1 });
});
