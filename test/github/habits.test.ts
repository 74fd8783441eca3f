// What GitHub's clients count on beyond its schemas: its words, its redirects, and parameters that decide what they delete.
import { expect, test } from "bun:test";
import { ZipBuffer } from "node:zlib";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { numbered, Project } from "../support/project.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();
const refusalOf = (request) => request.catch(({ status, response }) => [status, response.data.message]);

async function finishedRun() {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ build: job({ name: "build / linux" }) }));
  const assignment = await runner.claim();
  await runner.send("logs", assignment.credential, {
    chunk: 0,
    blocks: [1, 2].map((step) => ({ step, at: 0, kind: "output", text: `said in ${step}\n` })),
    steps: [1, 2].map((number) => ({ number, name: `Step ${number}`, state: "succeeded" })),
  });
  await runner.report(assignment, "failed");
  const { id: run_id, sha } = await repository.run(1);
  return { repository, runner, run_id, sha, job_id: assignment.id, ...octokitFor(repository).rest };
}

test("runs are chosen by when they were made, and one that is deleted keeps its verdict and its number", async () => {
  const { repository, actions, checks, run_id, job_id, sha } = await finishedRun();
  const count = async (created) => (await actions.listWorkflowRunsForRepo({ created })).data.total_count;
  const ranges = ["<2020-01-01", ">=2020-01-01", "2020-01-01..2020-12-31", "2020-01-01T00:00:00+02:00..*"];
  expect(await Promise.all(ranges.map(count))).toEqual([0, 1, 0, 1]);

  await actions.deleteWorkflowRun({ run_id });
  expect(await statusOf(actions.getWorkflowRun({ run_id }))).toBe(404);
  expect(await statusOf(actions.downloadJobLogsForWorkflowRun({ job_id }))).toBe(404);
  expect((await checks.listForRef({ ref: sha })).data.check_runs).toMatchObject([{ conclusion: "failure" }]);
  await repository.push({ "more.txt": "more" });
  expect((await actions.listWorkflowRunsForRepo()).data.workflow_runs).toMatchObject([{ run_number: 2 }]);
});

test("a job is a check run of its run's suite, also once it has been run again", async () => {
  const { actions, checks, run_id, job_id, sha } = await finishedRun();
  expect((await checks.listForRef({ ref: sha })).data.check_runs).toMatchObject([
    { id: job_id, check_suite: { id: run_id }, app: { slug: "github-actions" } },
  ]);
  await checks.rerequestRun({ check_run_id: job_id });
  expect((await checks.get({ check_run_id: job_id })).data.conclusion).toBe("failure");
  expect((await checks.listSuitesForRef({ ref: sha })).data.check_suites).toMatchObject([
    { id: run_id, status: "queued" },
  ]);
  const attemptsOf = async (filter) => {
    return (await actions.listJobsForWorkflowRun({ run_id, filter })).data.jobs.map(({ run_attempt }) => run_attempt);
  };
  expect([await attemptsOf("latest"), await attemptsOf("all")]).toEqual([[2], [1, 2]]);
  expect((await actions.getWorkflowRunAttempt({ run_id, attempt_number: 1 })).data.conclusion).toBe("failure");
});

test("logs are behind a redirect that needs no token, and is good for five minutes", async () => {
  const { actions, run_id } = await finishedRun();
  const { headers } = await actions.downloadWorkflowRunLogs({ run_id, request: { redirect: "manual" } });
  const zip = new ZipBuffer(Buffer.from(await (await fetch(headers.location)).arrayBuffer()));
  expect([...zip.keys()]).toEqual(["0_build  linux.txt", "build  linux/2_Step 1.txt", "build  linux/3_Step 2.txt"]);
  expect(String(await zip.get("build  linux/3_Step 2.txt").content())).toBe("said in 2\n");
  await shared.instance.passTime(5 * 60_000);
  expect((await fetch(headers.location)).status).toBe(404);
});

test("an empty repository takes its first file, by whoever is named", async () => {
  const { instance } = shared;
  await instance.admin.post("/api/repos", { owner: "acme", repo: "empty" });
  const { repos } = octokitFor({ instance, caller: instance.admin, owner: "acme", name: "empty" }).rest;
  const committer = { name: "A bot", email: "bot@example.com" };
  const { data } = await repos.createOrUpdateFileContents({
    path: "a.txt",
    message: "Begin",
    content: "eA==",
    committer,
  });
  expect(data.commit).toMatchObject({ parents: [], author: committer, committer });
  expect((await repos.listCommits({ committer: committer.email })).data).toHaveLength(1);
  expect((await repos.listCommits({ committer: "other@example.com" })).data).toEqual([]);
});

test("refusals have the words that clients match", async () => {
  const project = await Project.create(shared.instance, { "a.txt": "a\n" });
  const { base_sha: sha } = await project.propose("topic", { "a.txt": "b\n" });
  const { pulls, git, issues, repos } = octokitFor(project).rest;
  await git.createRef({ ref: "refs/heads/same", sha });
  const refusals = [
    pulls.create({ title: "Again", head: "topic", head_repo: project.path.slice(1), base: "main" }),
    pulls.create({ title: "Nothing", head: "same", base: "main" }),
    git.deleteRef({ ref: "heads/absent" }),
    git.updateRef({ ref: "heads/topic", sha }),
    issues.removeLabel({ issue_number: 1, name: "absent" }),
    repos.getBranch({ branch: "absent" }),
    issues.get({ issue_number: 99 }),
    octokitFor(project, "wrong").rest.repos.get(),
  ];
  expect(await Promise.all(refusals.map(refusalOf))).toEqual([
    [422, "A pull request already exists for acme:topic."],
    [422, "No commits between main and same"],
    [422, "Reference does not exist"],
    [422, "Update is not a fast forward"],
    [404, "Label does not exist"],
    [404, "Branch not found"],
    [404, "Not Found"],
    [401, "Bad credentials"],
  ]);
  expect((await repos.get()).data).toMatchObject({ open_issues_count: 1, permissions: { push: true } });
});

test("a comment's position counts the lines of the patch, across hunks", async () => {
  const project = await Project.create(shared.instance, { "a.txt": numbered(30) });
  await project.propose("topic", { "a.txt": numbered(30).replace("line 1\n", "one\n").replace("line 20\n", "") });
  const { pulls } = octokitFor(project).rest;
  const [{ patch }] = (await pulls.listFiles({ pull_number: 1 })).data;
  const comments = ["+one", "-line 20"].map((row) => ({
    path: "a.txt",
    body: row,
    position: patch.split("\n").indexOf(row),
  }));
  const { id: review_id } = (await pulls.createReview({ pull_number: 1, event: "COMMENT", comments })).data;
  expect((await pulls.listCommentsForReview({ pull_number: 1, review_id })).data).toMatchObject([
    { side: "RIGHT", line: 1 },
    { side: "LEFT", line: 20 },
  ]);
});

test("an annotation of 60,000 characters is taken, and shortened", async () => {
  const project = await Project.create(shared.instance);
  const { checks } = octokitFor(project).rest;
  const annotation = { path: "a", start_line: 1, end_line: 1, annotation_level: "notice", message: "x".repeat(60_000) };
  const output = { title: "T", summary: "S", annotations: Array(50).fill(annotation) };
  const { id } = (await checks.create({ name: "big", head_sha: await project.push({ a: "" }), output })).data;
  expect((await checks.listAnnotations({ check_run_id: id })).data[0].message).toMatch(/^x{8000}…$/);
});

test("a comparison's links, and a commit's address with .patch, give what git applies", async () => {
  const project = await Project.create(shared.instance, { "a.txt": "a\n" }, { isPrivate: false });
  const sha = await project.change("topic", { "a.txt": "b\n" }, "Make it b");
  const { data } = await octokitFor(project).rest.repos.compareCommitsWithBasehead({ basehead: "main...topic" });
  const addresses = [data.diff_url, data.patch_url, `${data.commits[0].html_url}.patch`];
  const [diff, ...patches] = await Promise.all(addresses.map(async (address) => (await fetch(address)).text()));
  expect(diff).toMatch(/^diff --git.*-a\n\+b\n$/s);
  for (const patch of patches) expect(patch).toMatch(new RegExp(`^From ${sha}.*Make it b`, "s"));
});
