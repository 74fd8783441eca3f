// A check or an approval counts for exactly what was judged.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor } from "../support/scene.ts";

const OTHER = ".github/workflows/other.yml";

let instance, stranger, reviewer;
beforeAll(async () => {
  instance = await Instance.start();
  stranger = instance.user("stranger");
  reviewer = instance.user("reviewer");
});
afterAll(() => instance.stop());

/** A public repository with the branches main and release, of which main has the rule. */
async function guarded(files, rule = { required_checks: ["test"] }) {
  const project = await Project.create(instance, files, { isPrivate: false });
  await project.git("push", "--quiet", project.remote, "HEAD:refs/heads/release");
  await project.protect(rule);
  const runner = await runnerFor(project, { capacity: 20, isolation: "sandbox" });
  const open = async (head, base, by = project) =>
    (await by.post("/api/repos/pulls", { title: head, head, base })).pull;
  const obstacles = async (pull) => (await project.pull(pull)).obstacles.join(" ");
  const copy = async (branch, base = "main") => {
    await project.forkedBy(stranger);
    return open(`stranger:${branch}`, base, project.as(stranger));
  };
  return { project, runner, open, obstacles, copy };
}

describe("two pull requests at one commit", () => {
  test("a failure is not mended by passing against another base, for a merge or for a push", async () => {
    const { project, runner, open } = await guarded({ [WORKFLOW]: workflow("pull_request") });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await runner.drain({ test: "failed" });
    await open("topic", "release");
    await runner.drain();

    await expect(project.merge(pull)).rejects.toThrow('"test" failed');
    expect((await project.tryPush("HEAD:main")).stderr).toContain('"test" failed');
    expect((await project.get("/api/repos/pulls")).pulls.map(({ checks }) => checks)).toEqual(["succeeded", "failed"]);
    const states = async (pull) => {
      const { checks } = await project.get("/api/repos/checks", { sha: "topic", pull });
      return checks.map(({ state }) => state);
    };
    expect([await states(1), await states(2), await states()]).toEqual([
      ["failed"],
      ["succeeded"],
      ["failed", "succeeded"],
    ]);
  });

  test("passing against another base alone lets nothing be pushed", async () => {
    const { project, runner } = await guarded({ [WORKFLOW]: workflow("pull_request") });
    await project.propose("topic", { "a.txt": "a\n" }, { base: "release" });
    await runner.drain();
    expect((await project.tryPush("HEAD:main")).stderr).toContain("has not reported");
  });

  test("a stranger's copy publishes nothing until it is approved, and then holds back only itself", async () => {
    const { project, runner, copy, obstacles } = await guarded({ [WORKFLOW]: workflow("pull_request") });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await runner.drain();
    const copied = await copy("topic");
    expect((await project.get("/api/repos/checks", { sha: "topic" })).checks).toMatchObject([{ state: "succeeded" }]);
    expect(await obstacles(copied)).toContain("has not reported");
    const visitor = await instance.admin.browse();
    const offersApproval = async ({ number }) => {
      return (await visitor.open(`${project.path}/pull/${number}`)).html.includes("decide-runs");
    };
    expect([await offersApproval(pull), await offersApproval(copied)]).toEqual([false, true]);

    await project.post("/api/repos/workflow-runs/approve-fork", { number: 2 });
    expect(await obstacles(copied)).toContain("has not finished");
    await runner.drain({ test: "failed" });
    expect([await obstacles(pull), await obstacles(copied)]).toEqual(["", 'The required check "test" failed.']);
    expect((await project.tryPush("HEAD:main")).status).toBe(0);
  });

  test("a refused run publishes nothing", async () => {
    const { project, copy } = await guarded({ [WORKFLOW]: workflow("pull_request") });
    await project.change("topic", { "a.txt": "a\n" });
    await copy("topic");
    await project.post("/api/repos/workflow-runs/approve-fork", { number: 1, decision: "refuse" });
    expect((await project.get("/api/repos/checks", { sha: "topic" })).checks).toEqual([]);
  });

  test("a status that a job posts is its pull request's, until somebody posts one on the commit", async () => {
    const files = { [WORKFLOW]: workflow("pull_request", { test: { permissions: "write-all" } }) };
    const { project, runner, open, obstacles } = await guarded(files, { required_checks: ["report"] });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await open("topic", "release");
    const [first, second] = (await runner.claimAll()).map(({ contexts }) => {
      return project.as(new Caller(instance, undefined, contexts.github.token));
    });
    await project.report(pull.head_sha, "report", "queued");
    await first.report(pull.head_sha, "report", "failed");
    await second.report(pull.head_sha, "report");
    expect(await obstacles(pull)).toContain('"report" failed');
    await project.report(pull.head_sha, "report");
    expect(await obstacles(pull)).toBe("");
  });

  test("a run that a pull request's run triggers reports to that pull request alone", async () => {
    const start = { reviewos: { trigger: { workflow: "other.yml" } } };
    const { project, runner, open, obstacles } = await guarded({
      [WORKFLOW]: JSON.stringify({ on: "pull_request", jobs: { start } }),
      [OTHER]: workflow("workflow_dispatch"),
    });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await runner.drain({ test: "failed" });
    await open("topic", "release");
    await runner.drain();
    expect(await obstacles(pull)).toContain('"test" failed');
  });

  test("a pull request at the merge queue's commit neither lands the entry nor ejects it", async () => {
    const rule = { required_checks: ["test"], merge_queue: true };
    const { project, runner, open } = await guarded({ [WORKFLOW]: workflow("pull_request") }, rule);
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await runner.drain();
    await project.post("/api/repos/merge-queue/add", { number: 1 });
    await project.git("fetch", "--quiet", project.remote, "refs/pull/1/queue");
    await project.git("push", "--quiet", project.remote, "FETCH_HEAD:refs/heads/copy");
    await open("copy", "main");
    expect(await runner.drain()).toEqual(["test"]);
    await instance.quiet();
    expect((await project.pull(pull)).queue_entry).toMatchObject({ state: "testing", checks: null });
  });
});

test("a branch's own push run counts for its pull request, and that of another branch or a tag does not", async () => {
  const { project, runner, obstacles } = await guarded({ [WORKFLOW]: workflow("push") });
  await runner.drain();
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  await runner.drain({ test: "failed" });
  await project.git("push", "--quiet", project.remote, "HEAD:refs/heads/easier", "HEAD:refs/tags/v1");
  await runner.drain();
  expect(await obstacles(pull)).toContain('"test" failed');
  const [{ number }] = await project.runs({ branch: "topic" });
  await project.post("/api/repos/workflow-runs/rerun", { number });
  await runner.drain();
  expect(await obstacles(pull)).toBe("");
});

describe("a new base", () => {
  const retarget = (project, base) => project.post("/api/repos/pulls/update", { number: 1, base });

  test("ends the approvals for good, and leaves a request for changes", async () => {
    const { project, obstacles } = await guarded(undefined, { required_approvals: 1, dismiss_stale_approvals: false });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    const asReviewer = await project.withMember(reviewer);
    await asReviewer.review(pull, "approved");
    await retarget(project, "main");
    expect(await obstacles(pull)).toBe("");
    await retarget(project, "release");
    await retarget(project, "main");
    await expect(project.merge(pull)).rejects.toThrow("It needs 1 approval");

    await asReviewer.review(pull, "changes_requested");
    await retarget(project, "release");
    await retarget(project, "main");
    expect(await obstacles(pull)).toContain("reviewer has requested changes");
  });

  test("refuses an approval or a merge from a page that showed the old one", async () => {
    const { project } = await guarded(undefined, {});
    const pull = await project.propose("topic", { "a.txt": "a\n" }, { base: "release" });
    await project.withMember(reviewer);
    const [reviewing, merging] = [await reviewer.browse(), await reviewer.browse()];
    await reviewing.open(`${project.path}/pull/1/files`);
    await merging.open(`${project.path}/pull/1`);
    await retarget(project, "main");
    expect((await reviewing.press("Approve")).text).toContain("has become main since you looked");
    expect((await merging.press("Merge")).text).toContain("has become main since you looked");
    expect(await project.pull(pull)).toMatchObject({ state: "open", verdicts: [] });
  });

  test("is tested afresh, and a run against the old one that ends late says nothing", async () => {
    const { project, runner, obstacles } = await guarded({
      [WORKFLOW]: workflow("pull_request"),
      [OTHER]: workflow({ pull_request: { types: ["opened"], branches: ["main"] } }, { welcome: {} }),
    });
    const pull = await project.propose("topic", { "a.txt": "a\n" }, { base: "release" });
    const old = await runner.claim();
    await retarget(project, "main");
    await runner.report(old);
    expect(await obstacles(pull)).toContain("has not finished");

    const [fresh, ...others] = await runner.claimAll();
    expect([fresh.contexts.github.base_ref, others]).toEqual(["main", []]);
    await runner.report(fresh, "failed");
    await project.post("/api/repos/workflow-runs/rerun", { number: 1 });
    await runner.drain();
    expect(await obstacles(pull)).toContain('"test" failed');
  });
});

describe("a skipped job whose name is computed", () => {
  const FILTERED = { pull_request: { paths: ["src/**"] } };
  const NODES = { matrix: { node: [20, 22] } };
  const FROM_PLAN = { needs: "plan", strategy: { matrix: "${{ fromJSON(needs.plan.outputs.legs) }}" } };
  const PLAN = { outputs: { legs: "${{ steps.plan.outputs.legs }}" }, steps: [{ id: "plan", run: "true" }] };

  test.each([
    ["its matrix", { name: "Node ${{ matrix.node }}", strategy: NODES }, ["Node 20", "Node 22"], []],
    ["the event", { name: "Into ${{ github.base_ref }}" }, ["Into main", "Into release"], ["Into release"]],
    ["a call's matrix", { name: "On ${{ matrix.node }}", strategy: NODES, uses: `./${OTHER}` }, ["On 22 / test"], []],
    ["another job's outputs", { name: "Node ${{ matrix.node }}", ...FROM_PLAN }, ["Node 20", "scan"], ["scan"]],
    ["nothing but outputs", { name: "${{ matrix.node }}", ...FROM_PLAN }, ["scan"], ["scan"]],
  ])("from %s answers only for its own names", async (_, test, required_checks, unmet) => {
    const files = { [WORKFLOW]: workflow(FILTERED, { plan: PLAN, test }), [OTHER]: workflow("workflow_call") };
    const { project } = await guarded(files, { required_checks });
    const { obstacles } = await project.pull(await project.propose("docs", { "docs/a.md": "a\n" }));
    expect(obstacles).toEqual(unmet.map((name) => `The required check "${name}" has not reported.`));
  });

  test("answers for what it reported before, and not for what another did", async () => {
    const files = { [WORKFLOW]: workflow(FILTERED, { plan: PLAN, test: { name: "${{ matrix.os }}", ...FROM_PLAN } }) };
    const { project, runner, obstacles } = await guarded(files, { required_checks: ["linux", "scan"] });
    const code = await project.propose("code", { "src/a.c": "a\n" });
    await runner.report(await runner.claim(), "succeeded", { outputs: { legs: '{"os": ["linux"]}' } });
    await project.report(code.head_sha, "scan");
    const docs = await project.propose("docs", { "docs/a.md": "a\n" });
    expect(await obstacles(docs)).toBe('The required check "scan" has not reported.');
  });

  test("by its own condition passes, until a new run is under way, and behind a failure does not", async () => {
    const test = {
      name: "Node ${{ matrix.node }}",
      strategy: NODES,
      needs: "build",
      if: "github.event.action == 'edited'",
    };
    const files = { [WORKFLOW]: workflow({ pull_request: { types: ["opened", "edited"] } }, { build: {}, test }) };
    const { project, runner, obstacles } = await guarded(files, { required_checks: ["Node 22"] });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await runner.drain();
    expect(await obstacles(pull)).toBe("");
    await project.post("/api/repos/issues/update", { number: 1, title: "Again" });
    expect(await obstacles(pull)).toContain("has not reported");
    await runner.drain({ build: "failed" });
    expect(await obstacles(pull)).toContain("a job that it needs did not succeed");
  });
});

test("a filter's skip does not answer for a run that waits for approval", async () => {
  const { project, copy, obstacles } = await guarded({
    [WORKFLOW]: workflow({ pull_request: { paths: ["src/**"] } }),
    [OTHER]: workflow({ pull_request: { "paths-ignore": ["src/**"] } }),
  });
  await project.change("topic", { "src/a.c": "a\n" });
  expect(await obstacles(await copy("topic"))).toContain("has not reported");
});

test("re-running a run of an older merge commit does not answer for a newer one", async () => {
  const { project, runner, obstacles } = await guarded({ [WORKFLOW]: workflow("pull_request") });
  const pull = await project.propose("topic", { "a.txt": "a\n" });
  await runner.drain();
  await project.post("/api/repos/issues/update", { number: pull.number, state: "closed" });
  const other = await project.propose("other", { "b.txt": "b\n" });
  await runner.drain();
  await project.merge(other);
  await project.post("/api/repos/issues/update", { number: pull.number, state: "open" });
  await runner.drain({ test: "failed" });
  await project.post("/api/repos/workflow-runs/rerun", { number: 1 });
  await runner.drain();
  expect(await obstacles(pull)).toBe('The required check "test" failed.');
});

test("a base that is forced back ends the approvals and the checks, because the diff has grown", async () => {
  const { project, runner, obstacles } = await guarded({
    [WORKFLOW]: workflow({ pull_request: { paths: ["src/**"] } }),
  });
  await project.withMember(reviewer);
  const rewound = await project.tip();
  await project.change("release", { "src/x": "x\n" });
  await project.push({ "notes.txt": "a\n" }, { ref: "refs/heads/topic" });
  const { pull } = await project.post("/api/repos/pulls", { title: "Notes", head: "topic", base: "release" });
  await project.as(reviewer).review(pull, "approved");
  await project.git("push", "--quiet", "--force", project.remote, `${rewound}:refs/heads/release`);
  await project.protect({ branch: "release", required_checks: ["test"], required_approvals: 1 });
  await instance.quiet();
  expect(await obstacles(pull)).toMatch(/"test" has not finished.*and has 0/);
  await runner.drain();
});
