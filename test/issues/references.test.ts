import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { sh } from "../support/shell.ts";

let instance, open, secret, stranger;

const newIssue = async (project, fields) =>
  (await project.post("/api/repos/issues", { title: "Bug", ...fields })).issue;
const referencesTo = async (project, { number }) => {
  return (await project.get("/api/repos/issues/comments", { number })).references;
};
const titlesOf = async (project, issue) => (await referencesTo(project, issue)).map(({ title }) => title);

beforeAll(async () => {
  instance = await Instance.start();
  open = await Project.create(instance, undefined, { name: "open", isPrivate: false });
  secret = await Project.create(instance, undefined, { name: "secret" });
  stranger = instance.user("stranger");
});
afterAll(() => instance.stop());

test("an issue, a comment or an edit that mentions an issue is on its timeline once", async () => {
  const target = await newIssue(open);
  const mention = `#${target.number}`;
  const first = await newIssue(open, { title: "First", body: `Like ${mention}, and ${mention}` });
  const second = await newIssue(open, { title: "Second", body: `Only \`${mention}\` and page${mention}` });
  for (const { number } of [target, first]) await open.post("/api/repos/issues/comments", { number, body: mention });
  expect(await titlesOf(open, target)).toEqual(["First"]);
  await open.post("/api/repos/issues/update", { number: second.number, body: `See ${target.url}.`, state: "closed" });
  expect((await referencesTo(open, target))[1]).toMatchObject({
    name: `#${second.number}`,
    status: "completed",
    url: second.url,
  });
});

test("a commit is there once through an amend and a merge, and its message links back", async () => {
  const target = await newIssue(open);
  await open.change("topic", { "a.txt": "a" }, `Start on #${target.number}\n\nMore of #${target.number}`);
  await open.git("commit", "--quiet", "--amend", "--message", `Start on #${target.number}`);
  await open.git("push", "--quiet", "--force", open.remote, "HEAD:topic");
  const { pull } = await open.post("/api/repos/pulls", { title: "Topic", head: "topic" });
  await open.merge(pull);
  await open.change("main", { "b.txt": "b" }, `Fixes #${target.number}`);
  const commit = `${open.path}/commit/${pull.head_sha}`;
  expect(await referencesTo(open, target)).toMatchObject([{ kind: "commit", url: instance.url + commit }]);
  expect(await referencesTo(open, pull)).toEqual([]);

  const visitor = await stranger.browse();
  const path = new URL(target.url).pathname;
  expect((await visitor.open(path)).document.querySelector(".reference a").getAttribute("href")).toBe(commit);
  for (const page of [commit, `${open.path}/commits/main`]) {
    expect((await visitor.open(page)).document.querySelector(`a[href="${path}"]`).textContent).toBe(
      `#${target.number}`,
    );
  }
});

test("a private repository's mentions are shown only to those who may read them", async () => {
  const target = await newIssue(open);
  const mention = `acme/open#${target.number}`;
  await newIssue(secret, { title: "Hush", body: mention });
  await secret.push({ "a.txt": "a" }, { message: `Hush, for ${mention}` });
  expect((await referencesTo(open, target)).map(({ name }) => name)).toEqual([
    "acme/secret#1",
    expect.stringMatching(/^acme\/secret@/),
  ]);
  expect(await titlesOf(open.as(instance.admin.withToken({ scopes: { issues: "read" } })), target)).toEqual(["Hush"]);
  expect(await referencesTo(open.as(stranger), target)).toEqual([]);
  expect((await (await stranger.browse()).open(new URL(target.url).pathname)).text).not.toMatch(/Hush|secret/);
  expect((await open.get("/api/repos/issues/show", target)).issue.updated_at).toBe(target.updated_at);
});

test("whoever could not comment leaves no reference", async () => {
  const [hidden, locked] = [await newIssue(secret), await newIssue(open)];
  await open.post("/api/repos/issues/lock", { number: locked.number });
  await newIssue(open.as(stranger), { body: `acme/secret#${hidden.number} #${locked.number}` });
  expect([await referencesTo(secret, hidden), await referencesTo(open, locked)]).toEqual([[], []]);
});

test("a long history leaves only its latest mentions", async () => {
  const target = await newIssue(secret);
  const commits = Array.from({ length: 300 }, (_, step) => {
    const message = `Step ${step} of #${target.number}`;
    return `commit refs/heads/long\ncommitter A <a@example.com> ${1e9 + step} +0000\ndata ${message.length}\n${message}\n`;
  });
  await sh(["git", "fast-import", "--quiet"], { cwd: secret.tree, input: commits.join("") });
  await secret.git("push", "--quiet", secret.remote, "long");
  await instance.app.outbox.deliver(instance.app.db.column("SELECT id FROM repositories WHERE name = 'secret'")[0]);
  const titles = await titlesOf(secret, target);
  expect([titles.length, titles.at(-1)]).toEqual([20, `Step 299 of #${target.number}`]);
});
