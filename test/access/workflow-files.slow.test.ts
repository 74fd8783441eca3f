// A job's token cannot change workflow files, through any door.
import { describe, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { octokitFor } from "../support/octokit.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";

const shared = sharedInstance({}, (instance) => {
  instance.stranger = instance.user("stranger");
});
const REFUSAL = "A job's token cannot create, change or delete the workflow file";
const OTHER = workflow("workflow_dispatch");
const OWN = workflow({ push: { branches: ["main"] } }, { test: { permissions: "write-all" } });

async function withJob(files = { [WORKFLOW]: OWN }) {
  const { instance } = shared;
  const project = await Project.create(instance, files, { isPrivate: false });
  const { token } = (await (await runnerFor(project)).claim()).contexts.github;
  const asJob = project.as(new Caller(instance, { name: "job" }, token));
  const where = { owner: project.owner, repo: project.name };
  return { project, asJob, where, github: octokitFor(project, token).rest };
}

describe("a push", () => {
  test.each([
    [WORKFLOW, "HEAD:main"],
    [".github/workflows/new.yml", "HEAD:refs/heads/topic"],
    [".github/workflows/actions.lock", "HEAD:main"],
    ['.github/workflows/é "odd".yml', "HEAD:main"],
    [".reviewos/workflows/new.yml", "HEAD:main"],
    [".reviewos/workflows/new.yml", "HEAD:refs/tags/v1"],
    [WORKFLOW, "HEAD:refs/main"],
  ])("of %s to %s is refused whole", async (path, refspec) => {
    const { project, asJob } = await withJob();
    const before = await project.git("ls-remote", project.remote);
    await project.git("branch", "innocent");
    await project.commit({ [path]: OTHER });
    expect((await asJob.tryPush(refspec, "innocent")).stderr).toContain(REFUSAL);
    expect(await project.git("ls-remote", project.remote)).toBe(before);
    expect((await project.tryPush(refspec)).stderr).not.toContain(REFUSAL);
  });

  test("is refused for a deletion, an annotated tag, and a change that a later commit takes back", async () => {
    const { project, asJob } = await withJob();
    await project.git("rm", "--quiet", WORKFLOW);
    await project.commit({});
    expect((await asJob.tryPush("HEAD:main")).stderr).toContain(REFUSAL);
    await project.commit({ [WORKFLOW]: OTHER });
    await project.git("tag", "--annotate", "--message", "One", "v1");
    expect((await asJob.tryPush("v1")).stderr).toContain(REFUSAL);
    await project.commit({ [WORKFLOW]: OWN });
    expect((await asJob.tryPush("HEAD:main")).stderr).toContain(REFUSAL);
  });

  test("cannot wake the folder that the other one replaces", async () => {
    const { project, asJob } = await withJob({ ".reviewos/workflows/ci.yml": OWN, [WORKFLOW]: OTHER });
    await project.git("rm", "--quiet", "-r", ".reviewos");
    await project.commit({});
    expect((await asJob.tryPush("HEAD:refs/heads/topic")).stderr).toContain(REFUSAL);
  });

  test("of other files is taken: large, from a shallow clone, as a tag, to a new site branch, and as a deletion", async () => {
    const { project, asJob } = await withJob();
    const tree = `${project.tree}-shallow`;
    await project.git("clone", "--quiet", "--depth=1", project.remote, tree);
    const shallow = new Project(asJob.caller, project.owner, project.name, tree);
    const large = Buffer.from(crypto.getRandomValues(new Uint8Array(3_000_000))).toString("hex");
    const sha = await shallow.push({ "large.txt": large, ".github/dependabot.yml": "version: 2\n" });
    expect(await project.tip()).toBe(sha);
    await shallow.git("tag", "--annotate", "--message", "One", "v1");
    await shallow.git("checkout", "--quiet", "--orphan", "site");
    await shallow.git("rm", "--quiet", "-rf", ".");
    await shallow.commit({ "index.html": "Hello\n" });
    expect((await shallow.tryPush("v1", "site")).status).toBe(0);
    expect((await shallow.tryPush(":site")).status).toBe(0);
  });

  test("may bring a branch up to date with workflows that a person changed", async () => {
    const { project, asJob } = await withJob({ [WORKFLOW]: OWN, ".github/workflows/old.yml": OTHER });
    const own = await asJob.change("bot", { "a.txt": "a\n" });
    await project.git("checkout", "--quiet", "--detach", "HEAD~");
    await project.git("rm", "--quiet", ".github/workflows/old.yml");
    await project.push({ [WORKFLOW]: `${OWN}\n` });
    await project.git("merge", "--quiet", "--no-edit", own);
    expect((await asJob.tryPush("HEAD:bot")).status).toBe(0);
  });
});

test("the API commits no workflow file or template for a job", async () => {
  const { project, asJob, github, where } = await withJob();
  const file = { ...where, message: "Change", content: btoa(OTHER) };
  const { sha } = (await github.repos.getContent({ ...where, path: WORKFLOW })).data;
  await shared.instance.admin.post("/api/templates", { owner: "acme", name: "extra", text: OTHER });
  const before = await project.tip();
  for (const attempt of [
    () => asJob.post("/api/repos/contents", { ...file, path: ".reviewos/workflows/new.yml" }),
    () => asJob.post("/api/repos/templates/apply", { name: "extra", branch: "fresh" }),
    () => github.repos.createOrUpdateFileContents({ ...file, path: WORKFLOW, sha }),
    () => github.repos.deleteFile({ ...where, message: "Remove", path: WORKFLOW, sha }),
  ]) {
    await expect(attempt()).rejects.toThrow(REFUSAL);
  }
  expect(await project.tip()).toBe(before);
  expect((await github.repos.createOrUpdateFileContents({ ...file, path: "note.txt" })).status).toBe(201);
});

test("a fork's workflow gets no branch, tag, release or merge from a job", async () => {
  const { project, github, where } = await withJob();
  const fork = await project.forkedBy(shared.instance.stranger);
  const sha = await fork.change("topic", { [WORKFLOW]: OTHER });
  await project.as(shared.instance.stranger).post("/api/repos/pulls", { title: "Change", head: "stranger:topic" });
  const tag = await github.git.createTag({ ...where, tag: "v1", message: "One", object: sha, type: "commit" });
  const draft = await github.repos.createRelease({ ...where, tag_name: "v2", target_commitish: sha, draft: true });
  for (const attempt of [
    () => github.git.createRef({ ...where, ref: "refs/heads/copy", sha }),
    () => github.git.createRef({ ...where, ref: "refs/tags/v1", sha: tag.data.sha }),
    () => github.git.updateRef({ ...where, ref: "heads/main", sha }),
    () => github.repos.createRelease({ ...where, tag_name: "v3", target_commitish: sha }),
    () => github.repos.updateRelease({ ...where, release_id: draft.data.id, draft: false }),
    ...["merge", "squash", "rebase"].map(
      (merge_method) => () => github.pulls.merge({ ...where, pull_number: 1, merge_method }),
    ),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ status: 403, message: expect.stringContaining(REFUSAL) });
  }
  expect((await github.repos.createRelease({ ...where, tag_name: "v4" })).status).toBe(201);
});

test("a branch's workflow may be branched and tagged, and reaches the default branch only from a protected one", async () => {
  const { project, asJob, github, where } = await withJob();
  const pull = await project.propose("develop", { [WORKFLOW]: OTHER });
  await github.git.createRef({ ...where, ref: "refs/heads/copy", sha: pull.head_sha });
  await github.repos.createRelease({ ...where, tag_name: "v1", target_commitish: "develop" });
  await expect(asJob.merge(pull)).rejects.toThrow(REFUSAL);
  expect((await asJob.tryPush("HEAD:main")).stderr).toContain(REFUSAL);
  await project.protect({ branch: "release/*" });
  await expect(github.git.createRef({ ...where, ref: "refs/heads/release/1", sha: pull.head_sha })).rejects.toThrow(
    REFUSAL,
  );

  expect((await asJob.merge(await project.propose("plain", { "a.txt": "a\n" }))).state).toBe("closed");
  await project.protect({ branch: "develop" });
  expect((await asJob.merge(pull)).state).toBe("closed");
});
