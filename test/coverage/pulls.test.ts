// What is made of reports: merging, lines, re-runs, forks, the check, the trend and retention.
import { expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { copyCoverage } from "../../src/coverage/reports.ts";
import { originOfJob } from "../../src/engine/attempts/report-origin.ts";
import { findJob } from "../../src/engine/records/jobs.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { numbered, Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";
import { cli, coverageOf, lcov, marksOn, upload, uploadFromJob } from "./reports.ts";

const shared = sharedInstance();
const SHARDS = { test: { strategy: { "fail-fast": false, matrix: { shard: [1, 2] } } } };
const FOUR = { "a.js": numbered(4) };
const SIX = { "a.js": numbered(6) };

async function start(on, jobs, options) {
  const { instance } = shared;
  const project = await Project.create(instance, { ...FOUR, ...(on && { [WORKFLOW]: workflow(on, jobs) }) }, options);
  const runner = await runnerFor(project, { capacity: 10, isolation: "sandbox" });
  /** Takes the waiting jobs, and ends each after sending its report. */
  async function finish(...reports) {
    await instance.quiet();
    const jobs = await runner.claimAll();
    expect(jobs).toHaveLength(reports.length);
    for (const [index, job] of jobs.entries()) {
      if (reports[index]) expect((await uploadFromJob(instance, job, reports[index])).status).toBe(200);
      await runner.report(job);
    }
    await instance.quiet();
    return jobs;
  }
  return { instance, project, runner, finish, main: await project.tip() };
}

async function checkOf(project, { head_sha: sha, number: pull }) {
  await project.instance.quiet();
  return (await project.get("/api/repos/checks", { sha, pull })).checks.find(({ name }) => name === "coverage");
}

const badgeOf = async (project) => /<title>coverage: (.*)</.exec(await project.get("/api/repos/coverage/badge"))[1];

test("a pull request's shards are merged, and lines counted in the merge commit are shown on the branch's", async () => {
  const { project, finish } = await start("pull_request", SHARDS);
  await project.change("topic", SIX);
  const base = await project.change("main", { "a.js": `new 1\nnew 2\n${numbered(4)}`, "b.js": "b\n" });
  await upload(project, { sha: base, branch: "main" }, lcov({ "a.js": "111000", "b.js": "0" }));
  const { pull } = await project.post("/api/repos/pulls", { title: "More", head: "topic", base: "main" });
  expect(await coverageOf(project, { pull: pull.number })).toMatchObject({ project: null, patch: null, base: null });

  await finish({ "a.js": "11100000", "b.js": "1" }, { "a.js": "000.01p0" });
  expect(await coverageOf(project, { pull: pull.number })).toEqual({
    sha: pull.head_sha,
    pull: 1,
    project: { covered: 6, total: 9 },
    patch: { covered: 1, total: 2 },
    base: { covered: 3, total: 7, sha: base, branch: "main", exact: true },
    files: [{ path: "a.js", covered: 1, total: 2, lines: { covered: [], partial: [[5, 5]], uncovered: [[6, 6]] } }],
    reports: 2,
    pending: false,
    missing: [],
    complete: true,
  });

  const visitor = await project.caller.browse();
  const marks = { 2: "Not covered", 3: "Not covered", 4: "Covered", 5: "Partly covered", 6: "Not covered" };
  expect(marksOn(await visitor.open(`${project.path}/pull/1/files`))).toEqual(marks);
  expect(marksOn(await visitor.open(`${project.path}/pull/1/files?diff=split`))).toEqual(marks);
  expect(marksOn(await visitor.open(`${project.path}/blob/topic/a.js`))).toEqual({ 1: "Covered", ...marks });
  expect((await visitor.open(`${project.path}/pull/1`)).text).toContain("Project: 66.7%, up 23.81 points against main");
  expect((await cli(project, ["pr", "checks", "1"])).stdout).toContain(
    "Coverage of changed lines: 50% (1 of 2 lines)\n  a.js: not covered 6; partly covered 5\n",
  );

  await project.change("topic", { "a.js": numbered(7) });
  expect((await coverageOf(project, { pull: 1 })).project).toBeNull();
  expect(marksOn(await visitor.open(`${project.path}/pull/1/files`))).toEqual({});
  expect(marksOn(await visitor.open(`${project.path}/pull/1/files?to=1`))).toEqual(marks);
});

test("the lines of a job that checked out the head, and not the merge, are not moved", async () => {
  const { instance, project, runner } = await start("pull_request");
  const sha = await project.change("topic", SIX);
  await project.change("main", { "a.js": `new 1\nnew 2\n${numbered(4)}` });
  await project.post("/api/repos/pulls", { title: "More", head: "topic", base: "main" });
  await uploadFromJob(instance, await runner.claim(), { "a.js": "000010" }, { sha });
  const { files } = await coverageOf(project, { pull: 1 });
  expect(files[0].lines).toEqual({ covered: [[5, 5]], partial: [], uncovered: [[6, 6]] });
});

test("the check waits for every shard, follows the minimum, and is made again by a re-run", async () => {
  const { instance, project, runner, finish } = await start("pull_request", SHARDS);
  await project.post("/api/repos/coverage/settings", { minimum_patch: 100 });
  await project.protect({ required_checks: ["coverage"] });
  const pull = await project.propose("topic", SIX);
  const [one, two] = await runner.claimAll();
  await uploadFromJob(instance, one, { "a.js": "111111" });
  await runner.report(one);
  expect((await checkOf(project, pull)).state).toBe("running");
  expect((await coverageOf(project, { pull: 1 })).pending).toBe(true);
  await uploadFromJob(instance, two, { "a.js": "000010" });
  await runner.report(two);
  expect((await checkOf(project, pull)).state).toBe("succeeded");
  expect((await uploadFromJob(instance, two, { "a.js": "1" })).status).toBe(409);

  await project.post("/api/repos/workflow-runs/rerun", { number: 1 });
  expect((await coverageOf(project, { pull: 1 })).project).toBeNull();
  expect((await checkOf(project, pull)).state).toBe("running");
  await finish({ "a.js": "111100" }, { "a.js": "000010" });
  expect(await checkOf(project, pull)).toMatchObject({
    state: "failed",
    description: "Changed lines: 50% (1 of 2 lines), under the minimum of 100%. Project: 83.3% (5 of 6 lines).",
  });
  await expect(project.merge(pull)).rejects.toThrow('"coverage" failed');

  await project.post("/api/repos/coverage/settings", { minimum_patch: 50, minimum_project: 83.34 });
  expect((await checkOf(project, pull)).state).toBe("failed");
  await project.post("/api/repos/coverage/settings", { minimum_project: null });
  expect((await checkOf(project, pull)).state).toBe("succeeded");

  await project.post("/api/repos/workflow-runs/rerun", { number: 1 });
  await finish(undefined, undefined);
  await expect(project.merge(pull)).rejects.toThrow('"coverage" has not reported');
});

test("a pull request that is opened after its branch was reported on is judged, and so is its place in the queue", async () => {
  const { project, finish } = await start("merge_group");
  await project.post("/api/repos/coverage/settings", { minimum_patch: 100, minimum_project: 50 });
  await project.protect({ required_checks: ["coverage"], merge_queue: true });
  await project.change("topic", SIX);
  const sha = await project.change("topic", { "notes.md": "Notes\n" });
  await upload(project, { sha, branch: "topic" }, lcov({ "a.js": "001111" }));
  const { pull } = await project.post("/api/repos/pulls", { title: "More", head: "topic", base: "main" });
  expect((await checkOf(project, pull)).description).toStartWith("Changed lines: 100% (2 of 2 lines), meeting");

  await project.post("/api/repos/merge-queue/add", { number: 1 });
  await finish({ "a.js": "000111" });
  expect((await project.pull(pull)).merged_at).not.toBeNull();
});

test("a change whose lines cannot all be counted does not pass", async () => {
  const { project } = await start();
  await project.post("/api/repos/coverage/settings", { minimum_patch: 1 });
  const pull = await project.propose("topic", { "a.js": numbered(10_100), "new.js": numbered(10_100) });
  await upload(project, { sha: pull.head_sha, pull: 1 }, lcov({ "a.js": "1111110", "new.js": "10" }));
  expect(await coverageOf(project, { pull: 1 })).toMatchObject({ patch: { covered: 1, total: 2 }, complete: false });
  expect(await checkOf(project, pull)).toMatchObject({
    state: "failed",
    description: expect.stringContaining("too large"),
  });
});

test("a fork's report, and a tried run's, say nothing about a branch", async () => {
  const { instance, project, finish, main } = await start(["push", "pull_request"], undefined, { isPrivate: false });
  await finish({ "a.js": "1000" });
  const fork = await project.forkedBy(instance.user("stranger"));
  const sha = await fork.change("main", SIX);
  await project.as(fork.caller).post("/api/repos/pulls", { title: "More", head: "stranger:main", base: "main" });
  const [{ number }] = await project.runs({ pull: 1 });
  await project.post("/api/repos/workflow-runs/approve-fork", { number, decision: "approve" });
  await finish({ "a.js": "111111" });
  expect((await coverageOf(project, { pull: 1 })).patch).toEqual({ covered: 2, total: 2 });
  expect((await coverageOf(project, { sha })).project).toBeNull();
  const visitor = await project.caller.browse();
  const { document } = await visitor.open(`${project.path}/coverage?pull=1`);
  const link = document.querySelector('[aria-label="Coverage by file"] a').getAttribute("href");
  expect(marksOn(await visitor.open(link))[6]).toBe("Covered");
  expect(marksOn(await visitor.open(link.split("?")[0]))).toEqual({});

  await project.post("/api/repos/try", { files: [{ path: "a.js", content: "tried\n" }] });
  await finish({ "a.js": "1" });
  expect(await badgeOf(project)).toBe("25%");
  expect((await project.get("/api/repos/coverage/trend")).days).toMatchObject([{ sha: main, covered: 1, total: 4 }]);
});

test("another CI's uploads are merged unless they share a key, and are refused for a commit that is not here", async () => {
  const { project, main: sha } = await start();
  const send = (marks, fields) => upload(project, { sha, branch: "main", ...fields }, lcov({ "/ci/a.js": marks }));
  await Promise.all([send("1000"), send("1000"), send("0100"), send("0011", { key: "linux" })]);
  expect(await coverageOf(project, { sha })).toMatchObject({ project: { covered: 4, total: 4 }, reports: 3 });
  await send("0010", { key: "linux" });
  expect(await badgeOf(project)).toBe("75%");
  expect(await badgeOf(project.as(project.instance.anonymous))).toBe("unknown");

  expect((await send("1", { sha: "f".repeat(40) })).status).toBe(404);
  expect(await upload(project, { sha, branch: "main" }, lcov({ "/ci/<b>.js": "1" }))).toMatchObject({
    status: 422,
    error: { message: expect.stringMatching(/^No path in the report matches .* Its first is "\/ci\/<b>.js"/) },
  });
  expect((await upload(project, { sha, branch: "main" }, "SF:a.js\nDA:1,1\n")).error.message).toContain("cut off");
  expect((await coverageOf(project, { sha })).reports).toBe(3);
});

test("a copy for a reused job follows its lines into the new commit", async () => {
  const { instance, project, finish } = await start("push");
  const [earlier] = await finish({ "a.js": "1100" });
  const sha = await project.change("main", { "a.js": `new\n${numbered(4)}` });
  const [later] = await finish(undefined);
  const { db } = instance.app;
  const job = findJob(db, findRepository(db, project.owner, project.name).id, later.id);
  db.transaction(() => copyCoverage(instance.app, earlier.id, originOfJob(db, job)));
  await instance.quiet();
  const { lines } = await project.get("/api/repos/coverage/file", { sha, path: "a.js" });
  expect(lines).toEqual({ covered: [[2, 3]], partial: [], uncovered: [[4, 5]] });
  expect((await project.get("/api/repos/coverage/trend")).latest).toMatchObject({ sha, covered: 2, total: 4 });
});

test("the trend has each day's last, and outlasts reports, of which only the current ones are kept", async () => {
  const { instance, project, main: first } = await start();
  const report = async (marks) => {
    const sha = await project.change("main", { "marks.txt": marks });
    await upload(project, { sha, branch: "main" }, lcov({ "a.js": marks }));
    return sha;
  };
  await instance.passTime(DAY - (instance.app.now() % DAY));
  const old = await report("1000");
  await report("1100");
  await instance.passTime(2 * DAY);
  const latest = await report("1110");
  const unreported = await project.change("main", { "notes.md": "Notes\n" });
  const pull = await project.propose("topic", SIX);
  await upload(project, { sha: pull.head_sha, pull: 1 }, lcov({ "a.js": "111111" }));
  expect((await coverageOf(project, { pull: 1 })).base).toMatchObject({ sha: latest, exact: false });

  await instance.passTime(91 * DAY);
  const kept = async (subject) => (await coverageOf(project, subject)).project !== null;
  const subjects = [{ sha: first }, { sha: old }, { sha: unreported }, { sha: latest }, { pull: 1 }];
  expect(await Promise.all(subjects.map(kept))).toEqual([false, false, false, true, true]);
  const { days } = await project.get("/api/repos/coverage/trend", { days: 100 });
  expect(days.map(({ covered }) => covered)).toEqual([2, 3]);
  expect(instance.app.db.get("SELECT 1 FROM coverage_totals WHERE sha = $old", { old })).toBeUndefined();
});

test("a renamed branch keeps its trend and its badge", async () => {
  const { project, main: sha } = await start();
  await upload(project, { sha, branch: "main" }, lcov({ "a.js": "1100" }));
  await project.caller.post(`/api/v3/repos${project.path}/branches/main/rename`, { new_name: "trunk" });
  expect(await project.get("/api/repos/coverage/trend")).toMatchObject({ branch: "trunk", days: [{ sha }] });
  expect(await badgeOf(project)).toBe("50%");
});

test("a run that passes on a fork's report does not speak for the branch that it runs on", async () => {
  const { instance, project, finish } = await start("pull_request", undefined, { isPrivate: false });
  const relay = workflow({ workflow_run: { workflows: [WORKFLOW], types: ["completed"] } });
  const sha = await project.change("main", { ".github/workflows/relay.yml": relay });
  const fork = await project.forkedBy(instance.user("passer-by"));
  await fork.change("main", SIX);
  await project.as(fork.caller).post("/api/repos/pulls", { title: "More", head: "passer-by:main", base: "main" });
  await project.post("/api/repos/workflow-runs/approve-fork", { number: 1 });
  await finish(undefined);
  await finish({ "a.js": "1111" });
  expect([(await coverageOf(project, { sha })).project, await badgeOf(project)]).toEqual([null, "unknown"]);
});

test("a shard that crashes is named and moves no badge, and a workflow that is turned away skips the check", async () => {
  const on = { push: { branches: ["main"] }, pull_request: { paths: ["a.js"] } };
  const { instance, project, runner, finish } = await start(on, SHARDS);
  await finish({ "a.js": "1100" }, { "a.js": "0011" });
  const crashSecond = async () => {
    await instance.quiet();
    const [one, two] = await runner.claimAll();
    await uploadFromJob(instance, one, { "a.js": "1100" });
    await runner.report(one);
    await runner.report(two, "failed");
    await instance.quiet();
  };
  const sha = await project.change("main", { "b.txt": "b\n" });
  await crashSecond();
  expect([await badgeOf(project), (await coverageOf(project, { sha })).missing]).toEqual(["100%", ["test (2)"]]);

  await project.post("/api/repos/coverage/settings", { minimum_patch: 80 });
  await project.protect({ required_checks: ["coverage"] });
  const pull = await project.propose("topic", SIX);
  await crashSecond();
  expect(await checkOf(project, pull)).toMatchObject({
    state: "failed",
    description: expect.stringContaining("test (2)"),
  });

  await project.git("checkout", "--quiet", "main");
  const words = await project.propose("words", { "README.md": "Words\n" });
  expect((await checkOf(project, words)).state).toBe("skipped");
  await project.merge(words);
});

test("a report with lines past the end of a file is taken with a warning", async () => {
  const { project, main } = await start();
  const { warnings } = await upload(project, { sha: main, branch: "main" }, lcov({ "a.js": "11110001" }));
  expect(warnings).toEqual([expect.stringContaining('line 8 of "a.js", which has 4 lines')]);
});
