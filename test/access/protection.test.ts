// A branch's rules hold however somebody tries to move it. Each try is by an administrator.
import { describe, expect, test } from "bun:test";
import { sshUser } from "../repositories/ssh-user.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";

const shared = sharedInstance({ ssh_listen: "127.0.0.1:0" });

const RULES = [
  ["a required check", { required_checks: ["test"] }, 'required check "test" has not reported'],
  ["a required approval", { required_approvals: 1 }, "1 approval"],
  ["a merge queue", { required_checks: ["lint"], merge_queue: true }, "merge queue"],
];

/**
 * `release` is protected, one commit past main, and one behind the head of pull request 1, on which lint has passed.
 */
async function protectedProject(rule) {
  const project = await Project.create(shared.instance);
  const start = await project.tip();
  const tip = await project.push({ "a.txt": "a\n" }, { ref: "refs/heads/release" });
  const head = await project.push({ "b.txt": "b\n" }, { ref: "refs/heads/topic" });
  await project.post("/api/repos/pulls", { title: "Add b", head: "topic", base: "release" });
  await project.report(head, "lint");
  await project.protect({ branch: "release", ...rule });
  return { project, start, tip, head };
}

function refusal(status, words) {
  return { status, message: expect.stringContaining(words) };
}

describe("through /api/v3", () => {
  const ref = "heads/release";

  test.each(RULES)("%s stops a moved ref, a committed or deleted file, and a merge", async (_name, rule, words) => {
    const { project, tip, head } = await protectedProject(rule);
    const { git, repos, pulls } = octokitFor(project).rest;
    const file = { branch: "release", message: "Change" };
    const sha = await project.git("rev-parse", "HEAD:a.txt");
    const tries = [
      [422, () => git.updateRef({ ref, sha: head })],
      [422, () => git.updateRef({ ref, sha: head, force: true })],
      [409, () => repos.createOrUpdateFileContents({ ...file, path: "c.txt", content: "eA==" })],
      [409, () => repos.deleteFile({ ...file, path: "a.txt", sha })],
      ...["merge", "squash", "rebase"].map((merge_method) => [
        405,
        () => pulls.merge({ pull_number: 1, merge_method }),
      ]),
    ];
    for (const [status, send] of tries) await expect(send()).rejects.toMatchObject(refusal(status, words));
    expect(await project.tip(`refs/${ref}`)).toBe(tip);
  });

  test("a branch is never forced, deleted or made anew, and moves once its checks have passed", async () => {
    const { project, start, head } = await protectedProject({ required_checks: ["test"] });
    const { git } = octokitFor(project).rest;
    for (const sha of [start, head]) await project.report(sha, "test");
    await expect(git.updateRef({ ref, sha: start, force: true })).rejects.toMatchObject(refusal(422, "force-pushed"));
    await expect(git.deleteRef({ ref })).rejects.toMatchObject(refusal(422, "cannot be deleted"));
    await expect(git.createRef({ ref: `refs/${ref}`, sha: start })).rejects.toMatchObject(refusal(422, "exists"));
    expect(await statusOf(git.updateRef({ ref, sha: "0".repeat(40), force: true }))).toBe(422);

    await git.updateRef({ ref, sha: head });
    expect(await project.tip(`refs/${ref}`)).toBe(head);
  });
});

describe.skipIf(lacks("ssh", "ssh-keygen"))("over SSH", () => {
  async function push(project, ...refspecs) {
    shared.key ??= await sshUser(project.caller);
    return shared.key.git(project.tree, "push", shared.key.remote(project), ...refspecs);
  }

  test.each(RULES)("%s stops a push, and with it the other refs of that push", async (_name, rule, words) => {
    const { project, tip } = await protectedProject(rule);
    const { status, stderr } = await push(project, "HEAD:refs/heads/other", "HEAD:release");
    expect([status, stderr]).toEqual([1, expect.stringContaining(words)]);
    expect([await project.tip("refs/heads/release"), await project.tip("refs/heads/other")]).toEqual([tip, undefined]);
  });

  test("a branch is never forced or deleted, and moves once its checks have passed", async () => {
    const { project, start, tip, head } = await protectedProject({ required_checks: ["test"] });
    for (const sha of [start, head]) await project.report(sha, "test");
    expect((await push(project, `+${start}:release`)).stderr).toContain("cannot be force-pushed");
    expect((await push(project, ":release")).stderr).toContain("cannot be deleted");
    expect(await project.tip("refs/heads/release")).toBe(tip);

    expect((await push(project, "HEAD:release")).status).toBe(0);
    expect(await project.tip("refs/heads/release")).toBe(head);
  });
});
