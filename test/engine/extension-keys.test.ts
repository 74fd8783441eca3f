// Follows each `reviewos:` key from the file to what it does, and refuses its malformed forms.
import { describe, expect, test } from "bun:test";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { EXTENSION_KEYS } from "../../src/workflow/schema/extensions.ts";
import { FOLDER, job, names, runnerFor, scene, script, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner({ labels: ["real"] }));
const RUNS = "/api/repos/workflow-runs";
const MINUTE = 60_000;

const keyed = (reviewos, keys) => job({ ...keys, reviewos });
const real = (run, reviewos) => script(run, { "runs-on": "real", reviewos });

/** Starts the jobs, lets a stub runner report them as `outcomes` says, and returns the run. */
async function drained({ repository, runner }, jobs, outcomes, files) {
  const { number } = await repository.start(workflow(jobs), files);
  await runner.drain(outcomes);
  return repository.run(number);
}

async function claimedWithGroup({ repository, runner }, keys) {
  await repository.start(workflow({ shard: keyed({ parallelism: 4, "concurrency-group": "db", ...keys }) }));
  return runner.claimAll();
}

const KEYS = {
  wait: {
    malformed: [false, { "continue-on-failure": "maybe" }],
    async behaviour({ repository, runner }) {
      await repository.start(workflow({ a: job(), b: job(), barrier: { reviewos: { wait: true } }, c: job() }));
      const before = await runner.claimAll();
      expect(names(before)).toEqual(["a", "b"]);
      for (const claimed of before) await runner.report(claimed);
      expect(names(await runner.claimAll())).toEqual(["c"]);
    },
  },
  block: {
    malformed: [{ fields: [{ key: "a", type: "select" }] }, { fields: [{ key: "a" }, { key: "a" }] }, ""],
    async behaviour({ repository, runner }) {
      const gate = { reviewos: { block: { prompt: "Ship?", fields: [{ key: "version" }] } } };
      const run = await repository.start(workflow({ gate, ship: job({ needs: "gate" }) }));
      expect([run.state, run.job("gate").state, run.reason]).toEqual(["waiting", "paused", "Ship?"]);
      await repository.post(`${RUNS}/approve`, { number: 1, job: "gate", inputs: { version: "1.2" } });
      expect((await runner.claim()).contexts.needs.gate.outputs).toEqual({ version: "1.2" });
    },
  },
  await: {
    malformed: ["soon", {}, { duration: "1m", event: "x" }, { until: "2030-01-01T00:00:00" }],
    async behaviour({ instance, repository }) {
      await repository.start(workflow({ soak: { reviewos: { await: "10m" } } }));
      await instance.passTime(9 * MINUTE);
      expect((await repository.run(1)).state).toBe("waiting");
      await instance.passTime(MINUTE);
      expect((await repository.run(1)).state).toBe("succeeded");
    },
  },
  trigger: {
    malformed: [{}, { workflow: "a.yml", repository: "nobody" }, { workflow: "a.yml", await: "yes please" }],
    async behaviour({ repository }) {
      const child = { [`${FOLDER}/child.yml`]: workflow({ work: job() }, { on: "workflow_dispatch" }) };
      await repository.start(workflow({ start: { reviewos: { trigger: "child.yml" } } }), child);
      await repository.reaches(1, ["succeeded"]);
      expect(await repository.run(2)).toMatchObject({ event: "workflow_dispatch", states: { work: "queued" } });
    },
  },
  "if-changed": {
    malformed: [[], { path: "src" }],
    async behaviour(context) {
      const jobs = { api: keyed({ "if-changed": "api/**" }), web: keyed({ "if-changed": ["web/**"] }) };
      const run = await drained(context, jobs, {}, { "api/main.c": "" });
      expect(run.states).toEqual({ api: "succeeded", web: "skipped" });
      expect(run.job("web").reason).toContain("web/**");
    },
  },
  branches: {
    malformed: [[], { only: "main" }],
    async behaviour(context) {
      const run = await drained(context, { on: keyed({ branches: "ma*" }), off: keyed({ branches: ["!main"] }) });
      expect(run.states).toEqual({ on: "succeeded", off: "skipped" });
    },
  },
  skip: {
    malformed: [["why"], ""],
    async behaviour(context) {
      const run = await drained(context, { off: keyed({ skip: "The vendor is down" }), on: keyed({ skip: false }) });
      expect(run.states).toEqual({ off: "skipped", on: "succeeded" });
      expect(run.job("off").reason).toBe("The vendor is down");
    },
  },
  adjustments: {
    around: { strategy: { matrix: { n: [1, 2] } } },
    malformed: [[{ skip: true }], [{ with: {}, skip: true }], "n=1"],
    async behaviour(context) {
      const adjustments = [
        { with: { n: 1 }, skip: true },
        { with: { n: 2 }, "soft-fail": true },
      ];
      const jobs = { t: keyed({ adjustments }, { strategy: { matrix: { n: [1, 2, 3] } } }) };
      const run = await drained(context, jobs, { "t (2)": "failed" });
      expect([run.state, ...Object.values(run.states)]).toEqual(["succeeded", "skipped", "failed", "succeeded"]);
    },
  },
  "allow-dependency-failure": {
    malformed: ["sometimes"],
    async behaviour(context) {
      const report = keyed({ "allow-dependency-failure": true }, { needs: "test" });
      const run = await drained(context, { test: job(), report, after: job({ needs: "report" }) }, { test: "failed" });
      expect([run.state, run.states.report, run.states.after]).toEqual(["failed", "succeeded", "succeeded"]);
    },
  },
  retry: {
    malformed: [6, -1, true, { "exit-status": [1] }, { attempts: 1, backoff: "random" }],
    async behaviour(context) {
      const run = await drained(context, { flaky: keyed({ retry: 2 }) }, { flaky: "failed" });
      const { job: last } = await context.repository.get(`${RUNS}/job`, { job: run.job("flaky").id });
      expect(last.attempts.map(({ state }) => state)).toEqual(["failed", "failed", "failed"]);
    },
  },
  "soft-fail": {
    malformed: [[0], [256], "lint"],
    async behaviour({ repository, runner }) {
      await repository.start(workflow({ a: keyed({ "soft-fail": [3] }), b: keyed({ "soft-fail": [3] }) }));
      const [a, b] = await runner.claimAll();
      await runner.report(a, "failed", { exit_status: 3 });
      await runner.report(b, "failed", { exit_status: 4 });
      expect(await repository.run(1)).toMatchObject({ reason: '"b" failed.', jobs: [{ tolerated: true }, {}] });
    },
  },
  "cancel-on-build-failing": {
    malformed: ["please"],
    async behaviour(context) {
      const jobs = { lint: job(), slow: keyed({ "cancel-on-build-failing": true }), other: job() };
      const run = await drained(context, jobs, { lint: "failed" });
      expect(run.states).toEqual({ lint: "failed", slow: "cancelled", other: "succeeded" });
    },
  },
  priority: {
    malformed: ["high", 1.5],
    async behaviour({ repository, runner }) {
      await repository.start(
        workflow({ low: keyed({ priority: -1 }), a: job(), b: job(), high: keyed({ priority: 5 }) }),
      );
      expect(await runner.drain()).toEqual(["high", "a", "b", "low"]);
    },
  },
  agents: {
    malformed: ["gpu", []],
    async behaviour({ repository, runner }) {
      const run = await repository.start(workflow({ train: keyed({ agents: ["gpu=a100"] }) }));
      expect([await runner.claim(), run.job("train").reason]).toEqual([null, expect.stringContaining("gpu=a100")]);
      expect(await (await runnerFor(repository, { tags: { gpu: "a100" } })).drain()).toEqual(["train"]);
    },
  },
  parallelism: {
    malformed: [0, 101, "many"],
    async behaviour({ repository }) {
      const shard = real('echo "is $REVIEWOS_PARALLEL_JOB of $REVIEWOS_PARALLEL_JOB_COUNT"', { parallelism: 2 });
      const { logs } = await repository.finish(workflow({ shard }));
      expect(logs.match(/^is .*/gm)).toEqual(["is 0 of 2", "is 1 of 2"]);
    },
  },
  "concurrency-group": {
    malformed: ["", ["a"]],
    behaviour: async (context) => expect(await claimedWithGroup(context)).toHaveLength(1),
  },
  concurrency: {
    beside: { "concurrency-group": "db" },
    malformed: [0, "two"],
    behaviour: async (context) => expect(await claimedWithGroup(context, { concurrency: 3 })).toHaveLength(3),
  },
  "concurrency-method": {
    beside: { "concurrency-group": "db" },
    malformed: ["random"],
    async behaviour({ repository, runner }) {
      const deploy = keyed({ "concurrency-group": "live", "concurrency-method": "eager" }, { needs: "build" });
      for (const _ of [1, 2]) await repository.start(workflow({ build: job(), deploy }));
      await runner.report((await runner.claimAll())[1]);
      expect((await runner.claim()).contexts.github.run_number).toBe("2");
    },
  },
  secrets: {
    malformed: [{ KEY: "value" }, true],
    async behaviour({ repository, runner }) {
      for (const name of ["ONE", "TWO"]) await repository.post("/api/repos/secrets", { name, value: `the ${name}` });
      await repository.start(workflow({ some: keyed({ secrets: ["one"] }), none: keyed({ secrets: [] }), all: job() }));
      const held = (await runner.claimAll()).map(({ contexts: { secrets } }) => [secrets.ONE, secrets.TWO]);
      expect(held).toEqual([
        ["the ONE", undefined],
        [undefined, undefined],
        ["the ONE", "the TWO"],
      ]);
    },
  },
  reuse: {
    malformed: ["yes", {}, { paths: [] }, { paths: ["../up"] }, { paths: ["!docs"] }, { paths: ["a\\b"] }],
    async behaviour({ repository }) {
      const text = workflow({ test: real("true", { reuse: true }) });
      await repository.finish(text);
      expect((await repository.finish(text)).job("test").reused_from).toMatchObject({ run: 1 });
    },
  },
  checkout: {
    malformed: [{ depth: -1 }, { sparse: ["../up"] }, { shallow: true }],
    async behaviour({ repository }) {
      const jobs = {
        none: real('test -z "$(ls -A)"', { checkout: false }),
        sparse: real("test -e api/a && test ! -e web/b", { checkout: { sparse: ["api"] } }),
        deep: real("test $(git rev-list --count HEAD) = 2", { checkout: { depth: 0 } }),
      };
      const run = await repository.finish(workflow(jobs), { "api/a": "", "web/b": "" });
      expect(run.state, run.logs).toBe("succeeded");
    },
  },
  "artifact-paths": {
    malformed: ["/etc/passwd", ["../*"], []],
    async behaviour({ repository }) {
      const build = "mkdir out; echo kept > out/a.txt; ln -s /etc/passwd out/link.txt; ln -s /etc out/up; exit 1";
      await repository.finish(workflow({ build: real(build, { "artifact-paths": ["out/**", "out/up/passwd"] }) }));
      const { artifacts } = await repository.get(`${RUNS}/artifacts`, { number: 1 });
      expect(artifacts.map(({ size }) => size)).toEqual([5]);
    },
  },
  group: {
    malformed: ["", ["a"]],
    async behaviour({ repository }) {
      await repository.start(workflow({ unit: keyed({ group: "Tests" }) }));
      const { document } = await (await repository.caller.browse()).open(`${repository.path}/run/1`);
      expect(document.querySelector(".job-rail").textContent).toContain("Tests");
    },
  },
  notify: {
    malformed: ["someone@example.com", [{ user: "acme", if: "never" }]],
    async behaviour(context) {
      const heard = [];
      context.instance.app.outbox.subscribe(crypto.randomUUID(), "job.notify", ({ users }) => void heard.push(users));
      const notify = ["@always", { user: "sad", if: "failure" }, { user: "glad", if: "success" }];
      await drained(context, { deploy: keyed({ notify }) }, { deploy: "failed" });
      await context.instance.quiet();
      expect(heard).toEqual([["always", "sad"]]);
    },
  },
  plugins: {
    malformed: ["proxy", ["acme/lint@v1"], ["./../outside"], [{ proxy: {}, url: "x" }], [{ proxy: "x" }]],
    async behaviour({ repository, runner }) {
      await repository.start(workflow({ build: keyed({ plugins: [{ proxy: { url: "http://proxy.test" } }] }) }));
      const { plugins } = await runner.claim();
      expect(plugins).toMatchObject([
        { name: "proxy", hooks: ["environment"], parameters: { url: "http://proxy.test" } },
      ]);
    },
  },
};

test("the table has every key that the parser knows", () => {
  expect(Object.keys(KEYS)).toEqual(Object.keys(EXTENSION_KEYS));
});

describe.each(Object.entries(KEYS))("%s", (key, { behaviour, malformed, beside, around }) => {
  test("does what it says", async () => behaviour(await scene(shared)));

  test.each(malformed.map((value) => [JSON.stringify(value)]))("refuses %s, with a line and a fix", (written) => {
    const body = ["wait", "block", "await", "trigger"].includes(key) ? {} : job(around);
    const text = workflow({ subject: { ...body, reviewos: { ...beside, [key]: "VALUE" } } }).replace("VALUE", written);
    const line = text.trimEnd().split("\n").length;
    expect(parseWorkflow(text).errors[0]).toMatchObject({ line, fix: expect.stringMatching(/\S \S/) });
  });
});
