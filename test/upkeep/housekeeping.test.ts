import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { withoutCredentials } from "../../src/common/log.ts";
import { DAY, HOUR } from "../../src/common/time.ts";
import { storeBlob } from "../../src/store/blobs.ts";
import { lockForBackup } from "../../src/store/folder-lock.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW } from "../support/project.ts";
import { job, script, workflow } from "../support/scene.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { liveIn, serveSite } from "./lived-in.ts";

const EXPIRED = "Notice: This log has been removed: it was older than the server's log_retention_days.\n";

/** Takes the job that is waiting, and prints a line in it. */
async function talk(runner) {
  const claimed = await runner.claim();
  await runner.send("logs", claimed.credential, {
    chunk: 0,
    blocks: [{ step: 0, at: 0, kind: "output", text: "said\n" }],
  });
  await runner.report(claimed);
}

async function history(settings, runs) {
  const instance = await Instance.start(settings);
  const repository = await instance.repository();
  const runner = await instance.stubRunner();
  for (let number = 1; number <= runs; number++) {
    await repository.start(workflow({ a: job() }));
    await talk(runner);
  }
  const logOf = async (number, attempt) => repository.logs(await repository.run(number, attempt));
  const numbers = async () => (await repository.runs()).map(({ number }) => number);
  return Object.assign(instance, { kept: repository, runner, logOf, numbers });
}

test("logs go at their age and say so, and runs later, but a number is never used again", async () => {
  await using instance = await history({ log_retention_days: 10, run_retention_days: 20 }, 3);
  const { kept: repository, runner, logOf, numbers } = instance;
  await instance.passTime(10 * DAY - HOUR);
  expect(await logOf(1)).toBe("said\n");
  await instance.passTime(HOUR);
  expect([await logOf(1), readdirSync(join(instance.app.folder, "logs"))]).toEqual([EXPIRED, []]);

  await repository.post("/api/repos/workflow-runs/rerun", { number: 2, scope: "all" });
  await talk(runner);
  await instance.passTime(10 * DAY - HOUR);
  expect([await logOf(2, 1), await logOf(2), await numbers()]).toEqual([EXPIRED, "said\n", [3, 2, 1]]);
  await instance.passTime(HOUR);
  expect([await logOf(2), await numbers()]).toEqual([EXPIRED, [3, 2]]);
  await instance.passTime(100 * DAY);
  expect([await numbers(), (await repository.start(workflow({ a: job() }))).number]).toEqual([[3], 4]);
});

test("zero keeps everything", async () => {
  await using instance = await history({ log_retention_days: 0, run_retention_days: 0 }, 2);
  await instance.passTime(5000 * DAY);
  expect([await instance.logOf(1), await instance.numbers()]).toEqual(["said\n", [2, 1]]);
});

test("a run stays while it has an artifact, or has not ended", async () => {
  await using instance = await Instance.start({
    run_retention_days: 1,
    log_retention_days: 1,
    artifact_retention_days: 5,
  });
  const repository = await instance.repository();
  const runner = instance.startRunner();
  await repository.finish(workflow({ a: script("true", { reviewos: { "artifact-paths": ["README.md"] } }) }));
  await runner.stop();
  for (const prompt of ["One?", "Two?"]) await repository.start(workflow({ gate: { reviewos: { block: prompt } } }));
  await instance.passTime(4 * DAY);
  expect(await repository.runs()).toHaveLength(3);
  const { text } = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  expect(text).toContain("This log has been removed");
  await instance.passTime(DAY);
  expect((await repository.runs()).map(({ number }) => number)).toEqual([3, 2]);
});

test("the commits and workflow files of expired runs go, and those of other runs and of threads stay", async () => {
  await using instance = await Instance.start({ run_retention_days: 1 });
  const runner = await instance.stubRunner();
  const named = (name) => ({ [WORKFLOW]: workflow({ a: job() }, { name, on: "pull_request" }) });
  const project = await Project.create(instance, named("current"));
  const discussed = await project.propose("topic", named("discussed"));
  await project.post("/api/repos/pulls/threads", { number: 1, path: WORKFLOW, line: 1, body: "Why?" });
  const pushAgain = async (name) => {
    await project.change("topic", named(name));
    return project.pull(discussed);
  };
  const expired = await pushAgain("expired");
  await runner.drain();
  const unfinished = await pushAgain("unfinished");
  const latest = await pushAgain("latest");

  const keptCommits = async () => {
    const cwd = join(instance.app.folder, "repositories/1.git");
    return (await sh(["git", "for-each-ref", "--format=%(objectname)", "refs/kept/"], { cwd })).split("\n");
  };
  const keptFiles = () => {
    const texts = instance.app.db.column("SELECT text FROM workflow_versions");
    return texts.map((text) => Bun.YAML.parse(text).name).sort();
  };
  const commitsOf = (...pulls) => pulls.flatMap(({ head_sha, merge_sha }) => [head_sha, merge_sha]);
  await instance.passTime(HOUR);
  expect(await keptCommits()).toEqual(commitsOf(discussed, expired, unfinished, latest).sort());
  expect(keptFiles()).toEqual(["current", "discussed", "expired", "latest", "unfinished"]);

  await instance.passTime(DAY);
  // Each head that an open pull request has had is one of its versions.
  expect(await keptCommits()).toEqual([discussed.head_sha, expired.head_sha, ...commitsOf(unfinished, latest)].sort());
  expect(keptFiles()).toEqual(["current", "latest", "unfinished"]);
});

test("the plugins of expired runs go, and those of other runs and of pools stay", async () => {
  await using instance = await Instance.start({ run_retention_days: 1 });
  const repository = await instance.repository();
  const runner = await instance.stubRunner();
  const start = (name) => {
    const plugin = { "tool/plugin.yml": `name: ${name}\nhooks: [pre-command]`, "tool/hooks/pre-command": "true" };
    return repository.start(workflow({ a: job({ reviewos: { plugins: ["./tool"] } }) }), plugin);
  };
  await start("expired");
  await runner.drain();
  await start("unfinished");
  await instance.admin.post("/api/instance/fleet", { operation: "create-pool", pool: "linux" });
  await instance.admin.post("/api/instance/fleet", {
    operation: "attach-plugin",
    pool: "linux",
    plugin: "test-reports",
  });

  const kept = () => {
    const texts = instance.app.db.column("SELECT files FROM plugin_files");
    return texts.map((text) => Bun.YAML.parse(atob(JSON.parse(text)["plugin.yml"].content)).name).sort();
  };
  await instance.passTime(12 * HOUR);
  expect(kept()).toEqual(["expired", "test-reports", "unfinished"]);
  await instance.passTime(DAY);
  expect(kept()).toEqual(["test-reports", "unfinished"]);
});

test("nothing is removed while a backup is under way", async () => {
  await using instance = await history({ log_retention_days: 1, run_retention_days: 1 }, 2);
  const { sha256 } = await storeBlob(instance.app, [Buffer.from("unwanted")]);
  const state = async () => [
    await instance.logOf(2),
    await instance.numbers(),
    existsSync(join(instance.app.folder, "blobs", sha256.slice(0, 2), sha256)),
  ];
  {
    using _backup = lockForBackup(instance.app.folder);
    await instance.passTime(2 * DAY);
    expect(await state()).toEqual(["said\n", [2, 1], true]);
  }
  await instance.passTime(HOUR);
  expect(await state()).toEqual([EXPIRED, [2], false]);
});

test("a repository of many packs is repacked, and keeps a commit that was forced away", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const git = (...args) => sh(["git", ...args], { cwd: join(instance.app.folder, "repositories/1.git") });
  await git("config", "receive.unpackLimit", "1");
  const forcedAway = await repository.push({ "a.txt": "first" }, { ref: "refs/heads/topic" });
  await repository.git("reset", "--quiet", "--hard", "HEAD~");
  await repository.git("push", "--quiet", repository.remote, ":topic");
  for (let push = 0; push < 21; push++) await repository.push({ "a.txt": String(push) });
  expect(await git("count-objects", "-v")).toContain("packs: 22");

  await instance.passTime(HOUR);
  expect(await git("count-objects", "-v")).toMatch(/^count: 0\n.*packs: 2\n/s);
  expect(await git("cat-file", "-t", forcedAway)).toBe("commit");
  await git("fsck", "--no-dangling");
  await repository.push({ "a.txt": "after" });
});

test("at its most talkative, the server's log is lines of JSON with no secret in them", async () => {
  await using folder = await scratchFolder();
  await using site = await serveSite(folder.path, undefined, { REVIEWOS_LOG_LEVEL: "debug" });
  const repository = await liveIn(site);
  const link = new URL(await site.admin("sign-in-link", "admin"));
  await fetch(site.url + link.pathname, { redirect: "manual" });
  // A fault of the server's own.
  await writeFiles(site.data, { "repositories/1.git/HEAD": null });
  await expect(
    site.caller.get(`${repository.path}/info/refs`, { service: "git-upload-pack", password: "in the query" }),
  ).rejects.toThrow("500");
  await site.stop();

  const lines = site.output.split("\n").filter((line) => line.startsWith("{"));
  const entries = lines.map((line) => JSON.parse(line));
  expect(entries).toContainEqual(
    expect.objectContaining({ level: "debug", method: "POST", path: "/api/repos/secrets", status: 200 }),
  );
  expect(entries).toContainEqual(expect.objectContaining({ path: "/sign-in/rvl_…" }));
  expect(entries).toContainEqual(
    expect.objectContaining({ level: "error", error: expect.stringContaining("git upload-pack failed") }),
  );
  expect(lines.join("\n")).not.toMatch(/rv[a-z]_\w|kept secret|in.the.query/);
});

test.each([
  ["fatal: https://me:p@ss@example.com/a.git not found", "fatal: https://…@example.com/a.git not found"],
  ["PUT https://s3.example.com/b/k?X-Amz-Signature=abc failed", "PUT https://s3.example.com/b/k?… failed"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic …"],
  ["token rvo_0a1b and eyJhbGciOi.eyJzdWIi.c2ln", "token rvo_… and eyJ…"],
  ["Is the server running? basic use", "Is the server running? basic use"],
])("%s is logged as %s", (text, expected) => {
  expect(withoutCredentials(text)).toBe(expected);
});
