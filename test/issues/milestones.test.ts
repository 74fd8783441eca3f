import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";

let instance, project, reader;
const github = (method, path, fields) => instance.admin.send(method, `/api/v3/repos${project.path}/${path}`, fields);
const noContent = async (...request) => expect(await github(...request)).toBe("");
const notesOf = async (number) =>
  (await project.get("/api/repos/issues/comments", { number })).notes.map(({ body }) => body);
const newestRun = async () => (await project.get("/api/repos/workflow-runs")).runs[0];

beforeAll(async () => {
  instance = await Instance.start();
  const on = { milestone: { types: ["closed"] }, issues: { types: ["demilestoned", "locked"] } };
  const file = {
    ...JSON.parse(workflow(on)),
    "run-name": "${{ github.event.action }} ${{ github.event.milestone.title }}",
  };
  project = await Project.create(instance, { [WORKFLOW]: JSON.stringify(file) });
  reader = await project.withMember(instance.user("reader"), "read");
  await reader.post("/api/repos/issues", { title: "One" });
  await project.propose("topic", { "a.txt": "a\n" });
});
afterAll(() => instance.stop());

test("a milestone gathers issues and pull requests, through GitHub's API", async () => {
  await github("POST", "milestones", { title: "Later" });
  const made = await github("POST", "milestones", { title: "Soon", due_on: "2030-01-31T00:00:00Z" });
  expect(made).toMatchObject({
    number: 2,
    state: "open",
    creator: { login: "acme" },
    due_on: "2030-01-31T00:00:00Z",
  });
  expect((await github("GET", "milestones")).map(({ title }) => title)).toEqual(["Soon", "Later"]);
  await expect(github("POST", "milestones", { title: "SOON" })).rejects.toThrow("422");

  for (const [number, milestone] of [
    [1, 2],
    [2, "2"],
  ])
    await github("PATCH", `issues/${number}`, { milestone });
  expect((await github("GET", "pulls/2")).milestone).toMatchObject({ title: "Soon", open_issues: 2, closed_issues: 0 });
  expect((await github("PATCH", "issues/1", { title: "Kept" })).milestone.number).toBe(2);
  expect((await github("PATCH", "issues/1", { milestone: null })).milestone).toBeNull();
  expect(await newestRun()).toMatchObject({ event: "issues", title: "demilestoned Soon" });
  expect(await notesOf(1)).toContain('removed this from the milestone "Soon"');
  const listed = async (milestone) => (await github("GET", "issues", { milestone })).map(({ number }) => number);
  expect([await listed(2), await listed(1), await listed("*"), await listed("none")]).toEqual([[2], [], [2], [1]]);

  expect(await github("PATCH", "milestones/2", { state: "closed", due_on: null })).toMatchObject({
    due_on: null,
    closed_at: expect.any(String),
  });
  expect(await newestRun()).toMatchObject({ event: "milestone", title: "closed Soon" });
  await noContent("DELETE", "milestones/2");
  expect((await github("GET", "issues/2")).milestone).toBeNull();
});

test("choosing one needs write access, and a title that exists", async () => {
  await expect(reader.post("/api/repos/issues/update", { number: 1, milestone: "" })).rejects.toThrow("403");
  await expect(reader.post("/api/repos/issues", { title: "x", milestone: "Later" })).rejects.toThrow("403");
  await expect(project.post("/api/repos/issues", { title: "x", milestone: "Latr" })).rejects.toThrow(
    'Did you mean "Later"?',
  );
});

test("the pages create a milestone, fill it and show its progress", async () => {
  const visitor = await instance.admin.browse();
  await visitor.open(`${project.path}/milestones`);
  expect((await visitor.press("Create the milestone", { title: "1.0", due_on: "2001-02-03" })).text).toContain(
    "overdue",
  );
  for (const path of ["issues/1", "pull/2"]) {
    await visitor.open(`${project.path}/${path}`);
    await visitor.press("Save the milestone", { milestone: "1.0" });
  }
  expect((await visitor.open(`${project.path}/milestone/2`)).text).toMatch(/2 open.*Add topic.*Kept/s);
  expect((await visitor.press("Save the milestone", { due_on: "" })).text).toContain("No due date");
  expect((await visitor.open(`${project.path}/pulls?milestone=Later`)).text).toContain("No pull request matches");
});

test("a renamed label stays on its issues, and cannot take another's name", async () => {
  await project.post("/api/repos/issues/update", { number: 1, labels: ["bug", "docs"] });
  expect((await github("PATCH", "labels/bug", { new_name: "Bug" })).name).toBe("Bug");
  await expect(github("PATCH", "labels/bug", { new_name: "DOCS" })).rejects.toThrow("422");
  await expect(project.post("/api/repos/labels", { name: "absent", new_name: "x" })).rejects.toThrow("404");
  const visitor = await instance.admin.browse();
  await visitor.open(`${project.path}/labels`);
  await visitor.press("Save the label", { new_name: "defect" });
  expect((await github("GET", "issues/1/labels")).map(({ name }) => name)).toEqual(["defect", "docs"]);
});

test("a locked conversation is closed to readers at every door, and open to writers", async () => {
  const { comment } = await reader.post("/api/repos/issues/comments", { number: 1, body: "Before" });
  const { comment: inThread } = await reader.post("/api/repos/pulls/threads", {
    number: 2,
    path: "a.txt",
    line: 1,
    body: "Hm",
  });
  const visitor = await reader.caller.browse();
  await visitor.open(`${project.path}/issues/1`);
  for (const number of [1, 2, 2]) await noContent("PUT", `issues/${number}/lock`, { lock_reason: "too heated" });
  expect((await newestRun()).title).toStartWith("locked");
  expect((await notesOf(2)).filter((note) => note.startsWith("locked"))).toEqual([
    "locked the conversation as too heated",
  ]);
  expect(await github("GET", "issues/1")).toMatchObject({ locked: true, active_lock_reason: "too heated" });

  for (const [path, fields] of [
    ["issues/comments", { number: 1 }],
    ["issues/comments/update", { comment: comment.id }],
    ["issues/comments/delete", { comment: comment.id }],
    ["issues/reactions", { number: 1, content: "-1" }],
    ["issues/update", { number: 1 }],
    ["issues/update", { number: 1, body: undefined, state: "closed", comment: "Last word" }],
    ["pulls/reviews", { number: 2, verdict: "commented" }],
    ["pulls/threads", { number: 2, path: "a.txt", line: 1 }],
    ["pulls/threads/reply", { number: 2, thread: inThread.thread }],
  ]) {
    await expect(reader.post(`/api/repos/${path}`, { body: "After", ...fields })).rejects.toThrow(/^403 #\d is locked/);
  }
  const viaGitHub = await reader.caller.request("POST", `/api/v3/repos${project.path}/issues/1/comments`, {
    body: "After",
  });
  const viaPage = await visitor.press("Comment", { body: "After" });
  expect([viaGitHub.status, viaPage.status, viaPage.text]).toEqual([403, 403, expect.stringContaining("is locked")]);

  await project.post("/api/repos/issues/comments", { number: 1, body: "Calm down" });
  await noContent("DELETE", "issues/1/lock");
  expect((await reader.post("/api/repos/issues/comments", { number: 1, body: "Sorry" })).comment.body).toBe("Sorry");
});

test("a day that no month has is refused, and not moved on to the next", async () => {
  const creating = project.post("/api/repos/milestones", { title: "Leap", due_on: "2030-02-31" });
  await expect(creating).rejects.toThrow("must be a date");
});
