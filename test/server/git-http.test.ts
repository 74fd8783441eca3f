import { expect, test } from "bun:test";
import { FLUSH, packet } from "../../src/git/packets.ts";
import { Repository } from "../support/repository.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { capture } from "../support/shell.ts";

const shared = sharedInstance();
const canRead = async ({ remote }) => (await capture(["git", "ls-remote", remote])).status === 0;

test.each([
  [true, [false, false]],
  [false, [true, true]],
])("private: %p lets strangers and nobody read: %j, and never push", async (isPrivate, want) => {
  const { instance } = shared;
  const repository = await instance.repository({ isPrivate });
  const others = [instance.user(instance.uniqueName("stranger")), instance.anonymous].map((one) => repository.as(one));
  expect(await Promise.all(others.map(canRead))).toEqual(want);
  await repository.commit({ file: "" });
  for (const other of others) expect((await other.tryPush("HEAD:main")).status).not.toBe(0);
});

test("speaks protocol v2, with or without .git", async () => {
  const { remote } = await shared.instance.repository();
  for (const address of [remote, remote.replace(/\.git$/, "")]) {
    const { stdout, stderr } = await capture(["git", "ls-remote", address], { env: { GIT_TRACE_PACKET: "1" } });
    expect([stdout, stderr]).toEqual([
      expect.stringContaining("refs/heads/main"),
      expect.stringContaining("< version 2"),
    ]);
  }
});

test.each([
  ["pusher", 0],
  ["acme", 128],
])("a push to a new name under %s exits %d", async (owner, status) => {
  const { instance } = shared;
  shared.pusher ??= instance.user("pusher");
  const repository = await Repository.init(shared.pusher, owner, "fresh");
  await repository.commit({ file: "" });
  expect((await repository.tryPush("HEAD")).status).toBe(status);
  expect([await canRead(repository), await canRead(repository.as(instance.anonymous))]).toEqual([status === 0, false]);
});

test("a broken workflow is reported by git push, and fails as a run and as a check", async () => {
  const repository = await shared.instance.repository();
  const sha = await repository.commit({ ".github/workflows/ci.yml": workflow({ a: job({ neds: "b" }) }) });
  const { status, stderr } = await repository.tryPush("HEAD");
  expect([status, stderr]).toEqual([0, expect.stringMatching(/ci\.yml:7:5.*Did you mean "needs"/s)]);
  expect(await repository.runs()).toMatchObject([{ state: "failed" }]);
  expect((await repository.get("/api/repos/checks", { sha })).checks).toMatchObject([{ state: "failed" }]);
});

test("the reply to a push does not begin until all of it has been sent, which nginx needs", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const sha = await repository.git("rev-parse", "HEAD");
  const { readable, writable } = new TransformStream();
  const headers = { authorization: `Bearer ${instance.admin.token}` };
  const reply = fetch(`${instance.url}${repository.path}/git-receive-pack`, {
    method: "POST",
    headers,
    body: readable,
  });
  const body = writable.getWriter();
  await body.write(Buffer.concat([packet(`${"0".repeat(40)} ${sha} refs/heads/copy\0 report-status`), FLUSH]));
  await repository.git("ls-remote", repository.remote);
  expect(Bun.peek.status(reply)).toBe("pending");

  const emptyPack = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  await body.write(Buffer.concat([emptyPack, Bun.SHA1.hash(emptyPack)]));
  await body.close();
  expect(await (await reply).text()).toContain("ok refs/heads/copy");
});
