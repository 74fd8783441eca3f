import { expect, test } from "bun:test";
import { HOUR } from "../../src/common/time.ts";
import { inputOf } from "../../src/engine/records/runs.ts";
import { FOLDER, job, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({ lease_seconds: 3600 });
const CI = `${FOLDER}/ci.yml`;
const hourly = (minute, name) => ({
  [CI]: workflow({ [name]: job() }, { on: { schedule: [{ cron: `${minute} * * * *` }] } }),
});

async function scene(founder) {
  const { instance } = shared;
  const organisation = instance.uniqueName("guild");
  await founder.post("/api/organisations", { organisation });
  const repository = await founder.repository({ owner: organisation });
  const writer = instance.user(instance.uniqueName("writer"));
  const grant = () => repository.post("/api/repos/collaborators", { user: writer.name, role: "write" });
  const revoke = () => repository.post("/api/repos/collaborators/remove", { user: writer.name });
  const fire = async () => {
    await instance.passTime(HOUR);
    return (await repository.runs({ event: "schedule" }))[0];
  };
  const push = async (who, files) => {
    await repository.commit(files);
    expect((await repository.as(who).tryPush("HEAD:refs/heads/main")).status).toBe(0);
  };
  return { instance, repository, writer, grant, revoke, fire, push };
}

test("a schedule's actor last changed it, enabled it or changed the default branch, and hears of its failure", async () => {
  const founder = shared.instance.user("founder");
  const { instance, repository, writer, grant, revoke, fire, push } = await scene(founder);
  await grant();
  await push(founder, hourly(0, "a"));
  await push(writer, hourly(0, "b"));
  expect((await fire()).actor).toBe("founder");
  const runner = await instance.stubRunner();
  await runner.report(await runner.claim(), "failed");
  await instance.quiet();
  expect((await founder.get("/api/notifications")).notifications).toHaveLength(1);

  await push(writer, hourly(1, "b"));
  expect((await fire()).actor).toBe(writer.name);
  await repository.post("/api/repos/workflows/enable", { workflow: "ci.yml" });
  expect((await fire()).actor).toBe(writer.name);
  for (const change of ["disable", "enable"])
    await repository.post(`/api/repos/workflows/${change}`, { workflow: "ci.yml" });
  expect((await fire()).actor).toBe("founder");

  await push(writer, hourly(2, "b"));
  await repository.push({}, { ref: "refs/heads/next" });
  await revoke();
  expect((await fire()).actor).toBe("founder");
  await grant();
  expect((await fire()).actor).toBe(writer.name);
  await repository.post("/api/repos/default-branch", { branch: "next" });
  await instance.quiet();
  expect((await fire()).actor).toBe("founder");
});

test("a schedule is an administrator's while only administrators can write, even if its author is not known", async () => {
  const { instance, repository, grant, fire } = await scene(shared.instance.admin);
  const { db } = instance.app;
  const isAdministrators = async () => inputOf(db, await fire()).isAdministrators;
  await repository.push(hourly(0, "a"));
  expect(await isAdministrators()).toBe(true);
  db.run("UPDATE workflows SET scheduleActorId = NULL");
  expect(await isAdministrators()).toBe(true);
  await grant();
  expect(await isAdministrators()).toBeUndefined();
});
