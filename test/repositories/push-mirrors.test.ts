import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { MINUTE } from "../../src/common/time.ts";
import { Repository } from "../support/repository.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks, until } from "../support/shell.ts";

const ROUTE = "/api/repos/push-mirror";

const here = sharedInstance({ outbound_allow: "127.0.0.1" });
const there = sharedInstance();

const refsOf = (repository) => repository.git("ls-remote", "--heads", "--tags", repository.remote);
const sync = async (repository) => (await repository.post(`${ROUTE}/sync`)).push_mirror;

async function mirrored() {
  const repository = await here.instance.repository();
  const { admin, url } = there.instance;
  await admin.post("/api/repos", { repo: repository.name });
  const copy = new Repository(admin, "acme", repository.name, repository.tree);
  await repository.post(ROUTE, { url: url + copy.path, password: admin.token });
  expect((await sync(repository)).failure).toBeNull();
  return { repository, copy };
}

test("pushes, tags, force-pushes and deletions follow by themselves, and a pull request's refs do not", async () => {
  const { repository, copy } = await mirrored();
  const follows = () =>
    until("the copy to follow", async () => (await refsOf(copy)) === (await refsOf(repository)), 60);
  await repository.push({ a: "1" }, { ref: "refs/heads/a" });
  await repository.git("tag", "-a", "v1", "-m", "One");
  await repository.tryPush("v1", "HEAD:refs/heads/forced");
  await repository.post("/api/repos/pulls", { title: "A", head: "forced", base: "main" });
  await follows();
  await repository.git("commit", "--amend", "-m", "Other");
  await repository.tryPush(":a", "+HEAD:forced");
  await repository.tryPush("HEAD:refs/heads/a/b");
  await follows();
  expect(await refsOf(copy)).toMatch(/refs\/heads\/a\/b.*refs\/tags\/v1/s);
  expect(await copy.git("ls-remote", copy.remote)).not.toContain("refs/pull");
});

test("what was done on the other side is reported and kept, until it is merged in", async () => {
  const { repository, copy } = await mirrored();
  await repository.tryPush("HEAD:refs/heads/doomed");
  await sync(repository);
  const theirs = await copy.commit({ theirs: "1" });
  await copy.tryPush("HEAD:main", "HEAD:doomed", "HEAD:refs/heads/only-there");
  const before = await refsOf(copy);
  await repository.git("reset", "--hard", "HEAD~1");
  await repository.push({ ours: "1" });
  await repository.tryPush(":doomed");
  expect((await sync(repository)).failure).toMatch(/^main has changed on 127.0.0.1:\d+, so it is left as it is there/);
  expect(await refsOf(copy)).toBe(before);

  await repository.git("merge", "--no-edit", theirs);
  await repository.tryPush("HEAD:main");
  expect((await sync(repository)).failure).toBeNull();
  expect(await refsOf(copy)).toContain(`${await repository.git("rev-parse", "HEAD")}\trefs/heads/main`);
});

test("a push that fails says why and is tried again, and another address gets no password", async () => {
  const { repository, copy } = await mirrored();
  await copy.post("/api/repos/update", { archived: true });
  await repository.push({ a: "1" });
  expect((await sync(repository)).failure).toMatch(/archived|403|409/);
  await copy.post("/api/repos/update", { archived: false });
  await here.instance.passTime(5 * MINUTE);
  await until("the copy to follow", async () => (await refsOf(copy)) === (await refsOf(repository)), 60);

  const { push_mirror: moved } = await repository.post(ROUTE, { url: `${there.instance.url}/acme/other` });
  expect(moved).toMatchObject({ has_password: false, synced_at: null });
  await expect(repository.post(ROUTE, { url: "file:///etc" })).rejects.toThrow(/4\d\d/);
});

test.skipIf(lacks("git-lfs"))("LFS objects go along, from the command line too", async () => {
  const repository = await here.instance.repository();
  await repository.git("lfs", "install", "--local");
  const bytes = randomBytes(100_000);
  await repository.commit({ ".gitattributes": "*.bin filter=lfs -text\n", "large.bin": bytes });
  await repository.tryPush("HEAD:main");
  const { admin, url } = there.instance;
  await admin.post("/api/repos", { repo: "large" });

  const env = { REVIEWOS_URL: here.instance.url, REVIEWOS_TOKEN: repository.caller.token };
  const command = (words, input) =>
    reviewos(["repo", "push-mirror", repository.path.slice(1), ...words], { env, input });
  expect(await command([`${url}/acme/large`], "wrong\n")).toMatchObject({ status: 1 });
  expect((await command([`${url}/acme/large`], `${admin.token}\n`)).stdout).toContain("It was up to date");
  const stored = await admin.request("GET", `/acme/large.git/info/lfs/objects/${Bun.SHA256.hash(bytes, "hex")}`);
  expect(Buffer.from(await stored.bytes()).equals(bytes)).toBe(true);
  expect((await command(["--stop"])).stdout).toContain("has no push mirror");
});
