import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { printed, runnerScene } from "../isolation/support.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { until, writeFiles } from "../support/shell.ts";
import { relayTo } from "./network.ts";

const shared = sharedInstance();
const SIZE = 200_000;

function checkingOut(depth = 1) {
  const check = 'git fsck --no-dangling; echo "> $(git rev-list --count HEAD)"';
  return { steps: [{ uses: "actions/checkout@v7", with: { "fetch-depth": depth } }, { run: check }] };
}

function mirrorOf({ settings }) {
  const mirrors = join(settings.work, "mirrors");
  return join(mirrors, readdirSync(mirrors)[0]);
}

function packsOf(mirror, ending = ".pack") {
  const folder = join(mirror, "objects/pack");
  return readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? [join(folder, name)] : []));
}

function spoil(file) {
  const bytes = readFileSync(file);
  const middle = Math.floor(bytes.length / 2);
  bytes.fill(7, middle, middle + 64);
  chmodSync(file, 0o644);
  writeFileSync(file, bytes);
}

test("a new runner fetches one commit for a depth of 1, and after that only what has changed", async () => {
  using relay = await relayTo(shared.instance);
  const { finish, repository, runner } = await runnerScene(shared.instance, { url: relay.url });
  for (let version = 0; version < 5; version++) await repository.commit({ "large.bin": randomBytes(SIZE) });
  expect(printed((await finish(checkingOut())).logs)).toEqual(["1"]);
  expect(Math.round(relay.fetchedBytes / SIZE)).toBe(1);
  expect(printed((await finish(checkingOut(), { "small.txt": "x" })).logs)).toEqual(["1"]);
  expect(Math.round(relay.fetchedBytes / SIZE)).toBe(1);
  await runner.stop();
});

test("jobs of every depth at once, on two runners that share a work folder, each get their own history", async () => {
  const { on, label, repository, runner } = await runnerScene(shared.instance);
  shared.instance.startRunner({ labels: [label], work: runner.settings.work });
  for (let commit = 0; commit < 3; commit++) await repository.commit({});
  const depths = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
  const jobs = Object.fromEntries(depths.map((depth, index) => [`job${index + 10}`, on(checkingOut(depth))]));
  for (const whole of [5, 6]) {
    const { logs } = await repository.finish(workflow(jobs));
    expect(printed(logs), logs).toEqual(depths.map((depth) => String(depth || whole)));
  }
});

describe("a mirror is made again", () => {
  const DAMAGE = {
    "with a lock on a ref": (mirror) => {
      const refs = readdirSync(join(mirror, "refs/recent"));
      return writeFiles(mirror, Object.fromEntries(refs.map((name) => [`refs/recent/${name}.lock`, ""])));
    },
    "with a lock on its history": (mirror) => writeFiles(mirror, { "shallow.lock": "" }),
    "with a corrupt object": (mirror) => spoil(packsOf(mirror)[0]),
    "with a corrupt index": (mirror) => spoil(packsOf(mirror, ".idx")[0]),
    "with its objects missing": (mirror) => rmSync(packsOf(mirror)[0]),
    "with its settings cut short": (mirror) => writeFiles(mirror, { config: "[core" }),
    "with half of its folders": (mirror) => rmSync(join(mirror, "refs"), { recursive: true }),
    "with an empty HEAD": (mirror) => writeFiles(mirror, { HEAD: "" }),
    "with text in the file that runners lock": (mirror) => writeFiles(mirror, { turn: "x".repeat(1000) }),
    "with a file in its place": (mirror) => {
      rmSync(mirror, { recursive: true });
      writeFileSync(mirror, "");
    },
  };

  test.each(Object.entries(DAMAGE))("%s", async (_name, damage) => {
    using relay = await relayTo(shared.instance);
    const { finish, runner } = await runnerScene(shared.instance, { url: relay.url });
    await finish(checkingOut(), { "large.bin": randomBytes(SIZE) });
    await damage(mirrorOf(runner));
    const { logs } = await finish(checkingOut());
    expect(printed(logs), logs).toEqual(["1"]);

    relay.fetchedBytes = 0;
    expect((await finish(checkingOut())).state).toBe("succeeded");
    expect(relay.fetchedBytes).toBeLessThan(SIZE / 4);
    await runner.stop();
  });

  test("but not for a job that fails through its own fault", async () => {
    const { finish, runner } = await runnerScene(shared.instance);
    await finish(checkingOut());
    const packs = packsOf(mirrorOf(runner));
    const { state } = await finish({ steps: [{ uses: "actions/checkout@v7", with: { ref: "1".repeat(40) } }] });
    expect([state, packsOf(mirrorOf(runner))]).toEqual(["failed", packs]);
  });
});

test("a commit that the mirror holds is still refused to a token that may not read it", async () => {
  const { finish, on, repository } = await runnerScene(shared.instance);
  const outsider = await shared.instance.repository();
  for (const depth of [0, 1]) {
    const { sha } = await finish(checkingOut(depth));
    const inputs = { repository: repository.path.slice(1), ref: sha, "fetch-depth": depth };
    const { logs } = await outsider.finish(
      workflow({ test: on({ steps: [{ uses: "actions/checkout@v7", with: inputs }] }) }),
    );
    expect(logs).toContain("do not have access");
  }
});

test.each([
  [20, "succeeded"],
  [21, "failed"],
])("a job whose fetch meets %d restarts of the server has %s", async (restarts, state) => {
  using relay = await relayTo(shared.instance);
  const { finish, runner } = await runnerScene(shared.instance, { url: relay.url });
  relay.toRestart = restarts;
  expect([(await finish(checkingOut())).state, relay.toRestart]).toEqual([state, 0]);
  await runner.stop();
});

describe("a fetch that goes silent", () => {
  /** Git's own variable, which takes the place of the runner's limit. */
  function stallLimit(seconds) {
    process.env.GIT_HTTP_LOW_SPEED_TIME = String(seconds);
    return { [Symbol.dispose]: () => delete process.env.GIT_HTTP_LOW_SPEED_TIME };
  }

  test("holds up no other job of its repository, and its connection is closed when it is cancelled", async () => {
    using _limit = stallLimit(3600);
    using relay = await relayTo(shared.instance);
    const { start, finish, repository, runner } = await runnerScene(shared.instance, { url: relay.url });
    relay.toSilence = 1;
    const { number } = await start(checkingOut());
    await until("the fetch to hang", () => relay.silenced.size === 1);
    expect((await finish(checkingOut())).state).toBe("succeeded");

    await repository.post("/api/repos/workflow-runs/cancel", { number });
    expect((await repository.reaches(number)).state).toBe("cancelled");
    await until("git to be gone", () => relay.silenced.size === 0);
    await runner.stop();
  });

  test.each([
    ["is tried again by the runner's git", {}, 1, 3, "Checked out"],
    ["is tried again by the job's git", { filter: "blob:none" }, 1, 3, "Checked out"],
    ["fails its job if it stays silent", {}, 100, 1, "too slow"],
  ])("%s", async (_name, inputs, silences, seconds, text) => {
    using _limit = stallLimit(seconds);
    using relay = await relayTo(shared.instance);
    const { finish, runner } = await runnerScene(shared.instance, { url: relay.url });
    relay.toSilence = silences;
    expect((await finish({ steps: [{ uses: "actions/checkout@v7", with: inputs }] })).logs).toContain(text);
    expect(relay.toSilence).toBeLessThan(silences);
    await runner.stop();
  });
});
