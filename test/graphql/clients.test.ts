// What release tools, bots and actions ask for, and what they count on in the answers.
import { describe, expect, test } from "bun:test";
import { graphql, mutate } from "../support/graphql.ts";
import { Project } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

async function read(project, fields) {
  return (await graphql(project, `{ REPO { ${fields} } }`)).repository;
}

const idOf = async (project, { number }) =>
  (await read(project, `it: issueOrPullRequest(number: ${number}) { ... on Node { id } }`)).it.id;

test("each commit of the default branch names the pull request that brought it, however that was merged", async () => {
  const project = await Project.create(shared.instance);
  for (const mergeMethod of ["MERGE", "REBASE", "SQUASH"]) {
    await project.change(mergeMethod, { [`${mergeMethod}-1`]: "1" }, `Begin ${mergeMethod}`);
    const pull = await project.propose(mergeMethod, { [`${mergeMethod}-2`]: "2" });
    await mutate(project, "mergePullRequest", {
      pullRequestId: await idOf(project, pull),
      mergeMethod,
      commitHeadline: `Land ${mergeMethod}`,
    });
  }
  await project.change("main", { direct: "1" }, "Direct");
  const { ref, merged, closed } = await read(
    project,
    `ref(qualifiedName: "main") { target { ... on Commit { history(first: 20) { nodes {
      messageHeadline associatedPullRequests(first: 10) { nodes { number } } } } } } }
    merged: pullRequests(states: MERGED, first: 1) { totalCount nodes { mergeCommit { message } files(first: 9) { nodes { path } } } }
    closed: pullRequests(states: CLOSED) { totalCount }`,
  );
  const origins = ref.target.history.nodes.map(({ messageHeadline, associatedPullRequests: { nodes } }) => {
    return [messageHeadline, nodes.map(({ number }) => number)];
  });
  expect(Object.fromEntries(origins.slice(0, 2))).toEqual({ Direct: [], "Land SQUASH": [3] });
  expect(Object.fromEntries(origins)).toMatchObject({
    ...{ "Begin REBASE": [2], "Change REBASE": [2] },
    ...{ "Begin MERGE": [1], "Change MERGE": [1], "Land MERGE": [1] },
  });
  expect(origins.filter(([, numbers]) => numbers.length === 0)).toHaveLength(2);
  expect([merged.totalCount, closed.totalCount]).toEqual([3, 0]);
  expect(merged.nodes).toEqual([
    {
      mergeCommit: { message: "Land MERGE\n\nAdd MERGE" },
      files: { nodes: [{ path: "MERGE-1" }, { path: "MERGE-2" }] },
    },
  ]);
});

test("tags, releases, trees and files are found by their expressions", async () => {
  const project = await Project.create(shared.instance, { "src/a.txt": "A\n", "src/b.bin": "\0\x01" });
  const sha = await project.tip();
  const { tag_object: tag } = await project.post("/api/repos/tag-objects", { tag: "v1", object: sha, message: "One" });
  await project.post("/api/repos/refs", { ref: "refs/tags/v1", sha: tag.sha });
  await project.post("/api/repos/releases", { tag: "v1", body: "**Bold**" });
  const expressions = [
    "v1^{}",
    "HEAD~1",
    sha.slice(0, 8),
    "main:missing",
    "main:../x",
    ":/Change",
    "main@{1}",
    "--all",
    "a\nb",
  ];
  const found = await read(
    project,
    `refs(refPrefix: "refs/tags/", first: 9, orderBy: { field: TAG_COMMIT_DATE, direction: DESC }) {
      nodes { name target { ... on Tag { message tagger { name } target { oid } } } } }
    latestRelease { tagCommit { oid } descriptionHTML isLatest }
    folder: object(expression: "v1:src/") { ... on Tree { entries { path mode object { ... on Blob { text isBinary } } } } }
    ${expressions.map((each, index) => `e${index}: object(expression: ${JSON.stringify(each)}) { oid }`).join(" ")}`,
  );
  expect(found.refs.nodes).toEqual([
    { name: "v1", target: { message: "One\n", tagger: { name: "acme" }, target: { oid: sha } } },
  ]);
  expect(found.latestRelease).toMatchObject({
    tagCommit: { oid: sha },
    descriptionHTML: "<p><strong>Bold</strong></p>\n",
    isLatest: true,
  });
  expect(found.folder.entries).toEqual([
    { path: "src/a.txt", mode: 0o100644, object: { text: "A\n", isBinary: false } },
    { path: "src/b.bin", mode: 0o100644, object: { text: null, isBinary: true } },
  ]);
  const parent = await project.git("rev-parse", "HEAD~1");
  expect(expressions.map((_, index) => found[`e${index}`]?.oid ?? null)).toEqual([
    sha,
    parent,
    sha,
    ...Array(6).fill(null),
  ]);
});

describe("a commit of several files", () => {
  const file = (path, text = "x") => ({ path, contents: btoa(text) });
  let project;
  async function commit(fileChanges, expectedHeadOid) {
    project ??= await Project.create(shared.instance, {
      "run.sh": "#!/bin/sh\n",
      "old.txt": "Old\n",
      "docs/a.md": "A\n",
    });
    const branch = { repositoryNameWithOwner: project.path.slice(1), branchName: "main" };
    const message = { headline: "Release", body: "Notes" };
    const input = { branch, message, fileChanges, expectedHeadOid: expectedHeadOid ?? (await project.tip()) };
    return mutate(
      project,
      "createCommitOnBranch",
      input,
      "commit { oid message author { user { login } } } ref { target { oid } }",
    );
  }

  test("adds, changes and deletes them together, and keeps a file's mode", async () => {
    const made = await commit({
      additions: [file("run.sh"), file("new/deep/é.txt")],
      deletions: [{ path: "old.txt" }],
    });
    expect(made.commit).toEqual({
      oid: await project.tip(),
      message: "Release\n\nNotes",
      author: { user: { login: "acme" } },
    });
    expect(made.ref.target.oid).toBe(made.commit.oid);
    await project.log("main", "%s");
    const listing = await project.git(
      "-c",
      "core.quotePath=off",
      "ls-tree",
      "-r",
      "--format=%(objectmode) %(path)",
      "FETCH_HEAD",
    );
    expect(listing.split("\n")).toEqual([
      "100644 README.md",
      "100644 docs/a.md",
      "100644 new/deep/é.txt",
      "100755 run.sh",
    ]);
  });

  test.each([
    ["a branch that has moved", {}, /Expected branch to point to/, "1".repeat(40)],
    ["a file in git's own folder", { additions: [file(".git/config")] }, /there cannot be a file/],
    ["a path that leaves the repository", { additions: [file("../x")] }, /must be a path inside/],
    ["a file in the place of a folder", { additions: [file("docs")] }, /"docs\/a.md" is in the way/],
    ["a folder in the place of a file", { additions: [file("run.sh/x")] }, /"run.sh" is in the way/],
    ["a file that is named twice", { additions: [file("a"), file("a")] }, /named twice/],
    ["deleting what is not there", { deletions: [{ path: "none" }] }, /no file "none" to delete/],
  ])("is refused for %s", async (_name, changes, expected, head = undefined) => {
    await expect(commit(changes, head)).rejects.toThrow(expected);
    expect(await project.log("main", "%s")).toHaveLength(3);
  });
});

test("a job finds its own comment, edits it and hides it, and the page folds it away", async () => {
  const project = await Project.create(shared.instance);
  const pull = await project.propose("topic", { a: "1" });
  const runner = await runnerFor(project);
  await project.change("main", {
    ".github/workflows/ci.yml": `on: push\npermissions: { pull-requests: write }
jobs: { test: { runs-on: ubuntu-latest, steps: [{ run: "true" }] } }`,
  });
  const { contexts } = await runner.claim();
  const job = project.as(new project.caller.constructor(shared.instance, undefined, contexts.secrets.GITHUB_TOKEN));
  expect(contexts.github.graphql_url).toBe(`${shared.instance.url}/api/graphql`);

  await mutate(job, "addComment", { subjectId: await idOf(job, pull), body: "First" });
  const { viewer, repository } = await graphql(
    job,
    "{ viewer { login } REPO { pullRequest(number: 1) { comments(last: 1) { nodes { id viewerDidAuthor author { __typename login } } } } } }",
  );
  const [{ id, ...comment }] = repository.pullRequest.comments.nodes;
  expect([viewer.login, comment]).toEqual([
    "github-actions[bot]",
    { viewerDidAuthor: true, author: { __typename: "Bot", login: "github-actions" } },
  ]);
  await mutate(job, "updateIssueComment", { id, body: "Second" });
  const hidden = await mutate(
    job,
    "minimizeComment",
    { subjectId: id, classifier: "OFF_TOPIC" },
    "minimizedComment { isMinimized minimizedReason }",
  );
  expect(hidden.minimizedComment).toEqual({ isMinimized: true, minimizedReason: "off-topic" });

  const visitor = await project.caller.browse();
  await visitor.open(`${project.path}/pull/1`);
  expect(visitor.page.document.querySelector(".remark > details:not([open])").textContent).toMatch(
    /Hidden as off-topic.*Second/s,
  );
});

test("somebody whose comment was hidden cannot show it again", async () => {
  const project = await Project.create(shared.instance);
  const reader = await project.withMember(shared.instance.user("reader"), "read");
  await project.post("/api/repos/issues", { title: "Open" });
  const { comment } = await reader.post("/api/repos/issues/comments", { number: 1, body: "Buy now" });
  await project.post("/api/repos/issues/comments/hide", { comment: comment.id, reason: "spam" });
  await expect(reader.post("/api/repos/issues/comments/hide", { comment: comment.id })).rejects.toThrow("403");
  expect((await project.post("/api/repos/issues/comments/hide", { comment: comment.id })).comment.hidden_as).toBeNull();
});

test("labels that are added and removed at the same time all take effect", async () => {
  const project = await Project.create(shared.instance);
  for (const name of "bcd") await project.post("/api/repos/labels", { name });
  await project.post("/api/repos/issues", { title: "Open", labels: ["a"] });
  const { issue, labels } = await read(
    project,
    "issue(number: 1) { id } labels(first: 9, orderBy: { field: NAME, direction: ASC }) { nodes { id } }",
  );
  const change = ({ id }, index) => {
    return mutate(project, index === 0 ? "removeLabelsFromLabelable" : "addLabelsToLabelable", {
      labelableId: issue.id,
      labelIds: [id],
    });
  };
  await Promise.all(labels.nodes.map(change));
  const { issue: changed } = await project.get("/api/repos/issues/show", { number: 1 });
  expect(changed.labels.map(({ name }) => name)).toEqual(["b", "c", "d"]);
});

test("a pull request's standing follows its reviews, checks, threads and base", async () => {
  const project = await Project.create(shared.instance);
  const reviewer = await project.withMember(shared.instance.user("reviewer"));
  await project.protect({ required_approvals: 1, require_resolved_threads: true });
  const pull = await project.propose("topic", { a: "1\n" }, { draft: true });
  const pullRequestId = await idOf(project, pull);
  const standings = [];
  const note = async () => {
    standings.push(
      Object.values(
        (await read(project, "pullRequest(number: 1) { mergeable mergeStateStatus reviewDecision }")).pullRequest,
      ).join(" "),
    );
  };
  await note();
  await mutate(project, "markPullRequestReadyForReview", { pullRequestId });
  const threads = [{ path: "a", line: 1, body: "Why?" }];
  await mutate(reviewer, "addPullRequestReview", { pullRequestId, event: "REQUEST_CHANGES", threads });
  await note();
  await mutate(reviewer, "addPullRequestReview", { pullRequestId, event: "APPROVE" });
  await note();
  const { pullRequest } = await read(project, "pullRequest(number: 1) { reviewThreads(first: 9) { nodes { id } } }");
  await mutate(project, "resolveReviewThread", { threadId: pullRequest.reviewThreads.nodes[0].id });
  await note();
  await project.report(pull.head_sha, "optional", "failed");
  await note();
  await project.post("/api/repos/branch-protection/delete", { branch: "main" });
  await project.change("main", { a: "2\n" });
  await note();
  expect(standings).toEqual([
    "MERGEABLE DRAFT REVIEW_REQUIRED",
    "MERGEABLE BLOCKED CHANGES_REQUESTED",
    "MERGEABLE BLOCKED APPROVED",
    "MERGEABLE CLEAN APPROVED",
    "MERGEABLE UNSTABLE APPROVED",
    "CONFLICTING DIRTY ",
  ]);
});
