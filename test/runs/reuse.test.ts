import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { DAY, MINUTE } from "../../src/common/time.ts";
import { poolId } from "../../src/fleet/pools.ts";
import { holder } from "../../src/secrets/holders.ts";
import { setSecret } from "../../src/secrets/secrets.ts";
import { Project, WORKFLOW } from "../support/project.ts";
import { FOLDER, job, runnerFor, script, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { CLIENT_ACTION } from "../support/toolkit.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner());

const REUSE = { reviewos: { reuse: true } };
const reusable = (run = "true", keys = {}) => script(run, { ...REUSE, ...keys });
const using = (...steps) => job({ ...REUSE, steps });
const TO_TOPIC = { ref: "refs/heads/topic" };

/** "reused", or why the job ran. */
function fate(run, name = "test") {
  const { reused_from, not_reused_because, runner } = run.job(name);
  expect(runner === null).toBe(reused_from !== null);
  return reused_from ? "reused" : not_reused_because;
}

async function latest(repository, event) {
  const [run] = await until(`a run for ${event}`, async () => {
    const runs = await repository.runs({ event });
    return runs.length > 0 && runs;
  });
  return repository.reaches(run.number);
}

test("the push after a green pull request is green at once, with all that the job left", async () => {
  const project = await Project.create(shared.instance);
  const build = `echo built > out.txt; echo size=7 >> $GITHUB_OUTPUT; echo '::warning file=README.md,line=1::Mind this'
    echo '<testsuite><testcase name="adds"/></testsuite>' > junit.xml; reviewos tests report junit.xml
    printf 'SF:README.md\\nDA:1,1\\nend_of_record\\n' > lcov.info
    reviewos-meta set flavour mint; sleep 0.1`;
  const jobs = {
    test: job({
      if: "github.event_name != 'schedule'",
      concurrency: "test-${{ github.ref }}",
      outputs: { size: "${{ steps.build.outputs.size }}" },
      steps: [
        { uses: "actions/checkout@v4" },
        { id: "build", run: build },
        { uses: "codecov/codecov-action@v5", with: { files: "lcov.info", token: "${{ secrets.CODECOV_TOKEN }}" } },
      ],
      reviewos: { reuse: true, "artifact-paths": "out.txt" },
    }),
    after: script(
      "reviewos-download out.txt; echo $(cat out.txt) ${{ needs.test.outputs.size }} $(reviewos-meta get flavour)",
      {
        needs: "test",
      },
    ),
  };
  const text = workflow(jobs, { on: { pull_request: null, push: { branches: ["main"] } } });
  const pull = await project.propose("topic", { [WORKFLOW]: text });
  const tested = await latest(project, "pull_request");
  expect(fate(tested)).toBe("It has no recent pass to reuse.");

  await project.merge(pull, { method: "squash" });
  const pushed = await latest(project, "push");
  expect(pushed.states).toEqual({ test: "succeeded", after: "succeeded" });
  expect(pushed.job("test").reused_from).toMatchObject({ run: tested.number, job: tested.job("test").id });
  expect(await project.logs(pushed)).toContain("built 7 mint");
  const { job: shown } = await project.get("/api/repos/workflow-runs/job", { job: pushed.job("test").id });
  expect(shown.annotations).toMatchObject([{ message: "Mind this" }]);
  const { executions } = await project.get("/api/repos/tests", { view: "executions", branch: "main" });
  expect(executions).toMatchObject([{ test: { name: "adds" }, result: "passed" }]);
  expect((await project.get("/api/repos/coverage", { sha: pushed.sha })).project).toMatchObject({
    covered: 1,
    total: 1,
  });

  const visitor = await project.caller.browse();
  const page = await visitor.open(`${project.path}/run/${pushed.number}?job=${shown.id}`);
  expect(page.document.querySelector(".notice a").href).toEndWith(`/run/${tested.number}?job=${tested.job("test").id}`);
  await shared.instance.quiet();
  const { total } = await project.get("/api/repos/insight");
  expect(total).toMatchObject({ jobs_reused: 1, minutes_saved: shown.reused_from.saved_ms / 60_000 });
  expect((await visitor.open(`${project.path}/insight`)).text).toContain("by reusing 1 job");
});

test("a merge queue's push is reused, for a job that only the settings name", async () => {
  const text = workflow({ test: job(), other: job() }, { on: { merge_group: null, push: { branches: ["main"] } } });
  const project = await Project.create(shared.instance, { [WORKFLOW]: text });
  await project.post("/api/repos/workflows/settings", { reused_jobs: ["te*", "cd.yml/other"] });
  await project.protect({ merge_queue: true, required_checks: ["test"] });
  const pull = await project.propose("topic", { "a.txt": "a" });
  await project.report(await project.tip("refs/heads/topic"), "test");
  await project.post("/api/repos/merge-queue/add", { number: pull.number });
  const queued = await latest(project, "merge_group");
  const [{ number }] = await until("the push", async () => {
    const runs = await project.runs({ event: "push", sha: queued.sha });
    return runs.length > 0 && runs;
  });
  const pushed = await project.reaches(number);
  expect([fate(pushed), fate(pushed, "other")]).toEqual(["reused", null]);
});

describe("a job runs again, and says which input differs", () => {
  const composite = (run) => `runs: { using: composite, steps: [{ shell: sh, run: '${run}' }] }`;
  const npmScripts = (scripts) => JSON.stringify({ scripts });

  test("when it reads something of its run, in any of the ways that can be seen", async () => {
    const ways = [
      ["an expression", reusable("echo ${{ github['REF'] }}"), {}, "github.REF"],
      ["a step's condition", using({ if: "github.ref_name == 'main'", run: "true" }), {}, "github.ref_name"],
      ["the job's env", reusable("true", { env: { AT: "${{ github.sha }}" } }), {}, "github.sha"],
      ["a variable in its script", reusable("echo $GITHUB_REF"), {}, "github.ref"],
      ["the event's file", reusable("wc $GITHUB_EVENT_PATH"), {}, "github.event"],
      ["git's history", reusable("git -C . log -1"), {}, "github.sha"],
      ["a deep checkout", using({ uses: "actions/checkout@v4", with: { "fetch-depth": 0 } }), {}, "github.sha"],
      [
        "a package's script",
        reusable("echo npm test"),
        { "package.json": npmScripts({ test: "echo $GITHUB_REF", ship: "echo $GITHUB_SHA" }) },
        "github.ref",
      ],
      [
        "a composite action",
        using({ uses: "./act" }),
        { "act/action.yml": composite("echo ${{ github.ref }}") },
        "github.ref",
      ],
    ];
    const repository = await shared.instance.repository();
    const text = workflow(Object.fromEntries(ways.map(([name, keys], index) => [`job${index}`, { ...keys, name }])));
    const files = Object.assign({}, ...ways.map(([, , own]) => own));
    expect((await repository.finish(text, files)).state).toBe("succeeded");
    const again = await repository.finish(text, {}, TO_TOPIC);
    for (const [name, , , input] of ways) {
      expect(fate(again, name), name).toBe(`It passed with other inputs, in run 1. What differs: ${input}.`);
    }
  });

  test.each([
    ["sh .ci/a.sh", { ".ci/a.sh": 'sh "$(dirname $0)/b.sh"', ".ci/b.sh": "echo $GITHUB_REF" }, "github.ref"],
    ["cd sub && sh ./c.sh", { "sub/c.sh": "echo $GITHUB_REF" }, "github.ref (which sub/c.sh mentions)"],
    ["echo pytest", { "lib/v.py": 'run(["git", "log", "-1"])' }, "github.sha (which lib/v.py mentions)"],
    ["echo node .", { "v.js": 'execFileSync("git",["describe"])' }, "github.sha (which v.js mentions)"],
    [
      "echo npm -w pk test",
      { "pk/package.json": npmScripts({ test: "echo $GITHUB_REF" }) },
      "github.ref (which pk/package.json mentions)",
    ],
    ["git status", {}, "github.ref"],
  ])("when a file that `%s` may run does", async (command, files, input) => {
    const repository = await shared.instance.repository();
    const spared = { reuse: { paths: ["**", ...Object.keys(files).map((path) => `!${path}`)] } };
    const text = workflow({ test: reusable(command), other: script("git status --short", { reviewos: spared }) });
    await repository.finish(text, { ...files, "NOTES.md": "Run git log, or echo $GITHUB_SHA." });
    const again = await repository.finish(text, {}, TO_TOPIC);
    expect([fate(again), fate(again, "other")]).toEqual([expect.stringContaining(`differs: ${input}.`), "reused"]);
  });

  test("when one of the repository's hooks does", async () => {
    const repository = await shared.instance.repository();
    const text = workflow({ test: reusable() });
    await repository.finish(text, { ".reviewos/hooks/pre-command": "#!/bin/sh\necho $REVIEWOS_REF" });
    expect(fate(await repository.finish(text, {}, TO_TOPIC))).toEndWith("github.ref.");
  });

  test("when a file, a secret, a variable or a need's output changes, and not for those that it does not read", async () => {
    const repository = await shared.instance.repository();
    const set = (kind, name, value) => repository.post(`/api/repos/${kind}`, { name, value });
    const called = workflow(
      { test: reusable("echo ${{ secrets.INNER }} ${{ vars.MODE }} ${{ inputs.word }}") },
      { on: { workflow_call: { inputs: { word: { type: "string" } }, secrets: { INNER: {} } } } },
    );
    const text = workflow({
      first: script("true", { outputs: { word: "${{ vars.WORD }}", unread: "${{ github.run_id }}" } }),
      direct: reusable("echo ${{ needs.first.outputs.word }}", { needs: "first" }),
      call: {
        needs: "first",
        uses: `./${FOLDER}/called.yml`,
        with: { word: "${{ needs.first.outputs.word }}" },
        secrets: { INNER: "${{ secrets.OUTER }}" },
      },
    });
    const next = async (files) => {
      const run = await repository.finish(text, files);
      return [fate(run, "direct"), fate(run, "call / test")].map((why) => why.replace(/.*differs: /, ""));
    };
    await set("secrets", "OUTER", "first value");
    await next({ [`${FOLDER}/called.yml`]: called });
    await Promise.all([set("secrets", "UNREAD", "something"), set("variables", "UNREAD", "something")]);
    expect(await next()).toEqual(["reused", "reused"]);
    await Promise.all([set("secrets", "OUTER", "second value"), set("variables", "MODE", "strict")]);
    expect(await next()).toEqual(["reused", "secrets.INNER, vars.MODE."]);
    await set("variables", "WORD", "new");
    expect(await next()).toEqual(["needs.first.outputs.word.", "its inputs."]);
    expect(await next({ "a.txt": "a" })).toEqual(["the files.", "the files."]);
  });

  test("when an action that a local one uses has moved", async () => {
    const [repository, action] = [await shared.instance.repository(), await shared.instance.repository()];
    await action.push({ "action.yml": composite("echo one") });
    const text = workflow({ test: using({ uses: "./act" }) });
    const files = { "act/action.yml": `runs: { using: composite, steps: [{ uses: acme/${action.name}@main }] }` };
    await repository.finish(text, files);
    expect(fate(await repository.finish(text))).toBe("reused");
    await action.push({ "action.yml": composite("echo two") });
    expect(fate(await repository.finish(text))).toEndWith(`the action acme/${action.name}@main.`);
  });

  test("when an artifact or metadata that it fetched would be another", async () => {
    const repository = await shared.instance.repository();
    const make = "echo ${{ vars.A }} > a.txt; reviewos-meta set b x${{ vars.B }}";
    const download =
      'await artifact.downloadArtifact((await artifact.getArtifact("a.txt")).artifact.id, { skipDecompress: true });';
    const text = workflow({
      make: script(make, { reviewos: { "artifact-paths": "a.txt" } }),
      test: {
        ...using({ uses: "./client", with: { script: download } }, { run: "reviewos-meta get b" }),
        needs: "make",
      },
    });
    expect((await repository.finish(text, CLIENT_ACTION)).state).toBe("succeeded");
    expect(fate(await repository.finish(text))).toBe("reused");
    for (const name of ["A", "B"]) await repository.post("/api/repos/variables", { name, value: "new" });
    expect(fate(await repository.finish(text))).toEndWith('the artifact "a.txt", the metadata "b".');
  });

  test("when a test whose failure was muted is no longer", async () => {
    const repository = await shared.instance.repository();
    const report = `echo '<testsuite><testcase name="adds"><failure/></testcase></testsuite>' > junit.xml
      reviewos tests report --suite unit junit.xml`;
    const text = workflow({ test: reusable(report) });
    await repository.finish(text);
    const [{ id }] = (await repository.get("/api/repos/tests", { view: "states" })).states;
    await repository.post("/api/repos/tests/state", {
      test: id,
      state: "muted",
      reason: "Known",
      review_on: "2099-01-01",
    });
    const muted = await repository.finish(text);
    expect([muted.state, fate(muted)]).toEqual(["succeeded", "It failed with the same inputs in run 1."]);
    await repository.post("/api/repos/tests/state", { test: id, state: "enabled" });
    expect((await repository.finish(text)).state).toBe("failed");
  });
});

test("paths narrow the key and the workspace to the same files", async () => {
  const repository = await shared.instance.repository();
  const narrowed = (steps) => job({ steps, reviewos: { reuse: { paths: ["!api/**/*.md", "api/", "*.json"] } } });
  const list = { run: "echo has $(find . -type f -not -path './.git/*' | sort)" };
  const text = workflow({
    test: narrowed([list]),
    step: narrowed([{ uses: "actions/checkout@v4" }, list]),
    forgetful: narrowed([{ run: "cat web/b" }]),
    listing: narrowed([{ run: "git ls-files" }]),
    typo: job({ reviewos: { reuse: { paths: ["apis"] } } }),
  });
  const outside = (content) => ({
    "web/b": content,
    "web/c.json": content,
    "api/deep/notes.md": content,
    apiary: content,
  });
  const first = await repository.finish(text, { "api/deep/a": "", "top.json": "", ...outside("") });
  expect(first.logs.match(/^has .*/gm)).toEqual(Array(2).fill("has ./api/deep/a ./top.json"));
  expect(first.states.forgetful).toBe("failed");
  expect(first.job("typo")).toMatchObject({ state: "failed", reason: expect.stringContaining('names "apis"') });
  const second = await repository.finish(text, outside("new"));
  expect([fate(second), fate(second, "listing")]).toEqual(["reused", expect.stringContaining("the files.")]);
  for (const path of ["api/deep/a", ".gitattributes"]) {
    expect(fate(await repository.finish(text, { [path]: "# new" }))).toEndWith("the files.");
  }
});

test("nothing is reused that could do more than report, or whose inputs can move unseen", async () => {
  const repository = await shared.instance.repository();
  const jobs = {
    environment: reusable("true", { environment: "live" }),
    identity: reusable("true", { permissions: { contents: "read", "id-token": "write" } }),
    write: reusable("true", { permissions: { issues: "write" } }),
    branch: using({ uses: "actions/checkout@v4", with: { ref: "main" } }),
    latest: using({ if: "false", uses: "docker://alpine" }),
    added: reusable(`echo 'jobs: { more: { runs-on: ubuntu-latest, steps: [{ run: "true" }] } }' | reviewos-upload -`),
  };
  await repository.finish(workflow(jobs));
  const again = await repository.finish(workflow(jobs));
  for (const name of Object.keys(jobs)) expect(fate(again, name)).toContain(name);
});

test("a re-run and a schedule run, and a failure there ends the reuse", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const flag = `${instance.root}/broken-${repository.name}`;
  const text = workflow(
    { test: reusable(`test ! -e ${flag}`) },
    { on: { push: null, schedule: [{ cron: "0 0 * * *" }] } },
  );
  await repository.finish(text);
  await instance.passTime(DAY);
  expect(fate(await latest(repository, "schedule"))).toBe("A scheduled run always runs its jobs.");
  const reused = await repository.finish(text);
  expect(fate(reused)).toBe("reused");

  await Bun.write(flag, "");
  await repository.post("/api/repos/workflow-runs/rerun", { number: reused.number });
  expect(fate(await repository.reaches(reused.number))).toBe("A re-run always runs its jobs.");
  expect((await repository.finish(text)).state).toBe("failed");
  await repository.post("/api/repos/workflows/disable", { workflow: "ci.yml" });
});

test("a try neither gives a result nor takes one", async () => {
  const repository = await shared.instance.repository();
  const text = workflow({ test: reusable() });
  const tried = async () => {
    const { runs } = await repository.post("/api/repos/try", { files: [{ path: WORKFLOW, content: text }] });
    return repository.reaches(runs[0].number);
  };
  expect((await tried()).state).toBe("succeeded");
  expect(fate(await repository.finish(text))).toBe("It has no recent pass to reuse.");
  expect(fate(await tried())).toBe("A tried run always runs its jobs.");
});

test("what passed for a fork is not the merge's result, and pull_request_target is never reused", async () => {
  const { instance } = shared;
  const on = { pull_request: null, pull_request_target: null, push: { branches: ["main"] } };
  const project = await Project.create(instance, undefined, { isPrivate: false });
  const isolated = await runnerFor(project, { labels: ["isolated"], isolation: "sandbox" });
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  await project.push({ [WORKFLOW]: workflow({ test: reusable("true", { "runs-on": "isolated" }) }, { on }) });
  const stranger = instance.user(instance.uniqueName("stranger"));
  const fork = await project.forkedBy(stranger);
  await fork.change("topic", { "a.txt": "a" });
  const { pull } = await project
    .as(stranger)
    .post("/api/repos/pulls", { title: "A", head: `${stranger.name}:topic`, base: "main" });
  const drained = async (event) => {
    await instance.quiet();
    await isolated.drain();
    return latest(project, event);
  };
  expect((await drained("pull_request")).state).toBe("succeeded");
  expect(fate(await drained("pull_request_target"))).toContain("may have steered");
  await project.merge(pull);
  expect(fate(await drained("push"))).toMatch(/What differs: its trust\.$/);
});

test("an entry ends with its time, its run or its artifact, and an altered one is not believed", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const text = workflow({
    test: script("true", { outputs: { a: "1" }, reviewos: { reuse: true, "artifact-paths": "README.md" } }),
  });
  const next = () => repository.finish(text);
  const first = await next();
  await repository.post("/api/repos/workflow-runs/delete", { number: first.number });
  const second = await next();
  expect(fate(second)).toBe("It has no recent pass to reuse.");

  const [{ id }] = (await repository.get("/api/repos/artifacts", { number: second.number })).artifacts;
  await repository.post("/api/repos/artifacts/delete", { artifact: id });
  const third = await next();
  expect(fate(third)).toEndWith("has expired or been deleted.");

  instance.app.db.update("jobs", { id: third.job("test").id }, { outputs: '{"a":"2"}' });
  expect(fate(await next())).toEndWith("Its record was altered.");
  await instance.passTime(6 * DAY);
  expect(fate(await next())).toBe("reused");
  await instance.passTime(DAY);
  expect(fate(await next())).toBe("It has no recent pass to reuse.");
});

test("a shard that runs shares the tests out as the reused ones did", async () => {
  const repository = await shared.instance.repository();
  const share = "echo shard $REVIEWOS_PARALLEL_JOB has $(printf 'a\\nb\\nc\\n' | reviewos-split unit)";
  const run = `${share}; test $REVIEWOS_PARALLEL_JOB = 0`;
  const text = workflow({ test: script(run, { reviewos: { reuse: true, parallelism: 2 } }) });
  const first = await repository.finish(text);
  const tests = ["a", "b", "c"].map((file) => ({
    name: file,
    file,
    result: "passed",
    duration_ms: file === "a" ? 900 : 1,
  }));
  const origin = { suite: "unit", sha: first.sha, branch: "main", key: "1" };
  await repository.post("/api/repos/tests/ingest", { ...origin, format: "json", report: { tests } });
  const second = await repository.finish(text);
  expect(fate(second, "test (1/2)")).toBe("reused");
  expect(second.logs.match(/^shard 1 has.*/m)[0]).toBe(first.logs.match(/^shard 1 has.*/m)[0]);
});

test("a job whose secret changed while it waited is not recorded, and one with paths waits for a runner that narrows", async () => {
  const repository = await shared.instance.repository();
  const old = await runnerFor(repository, { labels: ["old"], abilities: [] });
  const text = workflow({
    test: reusable("echo ${{ secrets.KEY }}", { "runs-on": "old" }),
    narrow: job({ "runs-on": "old", reviewos: { reuse: { paths: ["README.md"] } } }),
  });
  const setKey = (value) => repository.post("/api/repos/secrets", { name: "KEY", value });
  await setKey("the first");
  const { number } = await repository.start(text);
  await setKey("the second");
  await old.drain();
  expect((await repository.run(number)).job("narrow").reason).toContain("needs a newer runner");
  await setKey("the first");
  expect((await repository.start(text)).job("test").not_reused_because).toEndWith("changed while it waited.");
});

test("a pool's secrets count, and an answer that never comes lets the job run", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const pooled = await runnerFor(repository, { labels: ["pooled"] });
  const text = workflow({ test: reusable("true", { "runs-on": "pooled" }) });
  await repository.start(text);
  await pooled.drain();
  expect(fate(await repository.start(text))).toBe("reused");
  setSecret(instance.app, holder("pool", poolId(instance.app.db, repository.name)), "KEY", "the pool's");
  const run = await repository.start(text);
  expect(run.job("test").not_reused_because).toEndWith("its pool's secrets and plugins.");

  // As a server that was killed while it read git leaves the job.
  const asked = { state: "blocked", reuse: '{"status":"asked"}', deadline: instance.app.now() + MINUTE };
  await instance.restart(() => {
    using db = new Database(`${instance.root}/data/reviewos.db`);
    db.run("UPDATE jobs SET state = ?, reuse = ?, deadline = ? WHERE id = ?", [
      ...Object.values(asked),
      run.job("test").id,
    ]);
  });
  await instance.passTime(2 * MINUTE);
  expect((await repository.run(run.number)).job("test")).toMatchObject({
    state: "queued",
    not_reused_because: "Its inputs could not be worked out in time.",
  });
});
