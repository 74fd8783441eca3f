import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { KIB, MIB } from "../../src/common/sizes.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks } from "../support/shell.ts";

const shared = sharedInstance({ repository_bytes: MIB });

const REFUSAL = /over its quota of 1 MiB, so nothing was stored.*reviewos repo quota acme\/repo-\d+ SIZE/;
const usedBy = async (repository) => (await repository.get("/api/repos/quota")).used;
const quota = ({ owner, name, instance }, caller, ...words) => {
  return reviewos(["repo", "quota", `${owner}/${name}`, ...words], {
    env: { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: caller.token },
  });
};

test.each([
  ["is more than is left", 600 * KIB],
  ["is more than the whole quota", 20 * MIB],
])("a push that %s is refused whole, and goes through once the quota is raised", async (_, bytes) => {
  const repository = await shared.instance.repository();
  await repository.push({ first: randomBytes(600 * KIB) });
  const before = [await repository.git("ls-remote", repository.remote), await usedBy(repository)];
  await repository.commit({ second: randomBytes(bytes) });
  const { status, stderr } = await repository.tryPush("HEAD:main", "HEAD~1:refs/heads/small");
  expect([status, stderr]).toEqual([1, expect.stringMatching(REFUSAL)]);
  expect([await repository.git("ls-remote", repository.remote), await usedBy(repository)]).toEqual(before);

  expect((await quota(repository, shared.instance.admin, "50M")).stdout).toMatch(/takes 6\d\d KiB of 50 MiB: git/);
  expect((await repository.tryPush("HEAD:main")).status).toBe(0);
});

test("a full repository still makes, merges and deletes branches, and takes nothing new by any door", async () => {
  const repository = await shared.instance.repository();
  await repository.push({ file: "topic\n" }, { ref: "refs/heads/topic" });
  const { release } = await repository.post("/api/repos/releases", { tag: "v1" });
  await repository.post("/api/repos/quota", { bytes: 1 });
  expect((await repository.tryPush("HEAD:refs/heads/copy")).status).toBe(0);
  expect((await repository.tryPush(":refs/heads/copy")).status).toBe(0);
  await repository.post("/api/repos/pulls", { title: "Topic", head: "topic", base: "main" });
  await repository.post("/api/repos/pulls/merge", { number: 1 });

  const github = `/api/v3/repos${repository.path}`;
  const { caller } = repository;
  for (const [method, path, fields] of [
    ["PUT", `${github}/contents/new`, { message: "Add", content: btoa("new") }],
    ["POST", `${github}/git/blobs`, { content: "new" }],
    ["POST", `${github}/releases/${release.id}/assets?name=a.json`, {}],
    [
      "POST",
      "/api/repos/try",
      { owner: repository.owner, repo: repository.name, files: [{ path: "a", content: "b" }] },
    ],
  ]) {
    expect(await (await caller.request(method, path, fields)).text(), path).toContain("over its quota");
  }
});

test.skipIf(lacks("git-lfs"))("LFS objects count, and are refused before they are sent", async () => {
  const repository = await shared.instance.repository();
  await repository.git("lfs", "install", "--local");
  const attributes = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };
  await repository.commit({ ...attributes, "one.bin": randomBytes(700 * KIB) });
  expect((await repository.tryPush("HEAD:main")).status).toBe(0);
  await repository.commit({ "two.bin": randomBytes(700 * KIB) });
  const { stdout, stderr } = await repository.tryPush("HEAD:main");
  expect(stdout + stderr).toMatch(REFUSAL);
  expect((await usedBy(repository)).lfs).toBe(700 * KIB);
});

test("only the server's administrator sets one", async () => {
  const owner = shared.instance.user("owner");
  const repository = await owner.repository();
  expect((await quota(repository, owner, "none")).status).toBe(1);
  expect((await quota(repository, shared.instance.admin, "lots")).stderr).toContain("is not a size");
  expect((await quota(repository, shared.instance.admin, "none")).stdout).toContain("and has no quota");
  expect((await quota(repository, shared.instance.admin, "default")).stdout).toContain("of 1 MiB");
});
