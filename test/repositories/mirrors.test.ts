import { afterAll, beforeAll, expect, test } from "bun:test";
import { MINUTE } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { Repository } from "../support/repository.ts";
import { until } from "../support/shell.ts";

const WORKFLOW = "on: push\njobs: { build: { runs-on: ubuntu-latest, steps: [{ run: echo }] } }";

let instance;
let otherHost;
beforeAll(async () => {
  instance = await Instance.start({ outbound_allow: "127.0.0.1" });
  otherHost = await Instance.start();
});
afterAll(() => Promise.all([instance.stop(), otherHost.stop()]));

async function mirrorOf(source) {
  const fields = { repo: source.name, url: otherHost.url + source.path, password: source.caller.token };
  await instance.admin.post("/api/repos/mirror", fields);
  await instance.passTime(0);
  return new Repository(instance.admin, "acme", source.name, source.tree);
}

const refsOf = (repository) => repository.git("ls-remote", "--symref", repository.remote);
const sync = async (mirror) => (await mirror.post("/api/repos/mirror/sync")).mirror;

test("a mirror copies a private source without running its history, then follows it and runs what is new", async () => {
  const source = await otherHost.repository();
  await source.push({ ".github/workflows/ci.yml": WORKFLOW }, { ref: "refs/heads/trunk" });
  await source.push({}, { ref: "refs/heads/topic" });
  await source.push({}, { ref: "refs/tags/v1" });
  await source.post("/api/repos/default-branch", { branch: "trunk" });
  const mirror = await mirrorOf(source);
  expect(await refsOf(mirror)).toBe(await refsOf(source));
  expect(await mirror.runs()).toEqual([]);
  expect((await mirror.get("/api/repos/workflows")).workflows).toHaveLength(1);

  await source.tryPush(":topic");
  const sha = await source.push({}, { ref: "refs/heads/topic/two" });
  await instance.passTime(9 * MINUTE);
  expect(await refsOf(mirror)).not.toContain(sha);
  await instance.passTime(MINUTE);
  expect(await refsOf(mirror)).toBe(await refsOf(source));
  expect(await mirror.runs()).toMatchObject([{ sha, event: "push" }]);
});

test("four tags in one fetch start no runs", async () => {
  const source = await otherHost.repository();
  await source.push({ ".github/workflows/ci.yml": WORKFLOW });
  const mirror = await mirrorOf(source);
  for (const tag of ["v1", "v2", "v3", "v4"]) await source.tryPush(`HEAD:refs/tags/${tag}`);
  await sync(mirror);
  expect([await refsOf(mirror), await mirror.runs()]).toEqual([await refsOf(source), []]);
  await source.tryPush("HEAD:refs/tags/v5");
  await sync(mirror);
  expect(await mirror.runs()).toMatchObject([{ ref: "refs/tags/v5" }]);
});

test("a protected branch does not follow a force-push, and the settings page says so", async () => {
  const source = await otherHost.repository();
  const sha = await source.push({});
  const mirror = await mirrorOf(source);
  await mirror.post("/api/repos/branch-protection", { branch: "main" });
  await source.tryPush("+HEAD~:main");
  const visitor = await instance.admin.browse();
  await visitor.open(`${mirror.path}/settings`);
  expect((await visitor.press("Fetch now")).text).toContain("main is protected, so it cannot be force-pushed");
  expect(visitor.page.html).not.toContain(source.caller.token);
  expect(await refsOf(mirror)).toContain(sha);
});

test("a protected branch outlives its deletion at the source, and the other refs follow", async () => {
  const source = await otherHost.repository();
  await source.tryPush("HEAD:refs/heads/release", "HEAD:refs/heads/topic");
  const mirror = await mirrorOf(source);
  await mirror.post("/api/repos/branch-protection", { branch: "release" });
  await source.tryPush(":release", ":topic");
  expect((await sync(mirror)).failure).toBe("release is protected, so it cannot be deleted.");
  expect((await refsOf(mirror)).match(/(?<=\trefs\/heads\/)\w+/g)).toEqual(["main", "release"]);
});

test("a branch with a required check follows only to a commit that has passed it", async () => {
  const source = await otherHost.repository();
  const mirror = await mirrorOf(source);
  await mirror.post("/api/repos/branch-protection", { branch: "main", required_checks: ["build"] });
  const sha = await source.push({});
  await source.tryPush("HEAD:refs/heads/topic");
  expect((await sync(mirror)).failure).toContain('The required check "build" has not reported.');
  expect(await refsOf(mirror)).not.toContain(`${sha}\trefs/heads/main`);

  await mirror.post("/api/repos/checks", { sha, name: "build", state: "succeeded" });
  expect((await sync(mirror)).failure).toBeNull();
  expect(await refsOf(mirror)).toBe(await refsOf(source));
});

test("a branch that needs approvals stays, with advice that a mirror can follow", async () => {
  const source = await otherHost.repository();
  const mirror = await mirrorOf(source);
  await mirror.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1 });
  const sha = await source.push({});
  expect((await sync(mirror)).failure).toContain("changes need 1 approval. A mirror merges no pull requests");
  expect(await refsOf(mirror)).not.toContain(sha);
});

test("when the source renames its default branch, the new name is the default here too", async () => {
  const source = await otherHost.repository();
  await source.tryPush("HEAD:refs/heads/another");
  const mirror = await mirrorOf(source);
  await source.tryPush("HEAD:refs/heads/trunk");
  await source.post("/api/repos/default-branch", { branch: "trunk" });
  await source.tryPush(":main");
  await sync(mirror);
  expect(await refsOf(mirror)).toStartWith("ref: refs/heads/trunk\tHEAD");
});

test("a fetch that outlasts the mirroring undoes no push", async () => {
  const source = await otherHost.repository({ isPrivate: false });
  const mirror = await mirrorOf(source);
  const asked = Promise.withResolvers();
  const released = Promise.withResolvers();
  const relay = async (request) => {
    asked.resolve();
    await released.promise;
    return fetch(new Request(request.url.replace(slow.url.origin, otherHost.url), request));
  };
  using slow = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: relay });
  await mirror.post("/api/repos/mirror/update", { url: slow.url.origin + source.path });
  const syncing = sync(mirror);
  await asked.promise;
  await mirror.post("/api/repos/mirror/stop");
  const sha = await mirror.push({});
  released.resolve();
  await syncing;
  expect(await refsOf(mirror)).toContain(sha);
});

test("a password stays with its address, and a mirror takes pushes only once it is stopped", async () => {
  const source = await otherHost.repository();
  const other = await otherHost.repository();
  const mirror = await mirrorOf(source);
  await mirror.post("/api/repos/mirror/update", { url: otherHost.url + source.path, interval_minutes: 5 });
  expect(await sync(mirror)).toMatchObject({ has_password: true, failure: null });
  await mirror.post("/api/repos/mirror/update", { url: otherHost.url + other.path });
  expect(await sync(mirror)).toMatchObject({ has_password: false, failure: expect.stringContaining("fetch failed") });

  expect((await mirror.tryPush("HEAD:refs/heads/topic")).stderr).toContain("is a mirror");
  await mirror.post("/api/repos/mirror/stop");
  expect((await mirror.tryPush("HEAD:refs/heads/topic")).status).toBe(0);
});

test("a source that is a folder, or private without the operator's word, is refused", async () => {
  const create = (url) => otherHost.admin.post("/api/repos/mirror", { repo: "refused", url });
  await expect(create(`file://${instance.root}`)).rejects.toThrow("must start with https://");
  await expect(create(`${instance.url}/acme/any`)).rejects.toThrow("outbound_allow");
});

test("a source that redirects is not followed", async () => {
  const asked = [];
  const fetch = ({ url }) => {
    asked.push(new URL(url).pathname);
    return Response.redirect("/elsewhere/info/refs?service=git-upload-pack", 302);
  };
  using source = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  const mirror = await mirrorOf(await otherHost.repository());
  await mirror.post("/api/repos/mirror/update", { url: `${source.url}first` });
  expect((await sync(mirror)).failure).toContain("302");
  expect(new Set(asked)).toEqual(new Set(["/first/info/refs"]));
});

test("mirrors whose sources never answer hold up no other", async () => {
  let asked = 0;
  const silence = Promise.withResolvers();
  const hang = () => {
    asked += 1;
    return silence.promise;
  };
  await using silent = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: hang });
  for (let each = 0; each < 4; each++) {
    await instance.admin.post("/api/repos/mirror", {
      owner: "acme",
      repo: instance.uniqueName("stuck"),
      url: `${silent.url}a/b`,
    });
  }
  await until("all four to be fetching", () => asked === 4);
  instance.skipTime(10_000);
  const source = await otherHost.repository({ name: "prompt" });
  const fields = { repo: source.name, url: otherHost.url + source.path, password: source.caller.token };
  await instance.admin.post("/api/repos/mirror", fields);
  const mirror = new Repository(instance.admin, "acme", source.name, source.tree);
  await until("the fifth to be fetched", async () => (await refsOf(mirror)) === (await refsOf(source)), 60);
  silence.resolve(new Response("", { status: 404 }));
});
