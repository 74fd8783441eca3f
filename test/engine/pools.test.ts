import { expect, test } from "bun:test";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { StubRunner } from "../support/stub-runner.ts";

const shared = sharedInstance();
const fleet = (operation, fields) => shared.instance.admin.post("/api/instance/fleet", { operation, ...fields });

test("a pool serves all repositories until it lists some, and a paused queue's reason reaches the run", async () => {
  const { instance } = shared;
  const place = { pool: "linux", queue: "main" };
  await fleet("create-pool", place);
  await fleet("create-queue", place);
  const { token } = await fleet("create-runner", { ...place, runner: "one" });
  const runner = await StubRunner.register(instance.url, token);
  const listed = await instance.repository();
  const other = await instance.repository();
  await other.start(workflow({ early: job() }));
  expect(await runner.drain()).toEqual(["early"]);

  await fleet("add-repository", { ...place, repository: `acme/${listed.name}` });
  await fleet("pause-queue", { ...place, reason: "Kernel upgrade" });
  expect((await other.start(workflow({ outside: job() }))).jobs[0].reason).toContain("in scope");
  await listed.start(workflow({ inside: job() }));
  expect((await (await instance.admin.browse()).open(`${listed.path}/run/1`)).text).toContain("Kernel upgrade");
  expect(await runner.claim()).toBeNull();

  const waiting = runner.claim(30);
  await fleet("resume-queue", place);
  expect([(await waiting).name, await runner.claim()]).toEqual(["inside", null]);
});
