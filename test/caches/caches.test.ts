import { afterAll, beforeAll, expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { backendOf } from "../../src/store/blobs.ts";
import { Instance } from "../support/instance.ts";
import { lacks } from "../support/shell.ts";
import { CLIENT_ACTION, ToolkitJob } from "../support/toolkit.ts";

const BUDGET = 4_000_000;

let instance;
let stub;
beforeAll(async () => {
  instance = await Instance.start({ cache_bytes_per_repository: BUDGET, lease_seconds: 10_000_000 });
  instance.startRunner();
  stub = await instance.stubRunner({ labels: ["stub"], capacity: 100, isolation: "container" });
});
afterAll(() => instance.stop());

async function keysOf(repository) {
  return (await repository.get("/api/repos/caches")).caches.map(({ key }) => key);
}

// The client chooses the version by the host name that it is shown.
test.each([
  ["v1", "https://forge.example"],
  ["v2", "https://forge.localhost"],
])("the real client saves and restores with %s", async (version, shownUrl) => {
  const repository = await instance.repository();
  const run = await repository.finish(
    `
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: mkdir deps; head -c 2500000 /dev/urandom > deps/lib; sha256sum deps/lib > sum
      - uses: ./client
        with:
          script: |
            Object.assign(process.env, { GITHUB_SERVER_URL: "${shownUrl}", CACHE_UPLOAD_CHUNK_SIZE: "1" });
            core.info("at first " + await cache.restoreCache(["deps"], "deps-1"));
            await cache.saveCache(["deps"], "deps-1", { uploadChunkSize: 1000000 });
            core.info("again " + await cache.saveCache(["deps"], "deps-1"));
            fs.rmSync("deps", { recursive: true });
            core.info("by prefix " + await cache.restoreCache(["deps"], "deps-2", ["deps-"]));
      - run: sha256sum -c sum
`,
    CLIENT_ACTION,
  );
  expect(run.state).toBe("succeeded");
  for (const line of ["at first undefined", "again -1", "by prefix deps-1"]) {
    expect(run.logs).toContain(line);
  }
  expect(run.logs.includes("Cache hit for restore-key")).toBe(version === "v2");
  expect(await keysOf(repository)).toEqual(["deps-1"]);
});

test("signed addresses answer as Azure's blob store does", async () => {
  const job = await ToolkitJob.push(stub, await instance.repository(), "refs/heads/main");
  const name = { key: "layer", version: "v" };
  const { signed_upload_url: upload } = await job.twirp("CacheService/CreateCacheEntry", name);
  const blocks = { MDAy: "789", MDAw: "012", MDAz: "never listed", MDAx: "3456" };
  const put = (id) => fetch(`${upload}&comp=block&blockid=${id}`, { method: "PUT", body: blocks[id] });
  const [first] = await Promise.all(Object.keys(blocks).map(put));
  const list = "<BlockList><Latest>MDAw</Latest><Latest>MDAx</Latest><Latest>MDAy</Latest></BlockList>";
  const replies = [
    first,
    await fetch(`${upload}&comp=blocklist`, { method: "PUT", body: list }),
    await fetch(`${upload}0`, { method: "PUT", body: "" }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([201, 201, 403]);
  expect(new Set(replies.map(({ headers }) => headers.get("x-ms-request-id")).filter(Boolean)).size).toBe(3);

  await job.twirp("CacheService/FinalizeCacheEntryUpload", { ...name, size_bytes: 10 });
  const { signed_download_url: download } = await job.twirp("CacheService/GetCacheEntryDownloadURL", name);
  const read = async (headers) => {
    const reply = await fetch(download, { headers });
    return [reply.status, reply.headers.get("content-range"), await reply.text()];
  };
  expect(await read({ "x-ms-range": "bytes=7-" })).toEqual([206, "bytes 7-9/10", "789"]);
  expect(await read({ "x-ms-range": "bytes=2-5", range: "bytes=0-0" })).toEqual([206, "bytes 2-5/10", "2345"]);
  for (let start = 0; start < 10; start++) {
    for (let end = start; end < 10; end++) {
      const wanted = [206, `bytes ${start}-${end}/10`, "0123456789".slice(start, end + 1)];
      expect(await read({ range: `bytes=${start}-${end}` })).toEqual(wanted);
    }
  }
  expect(await read({ "x-ms-range": "bytes=10-" })).toEqual([416, "bytes */10", ""]);
  expect(await read({})).toEqual([200, null, "0123456789"]);
  const { headers } = await fetch(download, { method: "HEAD" });
  expect([headers.get("content-length"), headers.get("etag")]).toEqual(["10", expect.stringMatching(/^"cache-\d+"$/)]);
});

// It speaks v1 to a server that is not GitHub's, and v2 in protobuf where it is not told the server, as in a container.
test.skipIf(lacks("sccache", "cc")).each([":", "unset GITHUB_SERVER_URL"])(
  "sccache, given only the results address, finds an earlier run's work, after %j",
  async (preamble) => {
    const repository = await instance.repository();
    const workflow = `
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    env: { SCCACHE_GHA_ENABLED: "true" }
    steps:
      - uses: ./client
        with:
          script: |
            for (const name of ["RESULTS_URL", "RUNTIME_TOKEN", "CACHE_SERVICE_V2"]) {
              core.exportVariable("ACTIONS_" + name, process.env["ACTIONS_" + name]);
            }
      - run: |
          ${preamble}
          export SCCACHE_SERVER_UDS=$RUNNER_TEMP/s
          echo 'int answer = 42;' > a.c
          sccache cc -c a.c -o a.o
          until sccache --show-stats --stats-format json | grep -qE '"cache_write(s|_errors)":1|"cache_hits":.{12}C'; do
            sleep 0.1
          done
          sccache --stop-server`;
    expect((await repository.finish(workflow, CLIENT_ACTION)).logs).toMatch(/Cache misses +1\n/);
    expect((await repository.finish(workflow)).logs).toMatch(/Cache hits +1\n/);
  },
);

test("v2 takes the protobuf of the toolkit's own message types, and refuses one that is cut short", async () => {
  const types = await import("../../node_modules/@actions/cache/lib/generated/results/api/v1/cache.js");
  const job = await ToolkitJob.push(stub, await instance.repository(), "refs/heads/main");
  const send = (method, body) => {
    const headers = { "content-type": "application/protobuf" };
    return job.request("POST", `/twirp/github.actions.results.api.v1.CacheService/${method}`, { body, headers });
  };
  const call = async (method, fields) => {
    const type = types[`${method}Request`];
    const reply = await send(method, type.toBinary(type.create({ version: "v", ...fields })));
    return types[`${method}Response`].fromBinary(await reply.bytes());
  };
  const key = `clé-${"x".repeat(200)}`;
  const { signedUploadUrl } = await call("CreateCacheEntry", { key, metadata: { repositoryId: "1", scope: [] } });
  await fetch(signedUploadUrl, { method: "PUT", body: "x".repeat(300) });
  const { entryId } = await call("FinalizeCacheEntryUpload", { key, sizeBytes: "300" });
  expect(Number(entryId)).toBeGreaterThan(0);
  const found = await call("GetCacheEntryDownloadURL", { key: "other", restoreKeys: ["none", "clé-"] });
  expect(found).toMatchObject({ ok: true, matchedKey: key });
  expect((await call("GetCacheEntryDownloadURL", { key: "other" })).ok).toBe(false);
  expect((await send("CreateCacheEntry", Buffer.of(0x12, 0x7f, 0x61))).status).toBe(422);
});

test("an exact key wins, then the newest with the prefix, key by key, and only of the same version", async () => {
  const job = await ToolkitJob.push(stub, await instance.repository());
  for (const key of ["npm", "npm-old", "npm-new", "pip_1"]) await job.save(key, key);
  expect(await job.restore("npm")).toBe("npm");
  expect(await job.restore("npm-")).toBe("npm-new");
  expect(await job.restore("absent,pip,npm")).toBe("pip_1");
  expect(await job.restore("NPM,n%,np_")).toBeUndefined();
  expect(await job.restore("npm", "another")).toBeUndefined();
  await expect(job.save("npm", "changed")).rejects.toThrow('409 The cache "npm" already exists');
});

test("a run reads its own ref, its base and the default branch, and no other ref or repository", async () => {
  const repository = await instance.repository();
  const main = await ToolkitJob.push(stub, repository);
  const feature = await ToolkitJob.push(stub, repository, "refs/heads/feature");
  const sibling = await ToolkitJob.push(stub, repository, "refs/heads/sibling");
  const tag = await ToolkitJob.push(stub, repository, "refs/tags/feature");
  const pull = await ToolkitJob.offer(stub, repository, "pull_request", {
    ref: "refs/pull/1/merge",
    baseRef: "feature",
  });
  const elsewhere = await ToolkitJob.push(stub, await instance.repository());
  await main.save("deps", "main's");
  await feature.save("deps", "feature's");

  const seen = await Promise.all([main, feature, sibling, tag, pull, elsewhere].map((job) => job.restore("deps")));
  expect(seen).toEqual(["main's", "feature's", "main's", "main's", "feature's", undefined]);
});

test("nothing that an untrusted run writes reaches a trusted one, even under the same ref", async () => {
  const repository = await instance.repository();
  const trusted = await ToolkitJob.push(stub, repository);
  await trusted.save("shared", "trusted");
  const untrusted = await ToolkitJob.offer(stub, repository, "pull_request", { isUntrusted: true });
  await untrusted.save("poison", "untrusted");

  expect([await untrusted.restore("shared"), await untrusted.restore("poison")]).toEqual(["trusted", "untrusted"]);
  expect(await trusted.restore("poison")).toBeUndefined();

  await untrusted.save("flood", "x".repeat(BUDGET));
  expect(await trusted.restore("shared")).toBe("trusted");
});

test("a run started by pull_request_target reads, and cannot write with either version", async () => {
  const repository = await instance.repository();
  await (await ToolkitJob.push(stub, repository)).save("shared", "trusted");
  const target = await ToolkitJob.offer(stub, repository, "pull_request_target");

  expect(await target.restore("shared")).toBe("trusted");
  await expect(target.save("poison", "x")).rejects.toThrow("403 cache write denied:");
  const reply = await target.twirp("CacheService/CreateCacheEntry", { key: "poison", version: "v" });
  expect(reply).toEqual({ ok: false, message: expect.stringContaining("cache write denied:") });
});

test("a job cannot add to another's reservation, nor commit one with a gap", async () => {
  const repository = await instance.repository();
  const owner = await ToolkitJob.push(stub, repository);
  const other = await ToolkitJob.push(stub, repository);
  const { cacheId } = await owner.send("POST", "_apis/artifactcache/caches", { key: "k", version: "v" });
  const address = `_apis/artifactcache/caches/${cacheId}`;
  const part = { body: "tail", headers: { "content-range": "bytes 4-7/*" } };
  expect((await owner.request("PATCH", address, part)).status).toBe(204);
  expect((await other.request("PATCH", address, part)).status).toBe(404);
  await expect(owner.send("POST", address, { size: 8 })).rejects.toThrow("a gap or an overlap at byte 0");
});

test("the page lists entries and deletes them", async () => {
  const repository = await instance.repository();
  const visitor = await instance.admin.browse();
  expect((await visitor.open(`${repository.path}/settings/caches`)).text).toContain("Nothing is cached");

  const job = await ToolkitJob.push(stub, repository);
  for (const key of ["npm-1", "npm-2", "<b>pip</b>", "go-1", "go-2"]) await job.save(key, key);
  await visitor.open(`${repository.path}/settings/caches?prefix=go`);
  await visitor.press("Delete those that match");
  expect((await visitor.open(`${repository.path}/settings/caches?prefix=<b>`)).text).toContain("<b>pip</b>");
  await visitor.press("Delete");
  expect(await keysOf(repository)).toEqual(["npm-2", "npm-1"]);
  await visitor.open(`${repository.path}/settings/caches`);
  await visitor.press("Delete all");
  expect(await job.restore("npm")).toBeUndefined();
});

test("the least recently used go when the budget is passed, and any that is idle for a week", async () => {
  const repository = await instance.repository();
  const job = await ToolkitJob.push(stub, repository);
  const third = "x".repeat(BUDGET / 2.5);
  await job.save("used", third);
  await job.save("unused", third);
  instance.skipTime(1000);
  await job.restore("used");
  await job.end();
  await instance.passTime(3 * DAY);
  const later = await ToolkitJob.push(stub, repository);
  await later.save("new", third);
  expect(await keysOf(repository)).toEqual(["new", "used"]);

  const tooLarge = { key: "huge", version: "v", cacheSize: BUDGET + 1 };
  await expect(later.send("POST", "_apis/artifactcache/caches", tooLarge)).rejects.toThrow(
    "cache_bytes_per_repository",
  );
  await instance.passTime(5 * DAY);
  expect(await keysOf(repository)).toEqual(["new"]);
});

test("a cache that came in blocks is stored once, and its list of blocks can be sent again", async () => {
  const repository = await instance.repository();
  const job = await ToolkitJob.push(stub, repository);
  const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
  await job.save("same as a block", second);
  const name = { key: "blocks", version: "v" };
  const { signed_upload_url: address } = await job.twirp("CacheService/CreateCacheEntry", name);
  const put = async (query, body) => (await fetch(`${address}&${query}`, { method: "PUT", body })).status;
  await put("comp=block&blockid=a", first);
  await put("comp=block&blockid=b", second);
  const list = "<BlockList><Latest>a</Latest><Latest>b</Latest></BlockList>";
  expect([await put("comp=blocklist", list), await put("comp=blocklist", list)]).toEqual([201, 201]);
  await job.twirp("CacheService/FinalizeCacheEntryUpload", { ...name, size_bytes: "72" });

  expect([await job.restore("blocks"), await job.restore("same as a block")]).toEqual([first + second, second]);
  // Through the backend, because these tests also run on S3.
  const backend = backendOf(instance.app);
  const blobOf = (text) => ({ sha256: Bun.SHA256.hash(text, "hex"), size: text.length });
  const stored = (text) => Promise.try(() => new Response(backend.get(blobOf(text)).stream()).text()).catch(() => null);
  expect(await Promise.all([first, second, first + second].map(stored))).toEqual([first, second, null]);

  // A cache that has lost a part must not be taken for a shorter one.
  await backend.remove(blobOf(second).sha256);
  await expect(job.restore("blocks")).rejects.toThrow();
});
