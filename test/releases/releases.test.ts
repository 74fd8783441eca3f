import { afterAll, beforeAll, expect, test } from "bun:test";
import { HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";

let instance;
beforeAll(async () => {
  instance = await Instance.start({ release_asset_bytes: 1000 });
});
afterAll(() => instance.stop());

const publish = async (repository, fields) => (await repository.post("/api/repos/releases", fields)).release;

test("a release is drafted, given a file and published from its pages", async () => {
  const repository = await instance.repository({ isPrivate: false });
  const author = await instance.admin.browse();
  const reader = await instance.anonymous.browse();
  await author.open(`${repository.path}/releases/new`);
  expect((await author.press("Publish", { tag: "v 1" })).text).toContain('"Tag" must be like v1.2.0');
  await author.press("Save the draft", { tag: "app/v1", name: "<b>First</b>", body: "It **works**." });
  await author.press("Upload", { file: new File(["<script>"], "app 1.html") });
  expect((await reader.open(`${repository.path}/releases`)).text).toContain("No releases yet");
  const draftFile = author.page.document.querySelector(".file-rows a").getAttribute("href");
  expect((await reader.open(draftFile)).status).toBe(404);
  expect((await repository.get("/api/repos/refs", { kind: "tag" })).refs).toEqual([]);

  await author.press("Publish");
  const page = await reader.open(`${repository.path}/releases/latest`);
  expect(page.text).toContain("<b>First</b>");
  expect(page.html).toContain("<strong>works</strong>");
  for (const place of ["download/app/v1", "download/app%2Fv1", "latest/download"]) {
    const { html, headers } = await reader.open(`${repository.path}/releases/${place}/app 1.html`);
    expect([html, headers.get("content-type")]).toEqual(["<script>", "application/octet-stream"]);
  }

  await author.open(author.page.document.querySelector(".release .button").getAttribute("href"));
  expect((await author.press("Delete the release and its files")).text).toContain("No releases yet");
  expect((await repository.get("/api/repos/refs", { kind: "tag" })).refs).toMatchObject([{ name: "app/v1" }]);
});

test("Octokit publishes and uploads, and hears of clashes and limits as GitHub words them", async () => {
  const repository = await instance.repository();
  const { repos } = octokitFor(repository).rest;
  const { id: release_id, upload_url: url } = (await repos.createRelease({ tag_name: "v1" })).data;
  const upload = (name, data) => repos.uploadReleaseAsset({ url, name, data });
  const { id: asset_id } = (await upload("app.bin", "x".repeat(1000))).data;
  for (const request of [() => upload("app.bin", "y"), () => repos.createRelease({ tag_name: "v1" })]) {
    const { status, data } = await request().catch((error) => error.response);
    expect([status, data.errors[0].code]).toEqual([422, "already_exists"]);
  }
  expect(await statusOf(upload("../up", "y"))).toBe(422);
  await expect(upload("big", "x".repeat(1001))).rejects.toThrow("release_asset_bytes");

  await instance.passTime(HOUR);
  await repos.updateReleaseAsset({ asset_id, name: "renamed.bin" });
  expect((await repos.listReleaseAssets({ release_id })).data).toMatchObject([{ name: "renamed.bin", size: 1000 }]);
  const bytes = await repos.getReleaseAsset({ asset_id, headers: { accept: "application/octet-stream" } });
  expect(bytes.data.byteLength).toBe(1000);
  expect(await statusOf(octokitFor(await instance.repository()).rest.repos.getReleaseAsset({ asset_id }))).toBe(404);
  await repos.deleteReleaseAsset({ asset_id });
  expect((await repos.getReleaseByTag({ tag: "v1" })).data.assets).toEqual([]);
});

test("the API takes a file as the request's body", async () => {
  const repository = await instance.repository();
  const { id } = await publish(repository, { tag: "v1" });
  const query = new URLSearchParams({ owner: "acme", repo: repository.name, release: id, name: "app" });
  const headers = { authorization: `Bearer ${instance.admin.token}`, "content-type": "application/octet-stream" };
  const response = await fetch(`${instance.url}/api/repos/releases/assets?${query}`, {
    method: "POST",
    headers,
    body: "hi",
  });
  const { asset } = await response.json();
  expect(await repository.get("/api/repos/releases/assets/download", { asset: asset.id })).toBe("hi");
});

test("the latest is the last full release to be published, unless one is chosen", async () => {
  const repository = await instance.repository();
  const latest = async () => (await repository.get("/api/repos/releases/show")).release.tag;
  const draft = await publish(repository, { tag: "v3", draft: true });
  const first = await publish(repository, { tag: "v2" });
  await publish(repository, { tag: "v3-rc", prerelease: true });
  await publish(repository, { tag: "v1.9", latest: false });
  expect(await latest()).toBe("v2");
  await repository.post("/api/repos/releases/update", { release: draft.id, draft: false });
  await repository.post("/api/repos/releases/update", { release: first.id, body: "Edited" });
  expect(await latest()).toBe("v3");
  await repository.post("/api/repos/releases/update", { release: first.id, latest: true });
  expect(await latest()).toBe("v2");
});

test("generated notes list what was merged since the release before", async () => {
  const repository = await instance.repository();
  const merge = async (title) => {
    await repository.push({ [title]: "" }, { ref: `refs/heads/${title}` });
    const { pull } = await repository.post("/api/repos/pulls", { title, head: title });
    await repository.post("/api/repos/pulls/merge", { number: pull.number });
  };
  await merge("Earlier");
  await publish(repository, { tag: "v1" });
  await merge("Later");
  const { body } = await publish(repository, { tag: "v2", body: "Hello", generate_notes: true });
  expect(body).toMatch(/^Hello\n\n## What's changed\n\n\* Later by @acme in #2\n\n.*compare\/v1\.\.\.v2$/);
});

test("publishing starts the tagged commit's workflows, and a draft starts none", async () => {
  const repository = await instance.repository();
  const jobs = "jobs: { only: { runs-on: stub, steps: [{ run: x }] } }";
  const named = `run-name: \${{ github.workflow }} \${{ github.event.action }} \${{ github.event.release.tag_name }}`;
  const types = "[created, edited, deleted, unpublished, prereleased, released]";
  const sha = await repository.push({
    ".github/workflows/plain.yml": `name: plain\n${named}\non: release\n${jobs}`,
    ".github/workflows/typed.yml": `name: typed\n${named}\non: { release: { types: ${types} } }\n${jobs}`,
  });
  await repository.push({ ".github/workflows/plain.yml": null });
  let seen = 0;
  const started = async () => {
    const titles = (await repository.runs()).map(({ title }) => title).reverse();
    const fresh = titles.slice(seen);
    seen = titles.length;
    return fresh;
  };

  const { id: release } = await publish(repository, { tag: "v1", target: sha, draft: true, prerelease: true });
  for (const [changes, titles] of [
    [{ name: "Draft" }, []],
    [{ draft: false }, ["plain published v1", "typed prereleased v1"]],
    [{ prerelease: false }, ["typed edited v1", "typed released v1"]],
    [{ draft: true }, ["typed unpublished v1"]],
  ]) {
    await repository.post("/api/repos/releases/update", { release, ...changes });
    expect(await started()).toEqual(titles);
  }
  expect((await repository.runs())[0]).toMatchObject({ event: "release", ref: "refs/tags/v1", sha });

  const second = await publish(repository, { tag: "v2" });
  await repository.post("/api/repos/releases/delete", { release: second.id });
  expect(await started()).toEqual(["typed created v2", "typed released v2", "typed deleted v2"]);
});
