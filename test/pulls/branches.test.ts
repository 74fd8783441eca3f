// A pull request's branch, in the repository and in a fork: proposing, updating, deleting and downloading it.
import { expect, test } from "bun:test";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

let project, fork, author;

const shared = sharedInstance({}, async (instance) => {
  project = await Project.create(instance, undefined, { isPrivate: false });
  author = instance.user("ada");
  fork = await project.forkedBy(author);
});

const update = (by, { number }, fields) => by.post("/api/repos/pulls/update-branch", { number, ...fields });
const github = (path) => `/api/v3/repos${project.path}${path}`;

test("a rule holds a branch that is behind until it is updated, by a merge or a rebase", async () => {
  await project.protect({ require_up_to_date: true });
  const pull = await project.propose("behind", { "behind.txt": "text\n" });
  await expect(update(project, pull)).rejects.toThrow("already has all of main");
  await project.change("main", { "one.txt": "1\n" }, "One");
  await expect(project.merge(pull)).rejects.toThrow("It is behind main.");
  expect((await project.caller.get(github(`/pulls/${pull.number}`))).mergeable_state).toBe("behind");

  const put = (fields) => project.caller.request("PUT", github(`/pulls/${pull.number}/update-branch`), fields);
  expect((await put({ expected_head_sha: pull.base_sha })).status).toBe(422);
  expect((await put({ expected_head_sha: pull.head_sha })).status).toBe(202);
  expect(await project.log("behind", "%s", "-1")).toEqual(["Merge branch 'main' into behind"]);

  await project.change("main", { "two.txt": "2\n" }, "Two");
  const browser = await project.caller.browse();
  await browser.open(`${project.path}/pull/${pull.number}`);
  await browser.press("Rebase branch");
  expect(await project.log("behind", "%s", "-3")).toEqual(["Change behind", "Two", "One"]);

  await browser.press("Merge");
  await browser.press("Delete behind", {}, ".confirmation");
  expect(await project.tip("refs/heads/behind")).toBeUndefined();
  await browser.press("Restore behind");
  expect(await project.tip("refs/heads/behind")).toBe((await project.pull(pull)).head_sha);
  await expect(project.post("/api/repos/pulls/restore-branch", { number: pull.number })).rejects.toThrow("exists");
});

test("a fork compares with its parent and proposes to it, and comparing publishes nothing", async () => {
  const sha = await fork.change("idea/one", { "idea.txt": "an idea\n" }, "Have an idea");
  const browser = await author.browse();
  const compared = await browser.open(`${project.path}/compare/main...ada:idea/one`);
  expect(compared.text).toMatch(/is 1 commit ahead of main, and [1-9] behind.*an idea/s);
  expect(compared.html).toContain(`href="${fork.path}/commit/${sha}"`);
  expect((await author.get(github("/compare/main...ada:idea/one"))).files).toMatchObject([{ filename: "idea.txt" }]);
  await expect(project.get("/api/repos/commits/show", { ref: sha })).rejects.toThrow("404");

  const inFork = await browser.open(`${fork.path}/compare/main...idea/one`);
  expect(inFork.document.querySelector("main a.primary").getAttribute("href")).toStartWith(`${project.path}/pulls/new`);
  expect((await browser.open(`${fork.path}/pulls/new`)).path).toBe(`${project.path}/pulls/new`);
  expect((await browser.open(`${fork.path}/pulls/new?base=main`)).path).toStartWith(fork.path);
  await browser.open(`${fork.path}/pull/new/idea/one`);
  expect((await browser.press("Open the pull request")).path).toBe(`${project.path}/pull/2`);
});

test("a private fork cannot be compared by those who cannot see it", async () => {
  await fork.post("/api/repos/update", { private: true });
  const asStranger = project.as(shared.instance.user("stranger"));
  const refusalOf = (head) => asStranger.get("/api/repos/compare", { head }).catch(({ message }) => message);
  expect(await refusalOf("ada:idea/one")).toBe((await refusalOf("bob:idea/one")).replace("bob", "ada"));
});

test("maintainers can update a fork's branch only while its writer allows that", async () => {
  const pull = { number: 2 };
  const maintainer = await project.withMember(shared.instance.user("maintainer"));
  await expect(update(maintainer, pull)).rejects.toThrow("403");
  await expect(maintainer.post("/api/repos/pulls/allow-updates", pull)).rejects.toThrow("403");
  await project.as(author).post("/api/repos/pulls/allow-updates", pull);
  const { head_sha } = await update(maintainer, pull);
  expect(await fork.tip("refs/heads/idea/one")).toBe(head_sha);

  await project.as(author).post("/api/repos/pulls/allow-updates", { ...pull, allow: false });
  await project.change("main", { "three.txt": "3\n" });
  await expect(update(maintainer, pull)).rejects.toThrow("403");
  await update(project.as(author), pull, { method: "rebase" });
  expect(await project.pull(pull)).toMatchObject({ behind: false, commits: 1 });
});

test("anybody can download a public pull request as a diff or as patches", async () => {
  const read = (name) => fetch(`${shared.instance.url}${project.path}/pull/${name}`);
  expect(await (await read("2.diff")).text()).toMatch(/^diff --git a\/idea.txt.*\+an idea\n$/s);
  expect(await (await read("2.patch")).text()).toMatch(/^From \w{40}.*Subject: \[PATCH\] Have an idea.*\+an idea/s);
  expect((await read("99.diff")).status).toBe(404);
});

test("only the allowed methods are offered and accepted, and the first is the default", async () => {
  const browser = await project.caller.browse();
  await browser.open(`${project.path}/settings/merging`);
  await browser.press("Save", { allow_merge_commit: "false", allow_rebase_merge: "false" });
  await expect(project.post("/api/repos/merge-settings", { allow_squash_merge: false })).rejects.toThrow(
    "at least one",
  );
  expect(await project.caller.get(github(""))).toMatchObject({ allow_merge_commit: false, allow_squash_merge: true });
  const page = await browser.open(`${project.path}/pull/2`);
  expect(page.document.querySelector(".merge-form select").textContent).toBe("Squash");

  for (const route of ["pulls/merge", "pulls/auto-merge", "merge-queue/add"]) {
    await expect(project.post(`/api/repos/${route}`, { number: 2, method: "merge" })).rejects.toThrow("does not allow");
  }
  expect((await project.caller.request("PUT", github("/pulls/2/merge"), { merge_method: "rebase" })).status).toBe(405);
  await project.merge({ number: 2 });
  expect(await project.log("main", "%s", "-1")).toEqual(["Have an idea (#2)"]);
});
