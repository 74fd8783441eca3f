import { afterEach, beforeEach, expect, test } from "bun:test";
import { MINUTE } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";

let instance, project, runner;
beforeEach(async () => {
  instance = await Instance.start();
  project = await Project.create(instance, { [WORKFLOW]: workflow(["merge_group"]) });
  runner = await instance.stubRunner({ capacity: 10 });
  await project.protect({ required_checks: ["test"], merge_queue: true, queue_timeout_minutes: 10 });
});
afterEach(() => instance.stop());

async function enqueue(branch, files = { [`${branch}.txt`]: `${branch}\n` }, method = "merge") {
  const { number, head_sha } = await project.propose(branch, files);
  await project.report(head_sha, "test");
  return (await project.post("/api/repos/merge-queue/add", { number, method })).entry;
}

async function queue() {
  await instance.quiet();
  return project.get("/api/repos/merge-queue");
}

async function filesOnMain() {
  await project.log("main", "%H");
  return (await project.git("ls-tree", "--name-only", "FETCH_HEAD")).match(/\w+(?=\.txt)/g);
}

test("entries are tested on top of each other, and the branch moves to exactly what was tested", async () => {
  const base = await project.tip();
  const one = await enqueue("one");
  const two = await enqueue("two", undefined, "squash");
  await expect(project.merge(one)).rejects.toThrow("merge queue");
  expect((await project.tryPush("HEAD:main")).stderr).toContain("land through its merge queue");

  const [first, second] = await runner.claimAll();
  expect(first.contexts.github).toMatchObject({ event_name: "merge_group", sha: one.sha });
  expect(first.contexts.github.event.merge_group).toMatchObject({ base_sha: base, base_ref: "refs/heads/main" });
  expect(second.contexts.github.event.merge_group).toMatchObject({ base_sha: one.sha, head_sha: two.sha });

  await runner.report(second);
  expect((await queue()).entries).toHaveLength(2);
  expect(await project.tip()).toBe(base);
  await runner.report(first);
  expect((await queue()).finished.map(({ state }) => state)).toEqual(["landed", "landed"]);
  expect(await project.tip()).toBe(two.sha);
  expect(await project.pull(one)).toMatchObject({ state: "closed", merge_sha: one.sha });
});

test("a failure ejects its entry, and those behind are tested again without it", async () => {
  await enqueue("bad");
  const behind = await enqueue("good");
  const [bad, stale] = await runner.claimAll();
  await runner.report(stale, "failed");
  await runner.report(bad, "failed");

  const { entries, finished } = await queue();
  expect(finished).toMatchObject([{ number: 1, state: "ejected", reason: 'The required check "test" failed.' }]);
  expect(entries[0].sha).not.toBe(behind.sha);
  await runner.drain();
  await queue();
  expect(await project.tip()).toBe(entries[0].sha);
  expect(await filesOnMain()).toEqual(["good"]);
});

test("a stalled check ejects the front entry at its timeout, across a restart, and its run is cancelled", async () => {
  const stalled = await enqueue("stalled");
  await enqueue("next");
  await instance.passTime(9 * MINUTE);
  expect((await queue()).entries).toHaveLength(2);
  await instance.restart();
  await instance.passTime(MINUTE);

  expect((await queue()).finished).toMatchObject([{ number: 1, reason: '"test" did not finish within 10 minutes.' }]);
  expect(await project.runs({ sha: stalled.sha })).toMatchObject([{ state: "cancelled" }]);
  expect(await runner.drain()).toEqual(["test"]);
  await queue();
  expect(await filesOnMain()).toEqual(["next"]);
});

test.each([
  ["a push", () => project.change("one", { "more.txt": "x\n" }), "The pull request was pushed to."],
  ["closing", () => project.post("/api/repos/issues/update", { number: 1, state: "closed" }), "was closed"],
  ["removal", () => project.post("/api/repos/merge-queue/remove", { number: 1 }), "acme removed it."],
])("after %s, an entry does not land even if its checks pass", async (_name, interfere, reason) => {
  const base = await project.tip();
  const entry = await enqueue("one");
  await interfere();
  await project.report(entry.sha, "test");
  expect((await queue()).finished[0].reason).toContain(reason);
  expect(await project.tip()).toBe(base);
});

test("an entry that conflicts with one ahead is ejected with the file's name", async () => {
  await enqueue("one", { "same.txt": "1\n" });
  expect(await enqueue("two", { "same.txt": "2\n" })).toMatchObject({ state: "ejected" });
  expect((await queue()).finished[0].reason).toContain('"same.txt"');
});
