import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { removeUnused, repackMirrors } from "../../runner/housekeeping.ts";
import { DAY } from "../../src/common/time.ts";
import { printed, runnerScene } from "../isolation/support.ts";
import { compositeAction, under } from "../support/actions.ts";
import { sharedInstance } from "../support/scene.ts";
import { sh, until, writeFiles } from "../support/shell.ts";

const shared = sharedInstance();

const ACTION = under("greet", compositeAction([{ run: 'echo "> hello"', shell: "bash" }]));

function keptIn(work) {
  return ["actions", "mirrors"].flatMap((kind) => readdirSync(join(work, kind)).map((name) => join(work, kind, name)));
}

function setAge(folder, days) {
  const then = new Date(Date.now() - days * DAY);
  utimesSync(folder, then, then);
}

test("a runner that starts removes what has been unused for 14 days", async () => {
  const work = join(shared.instance.root, "old-work");
  const ages = { "actions/old": 14.1, "actions/recent": 13.9, "mirrors/old.git": 14.1, "mirrors/recent.git": 13.9 };
  for (const [path, days] of Object.entries(ages)) {
    await writeFiles(work, { [`${path}/file`]: "" });
    setAge(join(work, path), days);
  }
  await shared.instance.startRunner({ work, labels: ["none"] }).stop();
  expect(keptIn(work)).toEqual([join(work, "actions/recent"), join(work, "mirrors/recent.git")]);
});

test("what a running job uses stays however old it is, and afterwards goes and is fetched again", async () => {
  const { start, prints, repository, runner, jobFolders } = await runnerScene(shared.instance);
  const { work } = runner.settings;
  const clearOutAfterAMonth = async () => {
    for (const folder of keptIn(work)) setAge(folder, 30);
    await removeUnused(work);
    return keptIn(work).length;
  };
  const steps = [{ run: `echo "> up"; until test -e ${work}/go; do sleep 0.02; done` }, { uses: "$/greet" }];
  const started = await start({ steps }, ACTION);
  const lines = async () => printed(await repository.logs(await repository.reaches(started.number)));
  await prints(started, "up");
  expect(await clearOutAfterAMonth()).toBe(2);
  await writeFiles(work, { go: "" });
  expect(await lines()).toEqual(["up", "hello"]);

  await until("the job's folder to go", () => jobFolders().length === 0);
  expect(await clearOutAfterAMonth()).toBe(0);
  await repository.post("/api/repos/workflow-runs/rerun", { number: started.number, scope: "all" });
  expect(await lines()).toEqual(["up", "hello"]);
});

test("a mirror that has gathered packs is repacked, and still serves", async () => {
  const { finish, runner } = await runnerScene(shared.instance);
  await finish("true");
  const mirrors = join(runner.settings.work, "mirrors");
  const cwd = join(mirrors, readdirSync(mirrors)[0]);
  await sh(["sh", "-c", "git config gc.autoPackLimit 1"], { cwd });
  for (const script of ["echo one", "echo two"]) await finish(script);
  const packs = () => readdirSync(join(cwd, "objects/pack")).filter((name) => name.endsWith(".pack")).length;
  expect(packs()).toBe(3);
  await repackMirrors(runner.settings.work);
  expect([packs(), (await finish("true")).state]).toEqual([1, "succeeded"]);
});

test("a mirror that a crash left empty is made again", async () => {
  const { finish, runner } = await runnerScene(shared.instance);
  await finish("true");
  const mirrors = join(runner.settings.work, "mirrors");
  const mirror = join(mirrors, readdirSync(mirrors)[0]);
  rmSync(mirror, { recursive: true });
  mkdirSync(mirror);
  expect((await finish("true")).state).toBe("succeeded");
});

test("a mirror that cannot be repacked is removed, and the others are still seen to", async () => {
  const work = join(shared.instance.root, "unsound-work");
  await writeFiles(work, { "mirrors/a.git/refs/x": "" });
  await sh(["git", "init", "--quiet", "--bare", join(work, "mirrors/b.git")]);
  await repackMirrors(work);
  expect(readdirSync(join(work, "mirrors"))).toEqual(["b.git"]);
});

test("a runner that starts removes what killed processes left, and not what others may be writing", async () => {
  const work = join(shared.instance.root, "untidy-work");
  const mirror = "mirrors/a.git";
  await sh(["git", "init", "--quiet", "--bare", join(work, mirror)]);
  const leftovers = (name) => [
    ...[`actions/draft-${name}`, `hook-${name}`, `tools/node/20.0.0/x64-draft-${name}`],
    ...[`objects/pack/tmp_pack_${name}`, `objects/pack/pack-${name}.keep`, `refs/heads/${name}.lock`].map(
      (path) => `${mirror}/${path}`,
    ),
  ];
  const kept = [...leftovers("new"), `${mirror}/refs/heads/tmp_branch`, "tools/node/20.0.0/x64.complete"];
  const all = [...kept, ...leftovers("old"), "mirrors/unused-1/HEAD"];
  await writeFiles(work, Object.fromEntries(all.map((path) => [path, ""])));
  for (const path of all.filter((each) => !each.includes("new"))) setAge(join(work, path), 1 / 24);
  await shared.instance.startRunner({ work, tool_cache: join(work, "tools"), labels: ["none"] }).stop();
  expect(all.filter((path) => existsSync(join(work, path)))).toEqual(kept);
});
