import { afterAll, beforeAll, expect, test } from "bun:test";
import { numbersClosedBy } from "../../src/forge/issues/keywords.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";

let instance, stranger;
beforeAll(async () => {
  instance = await Instance.start();
  stranger = instance.user("stranger");
});
afterAll(() => instance.stop());

test.each([
  ["Fixes #1, closes: #2 and RESOLVED #3", [1, 2, 3]],
  ["Fixes #1\r\nfixes #1\r\n", [1]],
  ["See #1. Prefixes #2. Fixes #3rd", []],
  ["`fixes #1` <!-- Fixes #2 -->\n```\nfixes #3\n```", []],
])("%j closes %j", (text, numbers) => {
  expect(numbersClosedBy(text)).toEqual(numbers);
});

test("issues share numbers with pull requests, and close when a fix reaches the default branch", async () => {
  const project = await Project.create(instance);
  for (const title of ["One", "Two", "Three"]) await project.post("/api/repos/issues", { title });
  const open = async () => (await project.get("/api/repos/issues")).issues.map(({ number }) => number);
  await project.change("topic", { "a.txt": "a\n" }, "Fixes #1");
  const pull = await project.propose("topic", { "b.txt": "b\n" }, { body: "Closes #2. See #3." });
  expect(pull.number).toBe(4);
  expect(await open()).toEqual([3, 2, 1]);
  await project.merge(pull);
  expect(await open()).toEqual([3]);
});

test("a reader may open, comment and close their own, and nothing more", async () => {
  const project = await Project.create(instance, undefined, { isPrivate: false });
  const visiting = project.as(stranger);
  await project.post("/api/repos/issues", { title: "Ours" });
  const { comment } = await project.post("/api/repos/issues/comments", { number: 1, body: "Ours too" });
  await visiting.post("/api/repos/issues", { title: "Theirs" });
  await visiting.post("/api/repos/issues/update", { number: 2, state: "closed" });
  for (const [route, fields] of [
    ["issues/update", { number: 1, state: "closed" }],
    ["issues/update", { number: 2, assignees: ["acme"] }],
    ["issues/comments/update", { comment: comment.id, body: "Changed" }],
    ["issues/comments/delete", { comment: comment.id }],
    ["labels", { name: "mine" }],
  ]) {
    await expect(visiting.post(`/api/repos/${route}`, fields)).rejects.toThrow("403");
  }
  const elsewhere = await stranger.repository();
  await expect(elsewhere.post("/api/repos/issues/comments/delete", { comment: comment.id })).rejects.toThrow("404");
});

test("without script: open an issue, triage it, discuss it, find it and close it", async () => {
  const project = await Project.create(instance);
  const visitor = await instance.admin.browse();
  const titles = async (query) => {
    const { document } = await visitor.open(`${project.path}/issues${query}`);
    return [...document.querySelectorAll("main a.title")].map((link) => link.textContent.trim());
  };
  await project.post("/api/repos/issues", { title: "Earlier" });
  await visitor.open(`${project.path}/labels`);
  await visitor.press("Create the label", { name: "bug" });
  await visitor.open(`${project.path}/issues/new`);
  const { document } = await visitor.press("Open the issue", {
    title: "<i>100%</i>",
    body: "As #1, @acme. `#9` <iframe src=x>",
  });
  const links = [...document.querySelectorAll(".markdown a, .markdown img")].map((link) => link.getAttribute("href"));
  expect(links).toEqual([`${project.path}/issues/1`, "/acme"]);

  await visitor.press("Save the labels", { added: "bug" });
  expect((await visitor.press("Save the assignees", { assignees: "stranger" })).status).toBeWithin(400, 500);
  await visitor.press("Save the assignees", { assignees: "acme" });
  await visitor.press("Comment", { body: "First thought" });
  expect((await visitor.press("Save the comment", { body: "Second thought" })).text).not.toContain("First thought");
  for (const query of ["?label=bug", "?assignee=acme", "?q=100%25"])
    expect(await titles(query)).toEqual(["<i>100%</i>"]);

  await visitor.open(`${project.path}/issues/2`);
  await visitor.press("Close");
  expect(await titles("")).toEqual(["Earlier"]);
});

test("a public repository's pages need no sign-in, and a private one's are not there", async () => {
  const project = await Project.create(instance, { "old.txt": "same\n" }, { isPrivate: false });
  await project.propose("topic", { "old.txt": null, "new.txt": "same\n", "logo.bin": Buffer.from([0, 1, 2]) });
  await project.post("/api/repos/issues", { title: "Bug" });
  const paths = [
    "/pulls",
    "/pull/1",
    "/pull/1/commits",
    "/pull/1/checks",
    "/issues",
    "/issues/2",
    "/labels",
    "/queue",
    "/pull/1/files",
  ];
  async function statuses(visitor) {
    const found = new Set();
    for (const path of paths) found.add((await visitor.open(project.path + path)).status);
    return [...found];
  }
  const anonymous = await instance.anonymous.browse();
  expect(await statuses(anonymous)).toEqual([200]);
  expect(anonymous.page.text).toMatch(/binary.*old\.txt.*new\.txt/is);
  await project.post("/api/repos/update", { private: true });
  expect(await statuses(await stranger.browse())).toEqual([404]);
});
