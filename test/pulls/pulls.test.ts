import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { numbered, Project } from "../support/project.ts";

let instance, stranger;
beforeAll(async () => {
  instance = await Instance.start();
  stranger = instance.user("stranger");
});
afterAll(() => instance.stop());

test("the head and merge refs follow pushes to both branches, and old merge commits stay fetchable", async () => {
  const project = await Project.create(instance);
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  expect(await project.tip("refs/pull/1/head")).toBe(pull.head_sha);
  expect(await project.log("refs/pull/1/merge", "%P", "-1")).toEqual([`${pull.base_sha} ${pull.head_sha}`]);

  const head = await project.change("topic", { "b.txt": "b\n" });
  const base = await project.change("main", { "c.txt": "c\n" });
  expect(await project.log("refs/pull/1/merge", "%P", "-1")).toEqual([`${base} ${head}`]);
  expect(await project.git("ls-remote", project.remote)).not.toContain("refs/kept");
  await project.git("-C", `${instance.app.folder}/repositories/1.git`, "gc", "--quiet", "--prune=now");
  const fresh = await instance.repository();
  await fresh.git("fetch", "--quiet", project.remote, pull.merge_sha);
  expect(await fresh.git("rev-parse", "FETCH_HEAD")).toBe(pull.merge_sha);

  for (const refspec of ["+HEAD:refs/pull/1/head", "HEAD:refs/pull/9/merge", `HEAD:refs/kept/${head}`]) {
    expect((await project.tryPush(refspec)).stderr).toContain("hidden ref");
  }
  expect(await project.tip("refs/pull/1/head")).toBe(head);
});

test.each([
  ["merge", ["Merge pull request #1 from topic/acme", "Move main/Test author"]],
  ["squash", ["Add topic (#1)/Test author", "Move main/Test author"]],
  ["rebase", ["Second/Test author", "Change topic/Test author", "Move main/Test author"]],
])("%s lands both sides' changes", async (method, history) => {
  const project = await Project.create(instance, { "list.txt": numbered(20) });
  const pull = await project.propose("topic", { "list.txt": numbered(20).replace("line 2\n", "two\n") });
  await project.change("topic", { "new.txt": "new\n" }, "Second");
  await project.change("main", { "list.txt": numbered(20).replace("line 19\n", "nineteen\n") }, "Move main");

  const merged = await project.merge(pull, { method });
  expect(merged).toMatchObject({ state: "closed", merged_by: "acme", merge_sha: await project.tip() });
  expect(await project.log("main", "%s/%an", "--first-parent", `-${history.length}`)).toEqual(history);
  expect(await project.git("show", "FETCH_HEAD:list.txt", "FETCH_HEAD:new.txt")).toMatch(/two\n.*nineteen\n.*new$/s);
  await expect(project.merge(pull)).rejects.toThrow("409 #1 cannot be merged. It is already merged.");
});

test("a conflict names its files, removes the merge ref, and ends with the push that resolves it", async () => {
  const project = await Project.create(instance);
  const pull = await project.propose("topic", { "README.md": "ours\n" });
  await project.change("main", { "README.md": "theirs\n" });
  expect((await project.pull(pull)).conflicts).toEqual(["README.md"]);
  expect(await project.tip("refs/pull/1/merge")).toBeUndefined();
  await expect(project.merge(pull)).rejects.toThrow('409 #1 cannot be merged. It conflicts with main in "README.md".');

  await project.change("topic", { "README.md": "theirs\n", "other.txt": "x\n" });
  await expect(project.merge(pull, { method: "rebase" })).rejects.toThrow("409 It cannot be rebased");
  expect((await project.merge(pull)).merged_by).toBe("acme");
});

test("of two merges at once, neither is lost", async () => {
  const project = await Project.create(instance);
  const pulls = [await project.propose("one", { "1.txt": "1\n" }), await project.propose("two", { "2.txt": "2\n" })];
  await Promise.all(pulls.map((pull) => project.merge(pull)));
  await project.log("main", "%H");
  expect(await project.git("ls-tree", "--name-only", "FETCH_HEAD")).toBe("1.txt\n2.txt\nREADME.md");
});

test("bad proposals, drafts and stale heads are refused in words", async () => {
  const project = await Project.create(instance);
  const pull = await project.propose("topic", { "a.txt": "a\n" }, { draft: true });
  const open = (head, base = "main") => project.post("/api/repos/pulls", { title: "Again", head, base });
  await expect(open("topic")).rejects.toThrow("409 Pull request #1 is already open");
  await expect(open("main")).rejects.toThrow("422 The head and the base are both");
  await expect(open("--upload-pack=x")).rejects.toThrow("has no branch");
  await expect(open("main", "topic")).rejects.toThrow("422 main has no commits that topic lacks");
  await project.git("checkout", "--quiet", "--orphan", "apart");
  await project.push({}, { ref: "refs/heads/apart", message: "Start again" });
  await expect(open("apart")).rejects.toThrow("no history in common");

  await expect(project.merge(pull)).rejects.toThrow("It is a draft.");
  await project.post("/api/repos/pulls/update", { number: 1, draft: false });
  const head = await project.change("topic", { "b.txt": "b\n" });
  await expect(project.merge(pull, { sha: pull.head_sha })).rejects.toThrow("409 #1 has been pushed to");
  expect((await project.merge(pull, { sha: head })).state).toBe("closed");
});

test("a pull request is merged by a push that contains it, closed with its branch, and can be reopened", async () => {
  const project = await Project.create(instance);
  const pushed = await project.propose("one", { "1.txt": "1\n" });
  await project.git("push", "--quiet", project.remote, "HEAD:main");
  expect(await project.pull(pushed)).toMatchObject({ state: "closed", merge_sha: pushed.head_sha, commits: 1 });

  const deleted = await project.propose("two", { "2.txt": "2\n" });
  await project.tryPush(":two");
  expect(await project.pull(deleted)).toMatchObject({ state: "closed", merged_at: null });
  const reopen = () => project.post("/api/repos/issues/update", { number: deleted.number, state: "open" });
  await expect(reopen()).rejects.toThrow('has no branch "two"');
  const head = await project.change("two", { "2.txt": "again\n" });
  await reopen();
  expect(await project.pull(deleted)).toMatchObject({ state: "open", head_sha: head });
});

test("threads follow their lines through pushes and renames, and are outdated while the line differs", async () => {
  const project = await Project.create(instance, { "list.txt": numbered(30) });
  const edited = numbered(30).replace("line 20\n", "twenty\n");
  const { number, head_sha } = await project.propose("topic", { "list.txt": edited });
  const comment = (fields) => {
    return project.post("/api/repos/pulls/threads", { number, path: "list.txt", line: 20, body: "Why?", ...fields });
  };
  const threads = async () => (await project.get("/api/repos/pulls/reviews", { number })).threads;
  const places = async () => (await threads()).map(({ side, path, line }) => `${side} ${path}:${line}`);
  await comment();
  await comment({ side: "LEFT" });
  await expect(comment({ line: 31 })).rejects.toThrow("has only 30 lines");
  await expect(comment({ path: "README.md" })).rejects.toThrow('does not change "README.md"');

  await project.change("topic", { "list.txt": null, "moved.txt": `a\nb\n${edited}` });
  await comment({ sha: head_sha, line: 21 });
  expect(await places()).toEqual(["RIGHT moved.txt:22", "LEFT list.txt:20", "RIGHT moved.txt:23"]);
  await project.change("topic", { "moved.txt": edited.replace("twenty", "XX") });
  expect((await threads())[0]).toMatchObject({ line: null, excerpt: "line 17\nline 18\nline 19\ntwenty" });
  await project.change("topic", { "moved.txt": edited });

  const [{ id: thread }] = await threads();
  await project.post("/api/repos/pulls/threads/reply", { number, thread, body: "Because." });
  await project.post("/api/repos/pulls/threads/resolve", { number, thread });
  expect((await threads())[0]).toMatchObject({ line: 20, resolved_by: "acme", comments: [{}, { body: "Because." }] });
});

test("a fork's pull request follows the fork, and merges after the fork is gone", async () => {
  const project = await Project.create(instance, undefined, { isPrivate: false });
  const fork = await project.forkedBy(stranger);
  await fork.change("topic", { "a.txt": "a\n" });
  const { pull } = await project.as(stranger).post("/api/repos/pulls", { title: "Offer", head: "stranger:topic" });
  const head = await fork.change("topic", { "b.txt": "b\n" });
  expect(await project.pull(pull)).toMatchObject({ head: "stranger:topic", head_sha: head, from_fork: true });

  await expect(project.as(stranger).merge(pull)).rejects.toThrow("403");
  await fork.post("/api/repos/delete", { confirm: `stranger/${fork.name}` });
  await project.merge(pull);
  expect(await project.log("main", "%P", "-1")).toEqual([`${pull.base_sha} ${head}`]);
});

test("only a private fork's writers can bring its commits into the base", async () => {
  const project = await Project.create(instance, undefined, { isPrivate: false });
  const maintainer = await project.withMember(instance.user("maintainer"), "admin");
  const fork = await project.forkedBy(stranger);
  await fork.post("/api/repos/update", { private: true });
  await fork.change("topic", { "a.txt": "a\n" });
  const proposal = { title: "Offer", head: "stranger:topic" };
  await expect(maintainer.post("/api/repos/pulls", proposal)).rejects.toThrow('404 "stranger" has no fork');

  const { pull } = await project.as(stranger).post("/api/repos/pulls", proposal);
  await maintainer.post("/api/repos/issues/update", { number: pull.number, state: "closed" });
  const secret = await fork.change("topic", { "secret.txt": "private\n" });
  await expect(maintainer.post("/api/repos/issues/update", { number: 1, state: "open" })).rejects.toThrow("403");
  await expect(maintainer.get("/api/repos/checks", { sha: secret })).rejects.toThrow("has no branch, tag or commit");
});
