// Git's objects, merges, renames, hooks and protection, through Octokit.
import { expect, test } from "bun:test";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { job, runnerFor, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";

const shared = sharedInstance({ outbound_allow: ["127.0.0.1"] });

async function setUp() {
  const repository = await shared.instance.repository();
  return { repository, github: octokitFor(repository) };
}

async function commitOn(github, branch, tree, fields) {
  const parent = (await github.git.getRef({ ref: `heads/${branch}` })).data.object.sha;
  const made = await github.git.createTree({ base_tree: parent, tree });
  return (await github.git.createCommit({ message: "Change", tree: made.data.sha, parents: [parent], ...fields })).data;
}

test("a commit built from blobs and trees is the one that git makes", async () => {
  const { repository, github } = await setUp();
  await repository.push({ "old/gone.txt": "gone", "src/kept.txt": "kept" });
  const { data: blob } = await github.git.createBlob({ content: "AAH/", encoding: "base64" });
  const author = { name: "Ada", email: "ada@example.com", date: "2020-01-01T12:00:00+02:00" };
  const entries = [
    { path: "src/é/tool", mode: "100755", type: "blob", sha: blob.sha },
    { path: "src/empty", mode: "100644", type: "blob", content: "" },
    { path: "old/gone.txt", mode: "100644", type: "blob", sha: null },
  ];
  const { sha } = await commitOn(github, "main", entries, { author });
  await github.git.updateRef({ ref: "heads/main", sha });

  const { tree } = (await github.git.getTree({ tree_sha: "main", recursive: "1" })).data;
  expect(tree.map(({ path }) => path)).toEqual([
    "README.md",
    "src",
    "src/empty",
    "src/kept.txt",
    "src/é",
    "src/é/tool",
  ]);
  expect((await github.git.getBlob({ file_sha: blob.sha })).data).toMatchObject({ content: "AAH/", size: 3 });
  await repository.git("pull", "--quiet", "--ff-only", repository.remote, "main");
  await repository.git("fsck", "--strict");
  expect(await repository.git("log", "-1", "--format=%H %cn %aI")).toBe(`${sha} Ada ${author.date}`);
});

test("a tree or commit that git could not use is refused", async () => {
  const { github } = await setUp();
  const entries = [
    { path: ".GIT/config", content: "x" },
    { path: "a/../b", content: "x" },
    { path: "a", sha: "1".repeat(40) },
    { path: "a", sha: null },
    { path: "a", mode: "040000", content: "x" },
    { path: "a" },
  ];
  for (const entry of entries) expect([entry, await statusOf(commitOn(github, "main", [entry]))]).toEqual([entry, 422]);
  expect(await statusOf(commitOn(github, "main", [], { author: { name: "A\nparent", email: "" } }))).toBe(422);
  expect(await statusOf(commitOn(github, "main", [], { parents: ["1".repeat(40)] }))).toBe(422);
  const wide = Array.from({ length: 2001 }, (_, index) => ({ path: `${index}/a`, content: "" }));
  expect(await statusOf(commitOn(github, "main", wide))).toBe(413);
});

test("a job's token cannot put a workflow file that it built on any ref", async () => {
  const { repository } = await setUp();
  const runner = await runnerFor(repository);
  await repository.start(workflow({ test: job({ permissions: "write-all" }) }));
  const github = octokitFor(repository, (await runner.claim()).contexts.secrets.GITHUB_TOKEN);
  const content = workflow({ other: job() }, { on: "workflow_dispatch" });
  const { sha } = await commitOn(github, "main", [{ path: ".github/workflows/new.yml", content }]);
  expect([
    await statusOf(github.git.updateRef({ ref: "heads/main", sha })),
    await statusOf(github.git.createRef({ ref: "refs/heads/new", sha })),
    await statusOf(github.repos.merge({ base: "main", head: sha })),
    await statusOf(github.repos.createRelease({ tag_name: "v1", target_commitish: sha })),
    await statusOf(github.actions.createWorkflowDispatch({ workflow_id: "new.yml", ref: sha })),
  ]).toEqual([403, 403, 403, 403, 404]);
});

test("a merge makes a commit once, and not over a conflict or a rule", async () => {
  const { repository, github } = await setUp();
  await repository.push({ "a.txt": "one" }, { ref: "refs/heads/one" });
  await repository.git("reset", "--quiet", "--hard", "HEAD~");
  await repository.push({ "a.txt": "two" }, { ref: "refs/heads/two" });
  const merge = (head) => statusOf(github.repos.merge({ base: "main", head }));
  await repository.post("/api/repos/branch-protection", { branch: "main", required_approvals: 1 });
  expect(await merge("one")).toBe(409);
  await github.repos.deleteBranchProtection({ branch: "main" });
  expect([await merge("one"), await merge("one"), await merge("two"), await merge("none")]).toEqual([
    201, 204, 409, 404,
  ]);
});

test("a fork catches up with its parent", async () => {
  const { repository, github } = await setUp();
  await github.repos.createFork({ name: "copy" });
  const sha = await repository.push({ "a.txt": "one" });
  const fork = octokitFor({ ...repository, name: "copy" });
  const sync = async () => (await fork.repos.mergeUpstream({ branch: "main" })).data.merge_type;
  expect([await sync(), await sync()]).toEqual(["fast-forward", "none"]);
  expect((await fork.git.getRef({ ref: "heads/main" })).data.object.sha).toBe(sha);
});

test("a renamed branch takes its pull requests and its being the default with it", async () => {
  const { repository, github } = await setUp();
  await repository.push({ "a.txt": "one" }, { ref: "refs/heads/topic" });
  await github.pulls.create({ title: "Add", head: "topic", base: "main" });
  expect(await statusOf(github.repos.renameBranch({ branch: "main", new_name: "topic" }))).toBe(422);
  await github.repos.renameBranch({ branch: "main", new_name: "release/trunk" });
  expect((await github.repos.listBranches()).data.map(({ name }) => name)).toEqual(["release/trunk", "topic"]);
  expect((await github.pulls.get({ pull_number: 1 })).data).toMatchObject({
    state: "open",
    base: { ref: "release/trunk", repo: { default_branch: "release/trunk" } },
  });
  // A slash that is not escaped, as `gh api` sends it.
  expect(await statusOf(github.request("PUT /repos/{owner}/{repo}/branches/release/trunk/protection", {}))).toBe(200);
  expect(await statusOf(github.repos.renameBranch({ branch: "release/trunk", new_name: "main" }))).toBe(422);
});

test("protection becomes a rule, and what cannot be enforced changes nothing", async () => {
  const { repository, github } = await setUp();
  const protect = (fields) =>
    statusOf(github.repos.updateBranchProtection({ branch: "main", restrictions: null, ...fields }));
  const required_status_checks = { strict: true, contexts: ["test"], checks: [{ context: "lint" }] };
  for (const fields of [
    { restrictions: { users: [], teams: [] } },
    { required_linear_history: true },
    { required_status_checks: { checks: [{ context: "lint", app_id: 7 }] } },
    { required_pull_request_reviews: { require_last_push_approval: true } },
    { required_pull_request_reviews: { required_approving_review_count: 0 } },
    {
      required_status_checks,
      required_pull_request_reviews: { bypass_pull_request_allowances: { users: [repository.owner] } },
    },
  ]) {
    expect([fields, await protect(fields)]).toEqual([fields, 422]);
  }
  expect(await statusOf(github.repos.getBranchProtection({ branch: "main" }))).toBe(404);

  await protect({ required_status_checks, required_pull_request_reviews: { dismiss_stale_reviews: true } });
  expect((await repository.get("/api/repos/branch-protection")).rules).toMatchObject([
    {
      required_checks: ["test", "lint"],
      require_up_to_date: true,
      required_approvals: 1,
      dismiss_stale_approvals: true,
    },
  ]);
  const rules = (await github.repos.getBranchRules({ branch: "main" })).data.map(({ type }) => type);
  expect(rules).toEqual(["deletion", "non_fast_forward", "required_status_checks", "pull_request"]);
});

test("a hook is pinged and sent again, and only an address that was given here is shown", async () => {
  const { repository, github } = await setUp();
  await using receiver = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("Thanks") });
  const url = `${receiver.url}private`;
  const { data: hook } = await github.repos.createWebhook({ config: { url, content_type: "json" } });
  expect(hook).toMatchObject({ events: ["push"], config: { url } });
  const hook_id = hook.id;
  const delivered = (count) => {
    return until("the deliveries", async () => {
      const { data } = await github.repos.listWebhookDeliveries({ hook_id });
      return data.length === count && data;
    });
  };
  const [ping] = await delivered(1);
  await github.repos.redeliverWebhookDelivery({ hook_id, delivery_id: ping.id });
  expect((await delivered(2))[0]).toMatchObject({ guid: ping.guid, redelivery: true, status_code: 200 });

  const { webhook } = await repository.post("/api/repos/webhooks", { url });
  const { config } = (await github.repos.getWebhook({ hook_id: webhook.id })).data;
  const { data } = await github.repos.updateWebhook({ hook_id: webhook.id, config, remove_events: ["push"] });
  expect([data.config.url, data.events.includes("push"), data.events.includes("issues")]).toEqual([
    receiver.url.origin,
    false,
    true,
  ]);
});
