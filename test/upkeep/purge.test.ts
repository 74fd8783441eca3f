import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR } from "../../src/common/time.ts";
import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { deletionSteps } from "../../src/store/cascade.ts";
import { lockForBackup } from "../../src/store/folder-lock.ts";
import { writeBackup } from "../../src/upkeep/backup.ts";
import { Instance } from "../support/instance.ts";
import { job, workflow } from "../support/scene.ts";

const countIn = ({ app }, table) => app.db.column(`SELECT count(*) FROM ${table}`)[0];
const remove = (repository) => repository.post("/api/repos/delete", { confirm: repository.path.slice(1) });
const wide = (legs) => workflow({ a: job({ strategy: { matrix: { leg: [...Array(legs).keys()] } } }) });

test("a deleted repository is hidden and idle while its rows remain, and goes after a restart", async () => {
  await using instance = await Instance.start();
  const { admin } = instance;
  const runner = await instance.stubRunner();
  const repository = await instance.repository({ name: "doomed" });
  await repository.start(workflow({ a: job() }, { on: { push: null, schedule: [{ cron: "0 * * * *" }] } }));
  await runner.drain({ a: "failed" });
  await repository.push({ "more.txt": "x" });
  const held = await runner.claim();
  await repository.push({ "more.txt": "y" });
  await instance.quiet();
  const directory = gitDirectory(instance.app, findRepository(instance.app.db, "acme", "doomed"));
  const mentions = async () => {
    const answers = await Promise.all(
      ["repos", "notifications", "instance/insight"].map((path) => admin.get(`/api/${path}`)),
    );
    return answers.map((answer) => JSON.stringify(answer).match(/doomed|deleted\//) !== null);
  };
  expect(await mentions()).toEqual([true, true, true]);

  {
    using _backup = lockForBackup(instance.app.folder);
    await remove(repository);
    await instance.passTime(2 * HOUR);
    expect([countIn(instance, "runs"), existsSync(directory)]).toEqual([3, true]);
    expect(await mentions()).toEqual([false, false, false]);
    await expect(repository.runs()).rejects.toThrow("404");
    await expect(runner.report(held)).rejects.toThrow("401");
    expect([await runner.claim(), countIn(instance, "outbox")]).toEqual([null, 0]);
    expect(await (await instance.repository({ name: "doomed" })).runs()).toEqual([]);
  }
  await instance.restart(async () => {
    const backup = await writeBackup(instance.app, join(instance.root, "backup.tar"));
    expect(backup).toMatchObject({ repositories: 1, missing: [] });
  });

  await instance.passTime(0);
  const left = ["repositories", "runs", "jobs", "notifications"].map((table) => countIn(instance, table));
  expect([left, readdirSync(join(instance.app.folder, "repositories")).length]).toEqual([[1, 0, 0, 0], 1]);
});

test("a deletion goes a few rows at a time, can be begun again at any step, and spares the neighbours", async () => {
  await using instance = await Instance.start();
  const { db } = instance.app;
  const doomed = await instance.repository();
  await doomed.start(wide(250));
  await (await instance.repository()).start(wide(3));
  const rows = { table: "repositories", column: "id", values: [findRepository(db, "acme", doomed.name).id] };
  const counts = [countIn(instance, "jobs")];
  while (!deletionSteps(db, rows).next().done) counts.push(countIn(instance, "jobs"));
  expect([...new Set(counts)]).toEqual([253, 153, 53, 3]);
  expect([countIn(instance, "repositories"), db.all("PRAGMA foreign_key_check")]).toEqual([1, []]);
});

test("an expired run of many jobs goes without its repository", async () => {
  await using instance = await Instance.start({ run_retention_days: 1 });
  const repository = await instance.repository();
  const { number } = await repository.start(wide(250));
  await repository.post("/api/repos/workflow-runs/cancel", { number });
  await repository.start(wide(1));
  await instance.passTime(2 * DAY);
  await instance.passTime(0);
  expect((await repository.runs()).map((run) => run.number)).toEqual([2]);
  expect(["repositories", "runs", "jobs"].map((table) => countIn(instance, table))).toEqual([1, 1, 1]);
});
