import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../src/common/sizes.ts";
import { DAY, HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { scratchFolder, sh } from "../support/shell.ts";
import { CLIENT_ACTION, ToolkitJob } from "../support/toolkit.ts";

const LIST = "/api/repos/workflow-runs/artifacts";

let instance;
let stub;
beforeAll(async () => {
  instance = await Instance.start({ artifact_bytes: 20 * MIB, lease_seconds: 10_000_000 });
  instance.startRunner();
  stub = await instance.stubRunner({ labels: ["stub"], capacity: 100 });
});
afterAll(() => instance.stop());

async function newJob() {
  const repository = await instance.repository();
  return { repository, job: await ToolkitJob.push(stub, repository) };
}

test("the real client uploads in blocks, lists, downloads in a later job, and hears why it is refused", async () => {
  const repository = await instance.repository();
  const run = await repository.finish(
    `
on: push
jobs:
  make:
    runs-on: ubuntu-latest
    outputs: { digest: "\${{ steps.make.outputs.digest }}" }
    steps:
      - id: make
        run: |
          head -c 9000000 /dev/urandom > big; head -c 22000000 /dev/urandom > huge; echo plain > note.txt
          echo "digest=$(sha256sum < big)" >> "$GITHUB_OUTPUT"
          echo "a script sees [$ACTIONS_RUNTIME_TOKEN]"
      - id: upload
        uses: ./client
        with:
          script: |
            const { id } = await artifact.uploadArtifact("build", ["big"], ".", { compressionLevel: 0, retentionDays: 3 });
            await artifact.uploadArtifact("note.txt", ["note.txt"], ".", { skipArchive: true });
            await artifact.uploadArtifact("build", ["note.txt"], ".").catch((error) => core.info(error.message));
            await artifact.uploadArtifact("huge", ["huge"], ".", { compressionLevel: 0 }).catch((error) => core.info(error.message));
            core.info("an action sees [" + process.env.ACTIONS_RUNTIME_TOKEN + "]");
            core.setOutput("link", process.env.GITHUB_SERVER_URL + "/" + id);
      - run: echo "link \${{ steps.upload.outputs.link }}"
  use:
    needs: make
    runs-on: ubuntu-latest
    steps:
      - uses: ./client
        with:
          script: |
            for (const { id, digest } of (await artifact.listArtifacts()).artifacts) {
              const { digestMismatch } = await artifact.downloadArtifact(id, { path: "got", expectedHash: digest });
              if (digestMismatch) core.setFailed("the digest differs");
            }
      - run: test "$(sha256sum < got/big)" = "\${{ needs.make.outputs.digest }}" && grep plain got/note.txt
`,
    CLIENT_ACTION,
  );
  expect(run.states).toEqual({ make: "succeeded", use: "succeeded" });
  expect(run.logs).toContain('This run already has an artifact named "build"');
  expect(run.logs).toContain("The artifact is over the limit of 20 MiB. An operator can raise it with artifact_bytes.");
  expect(run.logs).toContain("a script sees []");
  expect(run.logs).toContain("an action sees [***]");
  expect(run.logs).toContain(`link ${instance.url}/`);

  const { artifacts } = await repository.get(LIST, { number: run.number });
  const days = ({ created_at, expires_at }) => Math.round((Date.parse(expires_at) - Date.parse(created_at)) / DAY);
  expect(artifacts.map((artifact) => [artifact.name, days(artifact)])).toEqual([
    ["note.txt", 90],
    ["build", 3],
  ]);
});

test("the older protocol takes files in ranges and gzipped, from several jobs, and gives them back", async () => {
  const { repository, job } = await newJob();
  const base = "_apis/pipelines/workflows/1/artifacts";
  const put = async (path, bytes, start, total, headers) => {
    const { fileContainerResourceUrl } = await job.send("POST", base, { Type: "actions_storage", Name: "site" });
    const range = { "content-range": `bytes ${start}-${start + bytes.length - 1}/${total}`, ...headers };
    return (await job.request("PUT", `${fileContainerResourceUrl}?itemPath=${path}`, { body: bytes, headers: range }))
      .status;
  };
  const zipped = Bun.gzipSync("text ".repeat(100));
  const gzip = { "content-encoding": "gzip" };
  expect(await put("site/docs/a.txt", zipped.slice(0, 10), 0, zipped.length, gzip)).toBe(201);
  expect(await put("site/docs/a.txt", zipped.slice(10), 10, zipped.length, gzip)).toBe(201);
  await job.send("PATCH", `${base}?artifactName=site`, {});
  expect(await put("site/empty", "", 0, 0)).toBe(201);
  expect(await put("site/../escape", "x", 0, 1)).toBe(422);
  expect(await put("site/broken", "not gzip", 0, 8, gzip)).toBe(422);
  await job.send("PATCH", `${base}?artifactName=site`, {});

  const [container] = (await job.send("GET", base)).value;
  const files = (await job.send("GET", `${container.fileContainerResourceUrl}?itemPath=site`)).value;
  expect(files.map(({ path, fileLength }) => [path, fileLength])).toEqual([
    ["site/docs/a.txt", 500],
    ["site/empty", 0],
  ]);
  expect(await (await job.request("GET", files[0].contentLocation)).text()).toBe("text ".repeat(100));

  const [{ id }] = (await repository.get(LIST, { number: job.number })).artifacts;
  const zip = await instance.admin.request("GET", "/api/repos/artifacts/download", {
    owner: "acme",
    repo: repository.name,
    artifact: id,
  });
  expect([...(await new Bun.Archive(await zip.bytes()).files()).keys()]).toEqual(["docs/a.txt", "empty"]);
});

test("a run's artifacts are searched by name, and come as one tar that tar reads", async () => {
  const { repository, job } = await newJob();
  const long = `reports/${"é".repeat(120)}.txt`;
  await job.upload("Build-linux", "one");
  await job.upload("build-mac", "two");
  await job.upload(long, "three", { mime_type: "text/plain" });

  const found = await repository.get(LIST, { number: job.number, q: "BUILD" });
  expect(found.artifacts.map(({ name }) => name)).toEqual(["build-mac", "Build-linux"]);
  expect(found).toMatchObject({ total_count: 3, total_size: 11 });
  expect(found.artifacts[0].sha256).toBe(Bun.SHA256.hash("two", "hex"));

  await using folder = await scratchFolder();
  const tar = await instance.admin.request("GET", `${LIST}/archive`, {
    owner: "acme",
    repo: repository.name,
    number: job.number,
  });
  await sh(["tar", "-x", "-C", folder.path], { input: await tar.bytes() });
  expect(await Bun.file(join(folder.path, "build-mac.zip")).text()).toBe("two");
  expect(await Bun.file(join(folder.path, long)).text()).toBe("three");
});

test.each([["../up"], ["/root"], ["a\nb"], ["a\\b"], [""], ["x".repeat(256)]])(
  "the name %j is refused",
  async (name) => {
    const { job } = await newJob();
    await expect(job.upload(name, "x")).rejects.toThrow(/^422 .* cannot name an artifact/s);
  },
);

test("a job reaches only its own run, and nothing once it has ended", async () => {
  const { repository, job } = await newJob();
  await job.upload("secret", "bytes");
  const { signed_url } = await job.twirp("ArtifactService/GetSignedArtifactURL", { name: "secret" });
  expect(await (await fetch(signed_url, { headers: { range: "bytes=1-3" } })).text()).toBe("yte");
  expect((await fetch(signed_url.replace("until=", "until=9"))).status).toBe(403);

  const other = await ToolkitJob.push(stub, repository);
  const claim = { name: "secret", workflow_run_backend_id: job.assignment.contexts.github.run_id };
  await expect(other.twirp("ArtifactService/GetSignedArtifactURL", claim)).rejects.toThrow("404");
  await expect(repository.as(instance.user("stranger")).get(LIST, { number: job.number })).rejects.toThrow("404");

  const { signed_upload_url } = await job.twirp("ArtifactService/CreateArtifact", { name: "late" });
  await job.end();
  expect((await fetch(signed_upload_url, { method: "PUT", body: "x" })).status).toBe(401);
  await expect(job.twirp("ArtifactService/ListArtifacts")).rejects.toThrow(
    "401 The job that this was issued to has ended.",
  );
});

test("an upload outlives a restart, and a wrong size or digest is refused", async () => {
  const { job } = await newJob();
  const { signed_upload_url: url } = await job.twirp("ArtifactService/CreateArtifact", { name: "parts" });
  await fetch(`${url}&comp=block&blockid=Qg==`, { method: "PUT", body: "second" });
  await instance.restart();
  await fetch(`${url}&comp=block&blockid=QQ==`, { method: "PUT", body: "first " });
  await fetch(`${url}&comp=blocklist`, {
    method: "PUT",
    body: "<BlockList><Latest>QQ==</Latest><Latest>Qg==</Latest></BlockList>",
  });

  const finalize = (size, text) => {
    return job.twirp("ArtifactService/FinalizeArtifact", {
      name: "parts",
      size,
      hash: `sha256:${Bun.SHA256.hash(text, "hex")}`,
    });
  };
  await expect(finalize("5", "first second")).rejects.toThrow("said to have 5 bytes, and 12 came");
  await expect(finalize("12", "secondfirst ")).rejects.toThrow("do not have the given digest");
  expect(await finalize("12", "first second")).toEqual(await finalize("12", "first second"));
});

test("a job that is run again may upload under the same name", async () => {
  const { repository, job } = await newJob();
  await job.upload("logs", "first");
  await job.end("failed");
  await repository.post("/api/repos/workflow-runs/rerun", { number: job.number });
  await (await ToolkitJob.claim(stub)).upload("logs", "the second");
  expect((await repository.get(LIST, { number: job.number })).artifacts).toMatchObject([{ name: "logs", size: 10 }]);
});

test("a runner sends one plain file, and fetches an artifact by name", async () => {
  const { job } = await newJob();
  const post = (route, body) => {
    const headers = { authorization: `Bearer ${job.assignment.credential}`, "reviewos-protocol": "1" };
    return fetch(`${instance.url}/api/runner/artifacts/${route}`, { method: "POST", headers, body });
  };
  await post("upload?name=dist/app.js", "code");
  expect(await (await post("upload?name=dist/app.js", "code")).json()).toMatchObject({ name: "dist/app.js", size: 4 });
  await job.upload("packed", "zip");

  const download = (name) => post("download", JSON.stringify({ name }));
  expect(await (await download("dist/app.js")).text()).toBe("code");
  expect((await download("dist/app.js")).headers.get("content-type")).toBe("application/octet-stream");
  expect((await download("packed")).headers.get("content-type")).toBe("application/zip");
  expect((await (await download("pakced")).json()).error.message).toContain('Did you mean "packed"?');
});

test("an artifact shows its expiry date, answers 410 from then on, and its bytes go with the last to share them", async () => {
  const { repository, job } = await newJob();
  const expires_at = new Date(instance.app.now() + DAY).toISOString();
  const brief = await job.upload("brief", "shared bytes", { expires_at });
  const lasting = await job.upload("lasting", "shared bytes");
  await job.end();
  const sha256 = Bun.SHA256.hash("shared bytes", "hex");
  const stored = join(instance.app.folder, "blobs", sha256.slice(0, 2), sha256);
  const download = (artifact) => repository.get("/api/repos/artifacts/download", { artifact });

  const visitor = await instance.admin.browse();
  const page = `${repository.path}/run/${job.number}/artifacts`;
  const { text, document } = await visitor.open(`${page}?q=brief`);
  expect(text).toContain(`expires ${expires_at.slice(0, 10)}`);
  expect((await visitor.open(document.querySelector(".file-rows a").getAttribute("href"))).html).toBe("shared bytes");

  instance.skipTime(DAY);
  await expect(download(brief)).rejects.toThrow('410 The artifact "brief" expired on');
  await instance.passTime(HOUR);
  expect(await download(lasting)).toBe("shared bytes");

  await visitor.open(`${page}?q=lasting`);
  await visitor.press("Delete");
  await instance.passTime(HOUR);
  expect(existsSync(stored)).toBe(false);
  await expect(repository.get(`${LIST}/archive`, { number: job.number })).rejects.toThrow("410");
});
