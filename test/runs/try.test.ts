import { expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { Person } from "../cli/terminal.ts";
import { FOLDER, job, runnerFor, script, sharedInstance, workflow } from "../support/scene.ts";
import { sh, writeFiles } from "../support/shell.ts";
import { CLIENT_ACTION } from "../support/toolkit.ts";

const shared = sharedInstance({ run_retention_days: 0, outbound_allow: ["127.0.0.1"] }, (instance) =>
  instance.startRunner(),
);
const CI = `${FOLDER}/ci.yml`;

function textFiles(files) {
  return Object.entries(files).map(([path, content]) => ({ path, content }));
}

async function startTry(repository, text, { files, ...fields } = {}) {
  const { runs } = await repository.post("/api/repos/try", { files: textFiles({ [CI]: text, ...files }), ...fields });
  return runs[0];
}

async function finishTry(repository, ...change) {
  const run = await repository.reaches((await startTry(repository, ...change)).number);
  await shared.instance.quiet();
  return { ...run, logs: await repository.logs(run) };
}

function ciTry({ instance, tree, caller, owner, name }, ...words) {
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: caller.token, REVIEWOS_REPOSITORY: `${owner}/${name}` };
  return new Person(instance.root, tree).tries(["ci", "try", ...words], { env });
}

function github(repository, path) {
  return repository.caller.get(`/api/v3/repos${repository.path}${path}`);
}

test("it runs the working tree as it stands, sends a file once, and leaves both repositories as they were", async () => {
  const repository = await shared.instance.repository();
  await repository.push({ "gone.txt": "old" });
  await repository.commit({ "unpushed.txt": "committed here\n", ".gitignore": "ignored\n" });
  const steps = [
    { uses: "actions/checkout@v4", with: { ref: "${{ github.ref }}" } },
    { run: "cat unpushed.txt new.txt; test ! -e gone.txt; test ! -e ignored; echo leg ${{ matrix.n }}" },
  ];
  await writeFiles(repository.tree, {
    [CI]: workflow({ look: job({ steps, strategy: { matrix: { n: [1, 2] } } }), broken: script("exit 3") }),
    "new.txt": "never committed\n",
    "large.bin": crypto.getRandomValues(new Uint8Array(60_000)),
    "gone.txt": null,
    ignored: "private",
  });
  const state = () =>
    Promise.all([repository.git("status", "--porcelain"), repository.git("ls-remote", repository.remote)]);
  const before = await state();

  const chosen = await ciTry(repository, "ci.yml", "--job", "look", "--matrix", "n=2");
  expect(chosen.stdout).toContain("committed here\nnever committed\nleg 2");
  expect(chosen.stdout).not.toContain("leg 1");
  expect(chosen.stderr).toMatch(/^Sent \d\d(\.\d)? KiB\. With 4 unstaged files/);
  expect(chosen.status).toBe(0);

  await writeFiles(repository.tree, { "new.txt": "edited\n" });
  const whole = await ciTry(repository);
  expect(whole.stderr).toMatch(/^Sent \d+ (B|bytes)/);
  expect(whole.status).toBe(1);
  expect(await state()).toEqual(before);
});

test("objects are held to a push's limits, and a refused pack leaves nothing", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const options = { cwd: repository.tree };
  const input = "x".repeat(10_000_000);
  const sha = await sh(["git", "commit-tree", "HEAD^{tree}"], { ...options, input });
  const name = await sh(["git", "pack-objects", "--quiet", "large"], { ...options, input: `${sha}\n` });
  const send = async (body) => {
    const headers = { authorization: `Bearer ${instance.admin.token}`, "content-type": "application/octet-stream" };
    const address = `${instance.url}/api/repos/try/objects?owner=acme&repo=${repository.name}`;
    return (await (await fetch(address, { method: "POST", headers, body })).json()).error.message;
  };
  expect(await send(Bun.file(`${repository.tree}/large-${name}.pack`))).toContain("the limit is 10 MB");
  expect(await send("PACK and then nonsense")).toContain("not a whole pack");
  expect(await repository.post("/api/repos/try/missing", { objects: [sha] })).toEqual({ missing: [sha] });
});

test("a mistake in choosing, or in the file, starts nothing", async () => {
  const repository = await shared.instance.repository();
  const good = workflow({ test: job() });
  await expect(startTry(repository, good, { jobs: ["tset"] })).rejects.toThrow(/Did you mean "test"/);
  await expect(startTry(repository, good, { workflow: "cd" })).rejects.toThrow(/no workflow "cd"/);
  await expect(startTry(repository, good, { base: "nowhere" })).rejects.toThrow(/404 base/);
  await expect(startTry(repository, "on: push\njobs: 3")).rejects.toThrow(/ci.yml:2/);
  await expect(repository.post("/api/repos/try", { tree: "1".repeat(40) })).rejects.toThrow(/404 tree/);
  expect(await repository.runs()).toEqual([]);
});

test("it takes write access, and a token that could push and dispatch", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const reader = instance.user(instance.uniqueName("reader"));
  await repository.post("/api/repos/collaborators", { user: reader.name, role: "read" });
  const narrow = [{ contents: "write" }, { actions: "admin" }].map((scopes) => instance.admin.withToken({ scopes }));
  for (const caller of [reader, ...narrow]) {
    await expect(startTry(repository.as(caller), workflow({ test: job() }))).rejects.toThrow(/^403/);
  }
  const asJob = `curl -s -H "Authorization: Bearer \${{ github.token }}" "$REVIEWOS_API_URL/repos/try" -d '${JSON.stringify({ owner: "acme", repo: repository.name })}'`;
  const { logs } = await repository.finish(workflow({ test: script(asJob) }, { permissions: "write-all" }));
  expect(logs).toContain("A job's token cannot try a change");
});

test("nothing hears of it, and nothing counts it", async () => {
  const { instance } = shared;
  const { db } = instance.app;
  const repository = await instance.repository();
  const follower = workflow(
    { after: job() },
    { on: { workflow_run: { workflows: ["CI"] }, check_run: {}, check_suite: {} } },
  );
  const head = await repository.push({ [`${FOLDER}/after.yml`]: follower });
  const events = [
    "run:transitioned",
    "job:transitioned",
    "workflow_run",
    "workflow_job",
    "check_run",
    "check_suite",
    "push",
  ];
  using receiver = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  await repository.post("/api/repos/webhooks", { url: receiver.url.href, events });
  await instance.quiet();
  const tables = ["checks", "notifications", "webhook_deliveries", "deployments", "test_runs", "tests", "insight_days"];
  const counts = () => tables.map((table) => [table, db.column(`SELECT count(*) FROM ${table}`)[0]]);
  const before = counts();

  const report = `echo '<testsuite><testcase name="adds"><failure/></testcase></testsuite>' > junit.xml
    reviewos tests report junit.xml`;
  const keys = { environment: "preview", reviewos: { notify: "acme", "artifact-paths": "junit.xml" } };
  const run = await finishTry(repository, workflow({ test: script(report, keys) }, { name: "CI" }));
  expect(run).toMatchObject({ state: "failed", tried: true, branch: null });
  expect(run.logs).toContain("1 test, 0 passed, 1 failed");
  expect(run.sha).not.toBe(head);
  expect(counts()).toEqual(before);
  expect(await repository.runs({ tried: false })).toEqual([]);
  expect(await repository.get("/api/repos/badge", { workflow: "ci.yml" })).toContain("unknown");

  expect((await github(repository, "/actions/runs")).total_count).toBe(0);
  expect((await github(repository, "/actions/artifacts")).total_count).toBe(0);
  expect((await github(repository, `/actions/runs/${run.id}/artifacts`)).total_count).toBe(1);
  expect((await github(repository, `/commits/${run.sha}/check-runs`)).total_count).toBe(0);
  await expect(github(repository, `/check-runs/${run.jobs[0].id}`)).rejects.toThrow(/^404/);
  await expect(github(repository, `/check-suites/${run.id}`)).rejects.toThrow(/^404/);
  const page = await (await instance.admin.browse()).open(`${repository.path}/run/${run.number}`);
  expect(page.text).toContain("It publishes no check");
});

test("a green try lets nothing onto a protected branch, and its ref cannot be pushed", async () => {
  const repository = await shared.instance.repository();
  await repository.post("/api/repos/branch-protection", { branch: "main", required_checks: ["test"] });
  const run = await finishTry(repository, workflow({ test: job() }));
  expect(run.state).toBe("succeeded");
  await repository.git("fetch", "--quiet", repository.remote, run.sha);
  expect((await repository.tryPush(`${run.sha}:refs/heads/main`)).stderr).toContain("main is protected");
  expect((await repository.tryPush(`HEAD:${run.ref}`)).stderr).toContain('is kept for "reviewos ci try"');
  expect(await repository.git("ls-remote", repository.remote)).not.toContain(run.sha);
});

test("it has the repository's secrets, and no environment, identity, writing token or other ref's run", async () => {
  const repository = await shared.instance.repository();
  await repository.push({ [`${FOLDER}/deploy.yml`]: workflow({ deploy: job() }, { on: "workflow_dispatch" }) });
  await repository.post("/api/repos/secrets", { name: "PLAIN", value: "abcdef" });
  await repository.post("/api/repos/environments", { name: "live", branches: ["refs/**"] });
  const push = { uses: "actions/checkout@v4" };
  const jobs = {
    secret: script('test "${{ secrets.PLAIN }}" = abcdef'),
    environment: job({ environment: "live" }),
    identity: script("reviewos-oidc"),
    push: job({ steps: [push, { run: "git push origin HEAD:refs/heads/sneaked" }] }),
    elsewhere: { reviewos: { trigger: { workflow: "deploy.yml", ref: "main" } } },
    beside: { reviewos: { trigger: { workflow: "deploy.yml", await: true } } },
  };
  const run = await finishTry(repository, workflow(jobs, { permissions: "write-all" }), { workflow: "ci" });
  const refused = { environment: "failed", identity: "failed", push: "failed", elsewhere: "failed" };
  expect(run.states).toEqual({ secret: "succeeded", beside: "succeeded", ...refused });
  expect(run.job("environment").reason).toContain('A tried run cannot use the environment "live"');
  expect(run.job("elsewhere").reason).toContain("only the workflows that are tried with it");
  expect(run.logs).toContain("A tried run never gets an identity token");
  expect(run.logs).toContain("contents:write");
  expect((await repository.runs()).map(({ tried }) => tried)).toEqual([true, true]);
});

test("what it caches is found by the next try, and by no branch", async () => {
  const repository = await shared.instance.repository();
  await repository.push(CLIENT_ACTION);
  const code = `const hit = await cache.restoreCache(["README.md"], "key");
    core.info("found: " + hit);
    if (!hit) await cache.saveCache(["README.md"], "key");`;
  const text = workflow({ test: job({ steps: [{ uses: "./client", with: { script: code } }] }) });
  expect((await finishTry(repository, text)).logs).toContain("found: undefined");
  expect((await finishTry(repository, text)).logs).toContain("found: key");
  expect((await repository.finish(text)).logs).toContain("found: undefined");
});

test("it takes the place of an earlier try in a group, never of a branch's run, and waits for a runner that knows tries", async () => {
  const repository = await shared.instance.repository();
  const old = await runnerFor(repository, { labels: ["old"], abilities: [] });
  const keys = { "runs-on": "old", reviewos: { "concurrency-group": "database" } };
  const text = workflow({ test: job(keys) }, { concurrency: { group: "one", "cancel-in-progress": true } });
  const pushed = await repository.start(text);
  expect(await old.claimAll()).toHaveLength(1);

  const [first, second] = [await startTry(repository, text), await startTry(repository, text)];
  const runs = await Promise.all([pushed, first, second].map(({ number }) => repository.run(number)));
  expect(runs.map(({ state }) => state)).toEqual(["running", "cancelled", "queued"]);
  expect(await old.claim()).toBeNull();
  expect(runs[2].job("test").reason).toContain("needs a newer runner");
});

test("it and its commit go after a week, although other runs are kept for ever", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const { sha, number } = await finishTry(repository, workflow({ test: job() }));
  const cwd = gitDirectory(instance.app, findRepository(instance.app.db, "acme", repository.name));
  const holders = () => sh(["git", "for-each-ref", `--points-at=${sha}`], { cwd });
  await instance.passTime(6 * DAY);
  expect(await holders()).not.toBe("");
  await instance.passTime(2 * DAY);
  await instance.passTime(0);
  expect(await repository.runs()).toEqual([]);
  expect(await holders()).toBe("");
  expect((await startTry(repository, workflow({ test: job() }))).number).toBe(number + 1);
});
