import { expect, test } from "bun:test";
import { Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";

let project, asReviewer;

sharedInstance({}, async (instance) => {
  project = await Project.create(instance);
  asReviewer = await project.withMember(instance.user("reviewer"));
  await project.post("/api/repos/merge-settings", { delete_branch_on_merge: true });
});

/** Each rewrites the line that the one below wrote, which is what makes a plain merge conflict after a squash. */
async function stack(name, height) {
  const pulls = [await project.propose(`${name}-1`, { [`${name}.txt`]: "1\n" })];
  for (let place = 2; place <= height; place++) {
    const head = `${name}-${place}`;
    await project.push({ [`${name}.txt`]: `${place}\n` }, { ref: `refs/heads/${head}`, message: `Change ${head}` });
    pulls.push((await project.post("/api/repos/pulls", { title: `Add ${head}`, head, base: pulls.at(-1).head })).pull);
  }
  return pulls;
}

async function subjectsSince(sha) {
  return project.log("main", "%s", "--no-merges", "--topo-order", `^${sha}`);
}

test("a stack lands by a squash, a merge and a rebase, and nothing that has landed comes back", async () => {
  const [first, second, third] = await stack("mixed", 3);
  expect((await project.pull(second)).stack.map(({ number, depth }) => [number, depth])).toEqual([
    [first.number, 0],
    [second.number, 1],
    [third.number, 2],
  ]);
  const page = await (await project.caller.browse()).open(`${project.path}/pull/${second.number}`);
  expect(page.document.querySelectorAll(".pull-stack li")).toHaveLength(3);

  await project.merge(first, { method: "squash" });
  const own = { base: "main", commits: 1, additions: 1, deletions: 1, conflicts: [] };
  expect(await project.pull(second)).toMatchObject({ ...own, head_sha: second.head_sha });
  expect((await project.get("/api/repos/pulls/commits", { number: second.number })).commits).toHaveLength(1);
  expect(await project.tip("refs/heads/mixed-1")).toBeUndefined();
  await project.merge(second, { method: "merge" });
  expect(await project.pull(third)).toMatchObject({ ...own, stack: [] });
  await project.merge(third, { method: "rebase" });

  expect(await subjectsSince(first.base_sha)).toEqual([
    "Change mixed-3",
    "Change mixed-2",
    `Add mixed-1 (#${first.number})`,
  ]);
  expect(await project.git("show", "FETCH_HEAD:mixed.txt")).toBe("3");
});

test("one that was merged into its parent stays out of those above it, also after an update by a merge", async () => {
  const [first, second, third] = await stack("middle", 3);
  await project.merge(second, { method: "squash" });
  expect(await project.pull(third)).toMatchObject({ base: "middle-1", commits: 1 });
  await project.merge(first, { method: "squash" });
  await project.post("/api/repos/pulls/update-branch", { number: third.number });
  expect(await project.pull(third)).toMatchObject({ base: "main", behind: false, commits: 2, deletions: 1 });
  await project.merge(third);
  expect(await subjectsSince(first.base_sha)).toEqual(["Change middle-3", `Add middle-1 (#${first.number})`]);
});

test("one push can merge a parent and delete its branch", async () => {
  const [first, second] = await stack("pushed", 2);
  await project.git("push", "--quiet", project.remote, `${first.head_sha}:main`, ":pushed-1");
  expect(await project.pull(second)).toMatchObject({ state: "open", base: "main", commits: 1 });
});

test("a protected branch keeps the pull requests into it, and is not deleted", async () => {
  const [release, feature] = await stack("develop", 2);
  await project.protect({ branch: "develop-1" });
  await project.merge(release);
  expect(await project.pull(feature)).toMatchObject({ state: "open", base: "develop-1", stack: [] });
});

test("approvals do not move down with it, and another base shows what it inherited again", async () => {
  const [first, second] = await stack("guarded", 2);
  await project.protect({ required_approvals: 1 });
  for (const pull of [first, second]) await asReviewer.review(pull, "approved");
  await project.merge(first, { method: "rebase" });
  await expect(project.merge(second)).rejects.toThrow("It needs 1 approval");
  const { notes } = await project.get("/api/repos/issues/comments", { number: second.number });
  expect(notes.at(-1).body).toBe(
    `merged #${first.number}, and so changed the base from "guarded-1" to "main", which ended 1 approval`,
  );

  const { pull } = await project.post("/api/repos/pulls/update", { number: second.number, base: "develop-1" });
  expect(pull.deletions).toBe(0);
  expect(pull.commits).toBeGreaterThan(1);
});
