import { afterAll, beforeAll, expect, test } from "bun:test";
import { judgeRequirement } from "../../src/forge/required-checks.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";

let instance, reviewer, reader;
beforeAll(async () => {
  instance = await Instance.start();
  reviewer = instance.user("reviewer");
  reader = instance.user("reader");
});
afterAll(() => instance.stop());

test.each([
  ["nothing reported", [], "missing"],
  ["another name", [["tests", "succeeded"]], "missing"],
  ["a success", [["test", "succeeded"]], "passed"],
  ["a job that its own condition skipped", [["test", "skipped"]], "passed"],
  ["a job skipped for a failure before it", [["test", "skipped", "prevented"]], "failed"],
  ["a cancellation", [["test", "cancelled"]], "failed"],
  [
    "a matrix with a leg to go",
    [
      ["test (1)", "succeeded"],
      ["test (2)", "running"],
    ],
    "pending",
  ],
  [
    "a call with a failed job",
    [
      ["test / a", "succeeded"],
      ["test / b", "failed"],
    ],
    "failed",
  ],
])("a required check, given %s", (_name, reports, verdict) => {
  const checks = reports.map(([name, state, caveat = null]) => ({ name, state, caveat }));
  expect(judgeRequirement("test", checks).verdict).toBe(verdict);
});

test("a protected branch takes ordinary pushes, and is never forced or deleted", async () => {
  const project = await Project.create(instance);
  await project.protect({ branch: "release/*" });
  await project.change("release/1", { "a.txt": "1\n" });
  const tip = await project.change("release/1", { "a.txt": "2\n" });

  expect((await project.tryPush("+HEAD~:refs/heads/release/1")).stderr).toContain("cannot be force-pushed");
  expect((await project.tryPush(":release/1")).stderr).toContain("cannot be deleted");
  expect(await project.tip("refs/heads/release/1")).toBe(tip);

  await project.post("/api/repos/branch-protection/delete", { branch: "release/*" });
  expect((await project.tryPush("+HEAD~:refs/heads/release/1")).status).toBe(0);
});

test("required checks hold for a push and for a merge", async () => {
  const project = await Project.create(instance);
  await project.protect({ required_checks: ["test"] });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  expect((await project.tryPush("HEAD:main")).stderr).toContain('The required check "test" has not reported');
  await expect(project.merge(pull)).rejects.toThrow('409 #1 cannot be merged. The required check "test" has not');

  await project.report(pull.head_sha, "test", "failed");
  await expect(project.merge(pull)).rejects.toThrow('"test" failed');
  await project.report(pull.head_sha, "test");
  const head = await project.change("topic", { "b.txt": "b\n" });
  await expect(project.merge(pull)).rejects.toThrow("has not reported");
  await project.report(head, "test");
  expect((await project.tryPush("HEAD:main")).status).toBe(0);
});

test("only the latest verdicts of others who can write count as approvals", async () => {
  const project = await Project.create(instance);
  const writer = await project.withMember(reviewer);
  const onlooker = await project.withMember(reader, "read");
  await project.protect({ required_approvals: 1, dismiss_stale_approvals: true });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  const obstacles = async () => (await project.pull(pull)).obstacles.join(" ");
  expect((await project.tryPush("HEAD:main")).stderr).toContain("changes need 1 approval");

  await expect(project.review(pull, "approved")).rejects.toThrow(/^4\d\d /);
  await onlooker.review(pull, "approved");
  expect(await obstacles()).toContain("and has 0");
  const { review } = await writer.review(pull, "changes_requested");
  expect(await obstacles()).toContain("reviewer has requested changes");
  await project.post("/api/repos/pulls/reviews/dismiss", { number: 1, review: review.id, reason: "Addressed" });
  expect(await obstacles()).not.toContain("requested changes");

  await writer.review(pull, "approved");
  expect(await obstacles()).toBe("");
  await project.change("topic", { "b.txt": "b\n" });
  await expect(project.merge(pull)).rejects.toThrow("1 approval of its latest commit");
  await writer.review(pull, "approved");
  expect((await project.merge(pull)).merged_by).toBe("acme");
});

test("an approval stops counting when its reviewer is disabled", async () => {
  const project = await Project.create(instance);
  const leaver = await project.withMember(instance.user("leaver"));
  await project.protect({ required_approvals: 1 });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  await leaver.review(pull, "approved");
  await instance.admin.post("/api/instance/users/update", { user: "leaver", disabled: true });
  await expect(project.merge(pull)).rejects.toThrow("and has 0");
});

test("only an administrator writes rules, and a merged branch that is protected stays", async () => {
  const project = await Project.create(instance);
  await expect((await project.withMember(reviewer)).protect({})).rejects.toThrow("403");
  await expect(project.protect({ merge_queue: true })).rejects.toThrow("422 A merge queue needs at least one");
  await project.protect({ branch: "topic" });
  await project.merge(await project.propose("topic", { "a.txt": "a\n" }));
  await expect(project.post("/api/repos/pulls/delete-branch", { number: 1 })).rejects.toThrow("it is protected");
});
