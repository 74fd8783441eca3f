import { expect, test } from "bun:test";
import { MINUTE } from "../../src/common/time.ts";
import { runnerScene } from "../isolation/support.ts";
import { Instance } from "../support/instance.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { ci, inside, RUNS, rerun, showJob, TerminalUser } from "./support.ts";

const shared = sharedInstance({ lease_seconds: 7200 });

const whyGone = ({ repository }, run) => {
  return until("its machine to go", async () => {
    const { machine } = await showJob(repository, run.job("test"));
    return machine.kept_until === null && machine.obstacle;
  });
};
const isEmptied = (scene) => until("its files to go", () => scene.jobFolders().length === 0);

test("a failed job's machine holds no slot, is kept for 30 minutes, and then goes with its files", async () => {
  const scene = await runnerScene(shared.instance, { capacity: 1 });
  const run = await scene.finish("echo kept > file; false");
  expect((await scene.finish("test ! -e file")).state).toBe("succeeded");
  await shared.instance.passTime(28 * MINUTE);
  expect((await showJob(scene.repository, run.job("test"))).machine.takes_shells).toBe(true);
  await shared.instance.passTime(2 * MINUTE);
  expect(await whyGone(scene, run)).toBe("Its machine has gone: its time was up.");
  await isEmptied(scene);
  const { stderr } = await ci(scene.repository, ["shell", run.number]);
  expect(stderr).toMatch(/no machine to open a shell on.*its time was up.*Re-run and hold/);
});

test("the oldest make way within the disk budget, and one that is over it alone displaces nobody", async () => {
  const scene = await runnerScene(shared.instance, { keep_mib: 5 });
  const fill = (mib) => scene.finish(`head -c ${mib}M /dev/urandom > big; false # ${crypto.randomUUID()}`);
  const [first, second] = [await fill(3), await fill(3)];
  expect(await whyGone(scene, first)).toMatch(/later failures needed the 5 MiB/);
  expect(await whyGone(scene, await fill(6))).toMatch(/it took 6.* MiB, over the 5 MiB/);
  expect((await inside(scene.repository, second.number, "ls")).output).toContain("big");
});

test("it goes when the job is run again from its start, and when the run is deleted", async () => {
  const scene = await runnerScene(shared.instance);
  const run = await scene.finish('test "$GITHUB_RUN_ATTEMPT" = 2');
  await rerun(scene.repository, run.number, {});
  await isEmptied(scene);
  await scene.repository.post(`${RUNS}/delete`, { number: (await scene.finish("false")).number });
  await isEmptied(scene);
});

test("it outlasts a restart of the server, which closes its shells", async () => {
  await using instance = await Instance.start();
  const scene = await runnerScene(instance);
  const { number } = await scene.finish("echo kept > file; false");
  await using person = new TerminalUser(scene.repository, [number]);
  await person.sees(/[$#] /);
  await instance.restart();
  await person.sees(/The shell has closed/);
  expect((await inside(scene.repository, number, "cat file")).output).toBe("kept\n");
});

test("the server forgets the machine of a runner that has died", async () => {
  const repository = await shared.instance.repository();
  const runner = await shared.instance.stubRunner({ labels: ["dying"] });
  const run = await repository.start(workflow({ test: { "runs-on": "dying", steps: [{ run: "false" }] } }));
  await runner.report(await runner.claim(), "failed", { kept: { step: "Run false" } });
  shared.instance.app.db.run("UPDATE kept_machines SET leaseExpiresAt = 1 WHERE jobId = $id", {
    id: run.job("test").id,
  });
  await shared.instance.passTime(0);
  expect(await whyGone({ repository }, run)).toContain("its runner stopped answering");
});

test.each([
  ["the runner keeps none", {}, { keep_mib: 0 }],
  ["the server wants none", { keep_failed_minutes: 0 }, {}],
])("nothing is kept where %s", async (_, ofServer, ofRunner) => {
  await using instance = await Instance.start(ofServer);
  const scene = await runnerScene(instance, ofRunner);
  expect(await whyGone(scene, await scene.finish("false"))).toBe("Its runner did not keep its machine.");
  await isEmptied(scene);
});

test("on runners that take one job, a held re-run waits at the failure with its servers up, until it is cancelled", async () => {
  const scene = await runnerScene(shared.instance, { jobs: 1 });
  const { repository } = scene;
  const steps = [
    { run: "sleep 600 > /dev/null 2>&1 & echo $! > pid" },
    { run: "false" },
    { run: "rm pid", if: "always()" },
  ];
  await repository.start(workflow({ test: scene.on({ steps }) }));
  await scene.runner.done;
  expect((await ci(repository, ["rerun", 1, "--hold"])).stdout).toContain("reviewos ci shell 1");

  const waiting = ci(repository, ["shell", 1, "--", 'kill -0 "$(cat pid)" && echo alive']);
  const second = shared.instance.startRunner({ labels: [scene.label], jobs: 1 });
  expect(await waiting).toMatchObject({ status: 0, stdout: "alive\n" });
  expect((await repository.run(1)).job("test")).toMatchObject({
    state: "running",
    reason: expect.stringContaining("It is held"),
  });
  await repository.post(`${RUNS}/cancel-job`, { number: 1, job: "test" });
  expect((await repository.reaches(1)).job("test")).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("exit status 1"),
  });
  await second.done;

  await repository.post(`${RUNS}/rerun`, { number: 1, scope: "failed" });
  expect((await repository.run(1)).job("test").holds).toBe(false);
});

test("a held job that passes is not held, and counts", async () => {
  const scene = await runnerScene(shared.instance);
  const run = await scene.finish('test "$GITHUB_RUN_ATTEMPT" = 2');
  expect((await rerun(scene.repository, run.number, { hold: true })).state).toBe("succeeded");
});

test("a runner of the first release takes jobs, and is offered neither a shell nor a hold", async () => {
  const repository = await shared.instance.repository();
  const runner = await shared.instance.stubRunner({ labels: ["old"], abilities: ["untrusted"] });
  await repository.start(workflow({ test: { "runs-on": "old", steps: [{ run: "false" }] } }));
  const job = await runner.claim();
  await expect(repository.post(`${RUNS}/shell`, { number: 1 })).rejects.toThrow(/409 .* opens no shells/);
  await runner.report(job, "failed");
  await repository.post(`${RUNS}/rerun`, { number: 1, hold: true });
  expect(await runner.claim()).toBeNull();
  expect((await repository.run(1)).job("test").reason).toContain("no matching runner opens shells");
});
