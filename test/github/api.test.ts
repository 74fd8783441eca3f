import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { job, runnerFor, workflow } from "../support/scene.ts";
import { lacks, sh } from "../support/shell.ts";
import { ToolkitJob } from "../support/toolkit.ts";

let instance;
let stub;
beforeAll(async () => {
  instance = await Instance.start();
  stub = await instance.stubRunner({ labels: ["stub"], capacity: 100 });
});
afterAll(() => instance.stop());

async function project() {
  const repository = await instance.repository();
  const octokit = octokitFor(repository);
  return { repository, octokit, ...octokit.rest, sha: await repository.git("rev-parse", "HEAD") };
}

const base64 = (text) => Buffer.from(text).toString("base64");

test("contents are read, written and deleted", async () => {
  const { repository, repos } = await project();
  const odd = Buffer.from([0xef, 0xbb, 0xbf, 0xff, 13, 10]);
  await repository.push({ "docs/a b.txt": odd, "big.txt": "x".repeat(1_100_000) });
  expect((await repos.get()).data).toMatchObject({ default_branch: "main", private: true });
  expect((await repos.getContent({ path: "" })).data.map(({ name }) => name)).toEqual(["README.md", "big.txt", "docs"]);
  expect((await repos.getContent({ path: "docs/a b.txt" })).data.content).toBe(base64(odd));
  expect((await repos.getContent({ path: "big.txt" })).data).toMatchObject({ encoding: "none", size: 1_100_000 });
  expect((await repos.getReadme({ mediaType: { format: "raw" } })).data).toBe("# Example\n");

  const file = { path: "new/note.txt", message: "Note" };
  const added = await repos.createOrUpdateFileContents({ ...file, content: base64("one") });
  expect(added.status).toBe(201);
  const write = (fields) => statusOf(repos.createOrUpdateFileContents({ ...file, content: base64("two"), ...fields }));
  expect([await write(), await write({ sha: "1".repeat(40) })]).toEqual([422, 409]);
  for (const path of [".git/config", "README.md/inside", "docs"]) expect(await write({ path })).toBe(422);
  await repos.deleteFile({ ...file, sha: added.data.content.sha });
  expect(await statusOf(repos.getContent(file))).toBe(404);
  const archive = new Bun.Archive((await repos.downloadTarballArchive({ ref: "main" })).data);
  expect((await archive.files()).size).toBe(3);
});

test("refs and tags are created, moved and deleted, within the branch's protection", async () => {
  const { repository, git, repos, sha } = await project();
  const next = await repository.push({ a: "a" });
  await git.createRef({ ref: "refs/heads/topic/one", sha });
  expect(await statusOf(git.createRef({ ref: "refs/heads/topic/one", sha }))).toBe(422);
  expect(await statusOf(git.createRef({ ref: "refs/pull/1/head", sha }))).toBe(422);
  expect(await statusOf(git.createRef({ ref: "refs/heads/lost", sha: "1".repeat(40) }))).toBe(422);
  expect((await git.updateRef({ ref: "heads/topic/one", sha: next })).data.object.sha).toBe(next);
  expect(await statusOf(git.updateRef({ ref: "heads/topic/one", sha }))).toBe(422);
  expect((await git.listMatchingRefs({ ref: "heads/topic" })).data).toHaveLength(1);

  const tag = (await git.createTag({ tag: "v1", message: "First", object: sha, type: "commit" })).data;
  await git.createRef({ ref: "refs/tags/v1", sha: tag.sha });
  expect((await git.getRef({ ref: "tags/v1" })).data.object).toMatchObject({ type: "tag", sha: tag.sha });
  expect((await git.getTag({ tag_sha: tag.sha })).data).toMatchObject({ message: "First", object: { sha } });
  expect((await repos.listTags()).data).toMatchObject([{ name: "v1", commit: { sha } }]);

  await repository.post("/api/repos/branch-protection", { branch: "topic/*" });
  expect((await repos.getBranch({ branch: "topic/one" })).data.protected).toBe(true);
  expect(await statusOf(git.updateRef({ ref: "heads/topic/one", sha, force: true }))).toBe(422);
  expect(await statusOf(git.deleteRef({ ref: "heads/topic/one" }))).toBe(422);
  expect(await statusOf(git.deleteRef({ ref: "tags/v1" }))).toBe(204);
  expect(await statusOf(git.getRef({ ref: "tags/v1" }))).toBe(404);
});

test("commits are listed, read and compared", async () => {
  const { repository, repos, sha } = await project();
  const head = await repository.push(
    { "README.md": null, "READ.md": "# Example\n", a: "1\n" },
    { ref: "refs/heads/x/y" },
  );
  expect((await repos.listCommits({ sha: "x/y" })).data.map((commit) => commit.sha)).toEqual([head, sha]);
  expect((await repos.listCommits({ sha: "x/y", path: "a" })).data).toHaveLength(1);
  const files = [
    { filename: "READ.md", status: "renamed", previous_filename: "README.md" },
    { filename: "a", status: "added", patch: "@@ -0,0 +1 @@\n+1" },
  ];
  expect((await repos.getCommit({ ref: "heads/x/y" })).data).toMatchObject({ parents: [{ sha }], files });
  const { data } = await repos.compareCommitsWithBasehead({ basehead: "main...x/y" });
  expect(data).toMatchObject({ status: "ahead", ahead_by: 1, merge_base_commit: { sha }, files });
});

test("statuses and check runs land on the commit, with their annotations", async () => {
  const { repository, repos, checks, sha } = await project();
  expect((await repos.getCombinedStatusForRef({ ref: "main" })).data.state).toBe("pending");
  await repos.createCommitStatus({ sha, state: "error", context: "deploy", description: null });
  expect((await repos.getCombinedStatusForRef({ ref: "main" })).data.state).toBe("failure");

  const note = (line) => ({ path: "README.md", start_line: line, annotation_level: "failure", message: `At ${line}` });
  const output = (line) => ({ title: "Lint", summary: "Two", annotations: [note(line)] });
  const { id } = (await checks.create({ head_sha: sha, name: "lint", status: "in_progress", output: output(1) })).data;
  await checks.update({ check_run_id: id, output: output(2) });
  expect((await checks.get({ check_run_id: id })).data.status).toBe("in_progress");
  await checks.update({ check_run_id: id, status: "completed", conclusion: "timed_out" });
  expect((await checks.listForRef({ ref: sha })).data.check_runs).toMatchObject([
    { id, conclusion: "timed_out", output: { title: "Lint", summary: "Two" } },
  ]);
  expect((await checks.listAnnotations({ check_run_id: id })).data).toMatchObject([note(1), note(2)]);
  expect((await repository.get("/api/repos/annotations", { sha })).annotations).toHaveLength(2);
});

test("issues take comments, labels, assignees and reactions", async () => {
  const { repository, issues, reactions } = await project();
  const { number: issue_number } = (await issues.create({ title: "Bug", labels: [{ name: "bug" }] })).data;
  await issues.create({ title: "Other", body: null });
  expect((await issues.addLabels({ issue_number, labels: ["needs info", "BUG"] })).data).toHaveLength(2);
  expect((await issues.listForRepo({ labels: "bug,needs info" })).data).toMatchObject([{ title: "Bug" }]);
  expect((await issues.removeLabel({ issue_number, name: "needs info" })).data).toMatchObject([{ name: "bug" }]);
  expect(await statusOf(issues.removeLabel({ issue_number, name: "needs info" }))).toBe(404);
  const clash = await issues.createLabel({ name: "bug", color: "ff0000" }).catch((error) => error.response);
  expect(clash).toMatchObject({ status: 422, data: { errors: [{ code: "already_exists" }] } });
  await issues.addAssignees({ issue_number, assignees: ["acme"] });
  expect((await issues.listForRepo({ assignee: "none" })).data).toMatchObject([{ title: "Other" }]);
  expect((await issues.removeAssignees({ issue_number, assignees: ["ACME"] })).data.assignees).toEqual([]);

  const { id: comment_id } = (await issues.createComment({ issue_number, body: "First" })).data;
  await issues.updateComment({ comment_id, body: "Edited" });
  expect((await issues.listComments({ issue_number })).data).toMatchObject([
    { body: "Edited", user: { login: "acme" } },
  ]);
  const react = async () => (await reactions.createForIssueComment({ comment_id, content: "rocket" })).data.id;
  const reaction_id = await react();
  expect(await react()).toBe(reaction_id);
  expect((await reactions.listForIssue({ issue_number })).data).toEqual([]);
  expect((await (await instance.admin.browse()).open(`${repository.path}/issues/1`)).text).toContain("🚀 1");
  await reactions.deleteForIssueComment({ comment_id, reaction_id });
  expect((await reactions.listForIssueComment({ comment_id })).data).toEqual([]);

  const closed = await issues.update({ issue_number, state: "closed", state_reason: "not_planned" });
  expect(closed.data).toMatchObject({ state: "closed", state_reason: "not_planned", labels: [{ name: "bug" }] });
});

test("a pull request is opened, reviewed and merged", async () => {
  const { repository, pulls, issues, repos } = await project();
  const head = await repository.push({ a: "1\n2\n" }, { ref: "refs/heads/topic" });
  const proposal = { title: "Add a", head: `${repository.owner}:topic`, base: "main" };
  const { number: pull_number } = (await pulls.create(proposal)).data;
  expect(await statusOf(pulls.create(proposal))).toBe(422);
  expect((await pulls.list({ head: proposal.head })).data).toMatchObject([{ head: { sha: head } }]);
  expect((await issues.listForRepo()).data[0].pull_request).toBeDefined();
  expect((await pulls.listFiles({ pull_number })).data).toMatchObject([{ filename: "a", additions: 2 }]);
  expect((await pulls.get({ pull_number, mediaType: { format: "diff" } })).data).toContain("+++ b/a\n");
  expect((await pulls.update({ pull_number, title: "Add" })).data.title).toBe("Add");

  await repository.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1 });
  expect(await statusOf(pulls.merge({ pull_number }))).toBe(405);
  const reviewer = octokitFor(repository.as(instance.user("reviewer", { isAdmin: true }))).rest.pulls;
  await reviewer.createReview({ pull_number, event: "APPROVE", comments: [{ path: "a", line: 2, body: "Why?" }] });
  const [{ id: comment_id }] = (await pulls.listReviewComments({ pull_number })).data;
  const reply = await pulls.createReplyForReviewComment({ pull_number, comment_id, body: "Because" });
  expect(reply.data).toMatchObject({ in_reply_to_id: comment_id, line: 2 });
  expect((await pulls.listReviews({ pull_number })).data).toMatchObject([{ state: "APPROVED" }]);

  expect(await statusOf(pulls.merge({ pull_number, sha: "1".repeat(40) }))).toBe(409);
  const { sha } = (await pulls.merge({ pull_number, merge_method: "squash", commit_title: "Squashed" })).data;
  expect((await repos.getCommit({ ref: "main" })).data).toMatchObject({ sha, commit: { message: "Squashed" } });
  expect(await statusOf(pulls.checkIfMerged({ pull_number }))).toBe(204);
  expect((await repos.listPullRequestsAssociatedWithCommit({ commit_sha: sha })).data).toHaveLength(1);
});

test("workflows are dispatched, and their runs, jobs and artifacts are read", async () => {
  const { repository, actions, repos } = await project();
  const jobs = "jobs: { only: { runs-on: stub, steps: [{ run: x }] } }";
  await repository.push({ ".github/workflows/ci.yml": `on: [workflow_dispatch, repository_dispatch]\n${jobs}` });
  const [workflow] = (await actions.listRepoWorkflows()).data.workflows;
  expect((await actions.createWorkflowDispatch({ workflow_id: workflow.id, ref: "main" })).status).toBe(204);
  const job = await ToolkitJob.claim(stub);
  const artifact_id = await job.upload("report", "the bytes");
  await job.end("failed");
  await repos.createDispatchEvent({ event_type: "ping" });

  const failed = (await actions.listWorkflowRuns({ workflow_id: "ci.yml", status: "failure" })).data;
  expect(failed).toMatchObject({
    total_count: 1,
    workflow_runs: [{ status: "completed", event: "workflow_dispatch" }],
  });
  const run_id = failed.workflow_runs[0].id;
  expect((await actions.listJobsForWorkflowRun({ run_id })).data.jobs).toMatchObject([{ conclusion: "failure" }]);
  expect((await actions.listWorkflowRunArtifacts({ run_id, name: "report" })).data.total_count).toBe(1);
  expect(await new Response((await actions.downloadArtifact({ artifact_id, archive_format: "zip" })).data).text()).toBe(
    "the bytes",
  );

  const [queued] = (await actions.listWorkflowRunsForRepo({ status: "queued" })).data.workflow_runs;
  expect((await actions.cancelWorkflowRun({ run_id: queued.id })).status).toBe(202);
  await actions.reRunWorkflowFailedJobs({ run_id });
  expect((await actions.getWorkflowRun({ run_id })).data.run_attempt).toBe(2);
  await stub.drain();

  const other = (await project()).actions;
  expect(await statusOf(other.getWorkflowRun({ run_id }))).toBe(404);
  expect(await statusOf(other.downloadArtifact({ artifact_id, archive_format: "zip" }))).toBe(404);
});

test("pages are linked as GitHub links them, across the operations' own pages", async () => {
  const { octokit, issues, repository } = await project();
  for (let n = 1; n <= 103; n++) await repository.post("/api/repos/issues", { title: `Issue ${n}` });
  const all = await octokit.paginate(issues.listForRepo, { owner: "acme", repo: repository.name, per_page: 40 });
  expect(all.map(({ number }) => number)).toEqual(Array.from({ length: 103 }, (_, index) => 103 - index));
  const { data, headers } = await issues.listForRepo({ page: 2, direction: "asc" });
  expect(data[0].number).toBe(31);
  expect(
    [...headers.link.matchAll(/page=(\d+)[^>]*>; rel="(\w+)"/g)].map(([, page, name]) => `${name} ${page}`),
  ).toEqual(["next 3", "last 4", "prev 1", "first 1"]);
});

test("the token's scopes decide, and a stranger is told that there is nothing", async () => {
  const { repository, issues } = await project();
  await issues.create({ title: "Private" });
  const { id: comment_id } = (await issues.createComment({ issue_number: 1, body: "Private" })).data;
  const narrow = octokitFor(repository.as(instance.admin.withToken({ scopes: { contents: "read" } }))).rest;
  const refused = await narrow.issues.getComment({ comment_id }).catch((error) => error.response);
  expect(refused).toMatchObject({ status: 403, data: { message: "The token lacks the scope issues:read." } });
  expect(await statusOf(octokitFor(repository.as(instance.user("stranger"))).rest.repos.get())).toBe(404);
  expect(await statusOf(octokitFor(repository, "wrong").rest.repos.get())).toBe(401);
});

test("anything else is a 404 that lists what exists", async () => {
  const { repos } = await project();
  const { status, data } = await repos.getPages().catch((error) => error.response);
  expect(status).toBe(404);
  expect(data.endpoints).toContain("POST /repos/{owner}/{repo}/check-runs");
});

test.skipIf(lacks("gh"))("gh in a job talks to this server with the job's token, and nothing else set", async () => {
  const repository = await instance.repository();
  instance.startRunner();
  const run = await repository.finish(`
on: push
permissions: { contents: write, issues: write }
jobs:
  gh:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: \${{ github.token }}
      # Whatever goes wrong, nothing leaves this machine.
      HTTPS_PROXY: http://127.0.0.1:1
      NO_PROXY: 127.0.0.1
      GH_NO_UPDATE_NOTIFIER: 1
    steps:
      - run: |
          for title in one two three; do gh api 'repos/{owner}/{repo}/issues' -f title=$title --silent; done
          echo titles: $(gh api --paginate "repos/$GITHUB_REPOSITORY/issues?per_page=1" --jq '.[].title')
          gh api "repos/$GITHUB_REPOSITORY/statuses/$GITHUB_SHA" -f state=success || true
          echo built > app.txt
          gh release create v1 app.txt --title First --generate-notes
          gh release download --pattern app.txt --dir fetched
          cmp app.txt fetched/app.txt
`);
  expect(run.logs).toContain("titles: three two one");
  expect(run.logs).toMatch(/Grant [a-z-]+ under "permissions" in the workflow/);
  expect(run.state).toBe("succeeded");
  const { release } = await repository.get("/api/repos/releases/show");
  expect(release).toMatchObject({ tag: "v1", author: "github-actions[bot]", assets: [{ name: "app.txt" }] });
});

test("commits are filtered by their dates", async () => {
  const repository = await instance.repository();
  for (const year of [2040, 2041, 2042]) {
    const env = { GIT_COMMITTER_DATE: `${year}-06-01T00:00:00Z` };
    await sh(["git", "commit", "--allow-empty", "--message", String(year)], { cwd: repository.tree, env });
  }
  await repository.tryPush("HEAD");
  const { data } = await octokitFor(repository).rest.repos.listCommits({ since: "2040-01-01", until: "2042-01-01" });
  expect(data.map(({ commit }) => commit.message)).toEqual(["2041", "2040"]);
});

test("runs are filtered by a status or by a conclusion", async () => {
  const repository = await instance.repository();
  const runner = await runnerFor(repository, { labels: ["own"] });
  for (const outcome of ["failed", "succeeded", undefined]) {
    await repository.start(workflow({ build: job({ "runs-on": "own" }) }));
    if (outcome) await runner.report(await runner.claim(), outcome);
  }
  const numbersWith = async (status) => {
    const { data } = await octokitFor(repository).rest.actions.listWorkflowRunsForRepo({ status });
    return data.workflow_runs.map(({ run_number }) => run_number);
  };
  const statuses = ["failure", "completed", "queued", "in_progress"];
  expect(await Promise.all(statuses.map(numbersWith))).toEqual([[1], [2, 1], [3], []]);
});
