import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { Instance } from "../support/instance.ts";
import { Repository } from "../support/repository.ts";
import { sh } from "../support/shell.ts";

let instance;
let author;
let colleague;
let stranger;
beforeAll(async () => {
  instance = await Instance.start();
  [author, colleague, stranger] = ["author", "colleague", "stranger"].map((name) => instance.user(name));
});
afterAll(() => instance.stop());

const WORKFLOW =
  "on: push\nconcurrency: one\njobs: { build: { runs-on: ubuntu-latest, steps: [{ run: echo built }] } }";

async function forkOf(repository, caller) {
  await repository.as(caller).post("/api/repos/forks");
  return new Repository(caller, caller.name, repository.name, repository.tree);
}

test("each role allows what the one below it does, and one thing more", async () => {
  const repository = await author.repository();
  const theirs = repository.as(colleague);
  const succeeds = (promise) => promise.then(Boolean, () => false);
  const powers = async (branch) => [
    await succeeds(theirs.git("ls-remote", theirs.remote)),
    (await theirs.tryPush(`HEAD:refs/heads/${branch}`)).status === 0,
    await succeeds(theirs.post("/api/repos/update", { description: branch })),
  ];
  for (const [role, expected] of [
    ["admin", [true, true, true]],
    ["write", [true, true, false]],
    ["read", [true, false, false]],
  ]) {
    await repository.post("/api/repos/collaborators", { user: "colleague", role });
    expect(await powers(role)).toEqual(expected);
  }
  await expect(theirs.post("/api/repos/collaborators", { user: "colleague", role: "admin" })).rejects.toThrow("403");
  await repository.post("/api/repos/collaborators/remove", { user: "colleague" });
  expect(await powers("none")).toEqual([false, false, false]);
});

test.each([
  [9_999_000, 0, ""],
  [10_000_000, 1, "The limit is 10 MB for a commit"],
])("pushing a history that has a message of %i bytes exits %i", async (bytes, status, words) => {
  const repository = await author.repository();
  const options = { cwd: repository.tree, input: "x".repeat(bytes) };
  await repository.git("reset", await sh(["git", "commit-tree", "-p", "HEAD", "HEAD^{tree}"], options));
  await repository.commit({ "large.bin": Buffer.alloc(11_000_000) });
  expect(await repository.tryPush("main")).toMatchObject({ status, stderr: expect.stringContaining(words) });
});

describe("a fork", () => {
  test("has every branch and tag, starts no run until it is pushed to, and leaves its parent alone", async () => {
    const parent = await author.repository({ isPrivate: false });
    await parent.start(WORKFLOW);
    await parent.tryPush("HEAD:refs/heads/feature/one", "HEAD:refs/tags/v1");
    const refs = await parent.git("ls-remote", parent.remote);

    const fork = await forkOf(parent, stranger);
    await instance.restart();
    expect(await fork.git("ls-remote", fork.remote)).toBe(refs);
    await fork.push({ "new.txt": "new\n" });
    expect((await fork.runs()).length).toBe(1);
    expect(await parent.git("ls-remote", parent.remote)).toBe(refs);
    await expect(forkOf(parent, stranger)).rejects.toThrow("409");
    await expect(parent.as(stranger).post("/api/repos/forks", { into: "colleague" })).rejects.toThrow("403");
  });

  test("of a private repository is closed to whoever its parent is closed to", async () => {
    const parent = await author.repository();
    await parent.post("/api/repos/collaborators", { user: "colleague", role: "read" });
    const fork = await forkOf(parent, colleague);
    expect((await fork.get("/api/repos/show")).repository).toMatchObject({
      private: true,
      fork_of: parent.path.slice(1),
    });

    await expect(forkOf(parent, stranger)).rejects.toThrow("404");
    await expect(fork.post("/api/repos/update", { private: false })).rejects.toThrow("stays private");
    await fork.post("/api/repos/collaborators", { user: "stranger", role: "read" });
    await expect(fork.as(stranger).get("/api/repos/show")).rejects.toThrow("404");
    await parent.post("/api/repos/collaborators/remove", { user: "colleague" });
    await expect(fork.get("/api/repos/show")).rejects.toThrow("404");
  });

  test("stands alone once its public parent turns private", async () => {
    const parent = await author.repository({ isPrivate: false });
    const fork = await forkOf(parent, stranger);
    await parent.post("/api/repos/update", { private: true });
    await fork.push({ "mine.txt": "mine\n" });
    expect((await fork.get("/api/repos/show")).repository.fork_of).toBeNull();
  });
});

test("a renamed repository takes pushes at its old name, until another repository takes that name", async () => {
  const repository = await author.repository({ name: "before" });
  await repository.post("/api/repos/rename", { name: "after" });
  const sha = await repository.push({ "a.txt": "a\n" });
  const renamed = new Repository(author, "author", "after", repository.tree);
  expect(await renamed.git("ls-remote", renamed.remote, "main")).toStartWith(sha);

  await author.post("/api/repos", { repo: "before" });
  expect(await repository.git("ls-remote", repository.remote)).toBe("");
  await expect(renamed.post("/api/repos/rename", { name: "BEFORE" })).rejects.toThrow("409");
  await expect(renamed.post("/api/repos/rename", { name: "../up" })).rejects.toThrow("422");
});

test("an archived repository can be read, and changes only once it is unarchived", async () => {
  const repository = await author.repository();
  const { number } = await repository.start(WORKFLOW);
  await repository.post("/api/repos/workflow-runs/cancel", { number });
  await repository.post("/api/repos/update", { archived: true });

  expect(await repository.git("ls-remote", repository.remote)).toContain("refs/heads/main");
  expect((await repository.tryPush("HEAD:refs/heads/other")).stderr).toContain("is archived");
  await expect(repository.post("/api/repos/workflow-runs/rerun", { number })).rejects.toThrow("is archived");
  await expect(repository.post("/api/repos/secrets", { name: "A", value: "b" })).rejects.toThrow("is archived");
  await repository.post("/api/repos/update", { archived: false });
  expect((await repository.tryPush("HEAD:refs/tags/v1")).status).toBe(0);
});

test("the default branch is what a clone checks out", async () => {
  const repository = await author.repository();
  await repository.push({}, { ref: "refs/heads/release/1" });
  await repository.post("/api/repos/default-branch", { branch: "release/1" });
  expect(await repository.git("ls-remote", "--symref", repository.remote, "HEAD")).toStartWith(
    "ref: refs/heads/release/1",
  );
  await expect(repository.post("/api/repos/default-branch", { branch: "absent" })).rejects.toThrow("404");
});

test("deleting a repository takes its rows, history and logs, and spares its forks", async () => {
  instance.startRunner();
  const repository = await author.repository({ isPrivate: false });
  const run = await repository.finish(WORKFLOW);
  await repository.start(WORKFLOW.replace("ubuntu-latest", "nowhere"));
  const fork = await forkOf(repository, stranger);
  const row = findRepository(instance.app.db, "author", repository.name);
  const folders = [gitDirectory(instance.app, row), join(instance.app.folder, "logs", String(run.id))];
  expect(folders.map((folder) => existsSync(folder))).toEqual([true, true]);

  await expect(repository.post("/api/repos/delete", { confirm: "yes" })).rejects.toThrow("422");
  await expect(repository.as(stranger).post("/api/repos/delete", { confirm: row.fullName })).rejects.toThrow("403");
  await repository.post("/api/repos/delete", { confirm: row.fullName });
  await instance.passTime(0);
  expect(folders.map((folder) => existsSync(folder))).toEqual([false, false]);

  const { db } = instance.app;
  const tables = db.column(`
    SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.name = 'repositoryId'`);
  expect(tables).toContain("group_members");
  const stillNaming = tables.filter((table) => db.get(`SELECT 1 FROM ${table} WHERE repositoryId = ${row.id}`));
  expect(stillNaming).toEqual(["audit_log"]);
  await fork.git("clone", "--quiet", fork.remote, join(instance.root, "survivor"));
});

test("an archived repository is marked on its pages and in lists, and its secrets can still be removed", async () => {
  const repository = await instance.repository();
  await repository.post("/api/repos/environments", { name: "production" });
  await repository.post("/api/repos/secrets", { name: "KEY", value: "b" });
  await repository.post("/api/repos/secrets", { name: "DEPLOY", value: "b", environment: "production" });
  const writer = repository.as(instance.user("archive-writer"));
  await repository.post("/api/repos/collaborators", { user: "archive-writer", role: "write" });
  const visitor = await instance.admin.browse();
  const isMarked = async (page) =>
    Boolean((await visitor.open(repository.path + page)).document.querySelector(".archived-mark"));
  expect(await isMarked("")).toBe(false);
  await repository.post("/api/repos/update", { archived: true });
  for (const page of ["", "/issues", "/runs", "/insight", "/settings"]) expect(await isMarked(page)).toBe(true);
  const { document } = await visitor.open("/acme");
  expect(document.querySelector(`a[href="${repository.path}"]`).parentNode.textContent).toContain("archived");

  await expect(writer.post("/api/repos/secrets/delete", { name: "KEY" })).rejects.toThrow("403");
  await repository.post("/api/repos/secrets/delete", { name: "DEPLOY", environment: "production" });
  expect((await visitor.open(`${repository.path}/settings/secrets`)).text).not.toContain("Set the secret");
  await visitor.press("Delete");
  expect((await repository.get("/api/repos/secrets", { environment: "production" })).secrets).toEqual([]);
});
