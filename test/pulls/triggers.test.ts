import { afterEach, beforeEach, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";

let instance, runner;
beforeEach(async () => {
  instance = await Instance.start();
  runner = await instance.stubRunner({ capacity: 20 });
});
afterEach(() => instance.stop());

async function contexts() {
  return (await runner.claimAll()).map((job) => job.contexts.github);
}

test("pull_request runs the merge commit's own workflow, and pull_request_target the base's", async () => {
  const on = ["pull_request", "pull_request_target"];
  const project = await Project.create(instance, { [WORKFLOW]: workflow(on, { old: {} }) });
  const pull = await project.propose("topic", { [WORKFLOW]: workflow(on, { new: {} }) }, { body: "Why." });
  const [merged, target] = await contexts();

  expect(merged).toMatchObject({
    job: "new",
    event_name: "pull_request",
    ref: "refs/pull/1/merge",
    sha: pull.merge_sha,
  });
  expect(merged).toMatchObject({ head_ref: "topic", base_ref: "main" });
  expect(merged.event).toMatchObject({ action: "opened", number: 1, sender: { login: "acme" } });
  expect(merged.event.pull_request).toMatchObject({
    title: "Add topic",
    body: "Why.",
    draft: false,
    user: { login: "acme" },
    head: { ref: "topic", sha: pull.head_sha, repo: { full_name: `acme/${project.name}`, fork: false } },
    base: { ref: "main", sha: pull.base_sha },
    html_url: `${instance.url}${project.path}/pull/1`,
  });
  expect(target).toMatchObject({ job: "old", ref: "refs/heads/main", sha: pull.base_sha });

  const after = await project.change("topic", { "a.txt": "a\n" });
  expect((await contexts())[0].event).toMatchObject({ action: "synchronize", before: pull.head_sha, after });
});

const LINE = { number: 1, path: "a.txt", line: 1, body: "Here." };

test.each([
  ["issues", "issues", { title: "Bug" }, { action: "opened", issue: { number: 2, title: "Bug", state: "open" } }],
  [
    "issue_comment",
    "issues/comments",
    { number: 1, body: "/go" },
    { comment: { body: "/go" }, issue: { pull_request: {} } },
  ],
  ["pull_request_review_comment", "pulls/threads", LINE, { action: "created", comment: { path: "a.txt", line: 1 } }],
  [
    "pull_request_review",
    "pulls/reviews",
    { number: 1, verdict: "commented", body: "Seen." },
    { action: "submitted", review: { state: "commented", body: "Seen." }, pull_request: { number: 1 } },
  ],
  [
    { pull_request: { types: ["labeled"] } },
    "issues/update",
    { number: 1, labels: ["ship"] },
    { action: "labeled", label: { name: "ship" } },
  ],
  [{ pull_request: { types: ["closed"] } }, "pulls/merge", { number: 1 }, { pull_request: { merged: true } }],
])("on %j, %s starts one run with GitHub's payload", async (on, route, fields, event) => {
  const project = await Project.create(instance, { [WORKFLOW]: workflow(on) });
  await project.propose("topic", { "a.txt": "a\n" });
  await project.post("/api/repos/labels", { name: "ship" });
  expect(await project.runs()).toEqual([]);
  await project.post(`/api/repos/${route}`, fields);
  expect(await contexts()).toMatchObject([{ event }]);
});

test("a draft starts no run until it is ready, unless the setting says so", async () => {
  const project = await Project.create(instance, { [WORKFLOW]: workflow("pull_request") });
  await project.propose("one", { "a.txt": "a\n" }, { draft: true });
  expect(await project.runs()).toHaveLength(0);
  await project.post("/api/repos/pulls/update", { number: 1, draft: false });
  expect(await project.runs()).toHaveLength(1);
  await project.post("/api/repos/workflows/settings", { run_drafts: true });
  await project.propose("two", { "b.txt": "b\n" }, { draft: true });
  expect(await project.runs()).toHaveLength(2);
});

test("what a job's token does starts no runs, except dispatches", async () => {
  const on = ["issues", "issue_comment", "push", "repository_dispatch"];
  const project = await Project.create(instance, { [WORKFLOW]: workflow(on, { test: { permissions: "write-all" } }) });
  const [{ token }] = await contexts();
  const asJob = project.as(new Caller(instance, { name: "job" }, token));
  await asJob.post("/api/repos/issues", { title: "Found by a job" });
  await asJob.post("/api/repos/issues/comments", { number: 1, body: "Again" });
  await asJob.change("topic", { "a.txt": "a\n" });
  await asJob.post("/api/repos/dispatches", { event_type: "next" });
  expect((await project.runs()).map(({ event }) => event)).toEqual(["repository_dispatch", "push"]);
});
