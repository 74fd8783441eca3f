import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { parse, stringify } from "yaml";
import { translatePipeline } from "../../src/imports/buildkite/translate.ts";
import { evaluateCondition } from "../../src/workflow/expressions/evaluate.ts";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { holds } from "../support/properties.ts";
import { names, scene, sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { PROJECT, scratchFolder } from "../support/shell.ts";

const shared = sharedInstance();
const PIPELINE = await Bun.file(join(PROJECT, "fixtures/buildkite/pipeline.yml")).text();

const translate = (steps, top = {}) => translatePipeline("pipeline.yml", stringify({ ...top, steps }), "ci");
const step = (key, attributes = {}) => ({ key, command: "true", ...attributes });

function translateOne(attributes, top) {
  const { workflow, sections } = translate([step("a", attributes)], top);
  return { job: parse(workflow).jobs.a, entries: sections.at(-1).attributes };
}

async function start(steps) {
  const { repository, runner } = await scene(shared, { labels: ["self-hosted"] });
  await repository.start(translate(steps).workflow);
  return { repository, runner, states: async () => (await repository.run(1)).states };
}

describe("the order of steps", () => {
  /** The jobs that are ready at once, round after round. A gate is opened when nothing else is left. */
  async function rounds(steps, outcomes = {}) {
    const { repository, runner } = await start(steps);
    const seen = [];
    for (;;) {
      const jobs = await runner.claimAll();
      for (const job of jobs) await runner.report(job, outcomes[job.name]);
      const gate = jobs.length === 0 && (await repository.run(1)).jobs.find(({ state }) => state === "paused");
      if (gate) await repository.post("/api/repos/workflow-runs/approve", { number: 1, job: gate.name });
      else if (jobs.length === 0) return seen.join(" | ");
      seen.push(gate ? `(${gate.name})` : names(jobs).sort().join(" "));
    }
  }
  const [a, b, c, d] = ["a", "b", "c", "d"].map((key) => step(key));
  const gate = (attributes) => ({ block: null, key: "gate", ...attributes });
  const never = { if: 'build.branch == "other"' };

  test.each([
    ["steps between waits stay parallel", ["wait", a, b, "wait", "wait", c, d], "a b | c d"],
    ["a block is a wait that asks", [a, b, gate(), c], "a b | (gate) | c"],
    [
      "an input holds only what depends on it",
      [{ input: null, key: "ask" }, a, { ...b, depends_on: "ask" }],
      "a | (ask) | b",
    ],
    ["depends_on passes over a wait", [a, "wait", b, { ...c, depends_on: null }, "wait", d], "a c | b | d"],
    ["a wait in a group holds only the group", [a, { group: "G", steps: [b, "wait", c] }, d], "a b d | c"],
    [
      "a group's key stands for its steps",
      [
        { ...d, depends_on: "g" },
        { group: "G", key: "g", steps: [a, "wait", b] },
      ],
      "a | b | d",
    ],
    ["a skipped step holds nothing up", [a, "wait", { ...b, ...never }, "wait", c], "a | c"],
    ["a gate for another branch keeps the order", [a, gate({ branches: "release/*" }), b], "a | b"],
    ["a group's condition reaches its steps", [{ group: "G", ...never, steps: [a] }, "wait", b], "b"],
    [
      "an untranslated condition holds what follows",
      [{ ...a, if: "build.state == 'x'" }, { ...b, ...never }, "wait", c],
      "",
    ],
    [
      "a gate with an untranslated condition asks",
      [gate({ if: "!(build.creator.teams includes 'x')" }), a],
      "(gate) | a",
    ],
  ])("%s", async (_name, steps, expected) => {
    expect(await rounds(steps)).toBe(expected);
  });

  test.each([
    ["stops at a wait", [a, "wait", b], "a"],
    ["stops there past a skipped step too", [a, { ...b, ...never }, "wait", c], "a"],
    ["passes continue_on_failure", [a, { wait: null, continue_on_failure: true }, b, "wait", c], "a | b | c"],
    ["passes allow_failure", [a, { ...b, depends_on: [{ step: "a", allow_failure: true }] }], "a | b"],
    ["passes soft_fail", [{ ...a, soft_fail: true }, { ...b, ...never }, "wait", c], "a | c"],
  ])("a failure %s", async (_name, steps, expected) => {
    expect(await rounds(steps, { a: "failed" })).toBe(expected);
  });

  test("a cancelled job is not taken for a skipped one", async () => {
    const { repository, states } = await start([
      a,
      { ...b, ...never, depends_on: "a" },
      { ...c, depends_on: "b" },
      "wait",
      d,
    ]);
    await repository.post("/api/repos/workflow-runs/cancel-job", {
      number: 1,
      job: (await repository.run(1)).job("a").id,
    });
    expect(await states()).toMatchObject({ a: "cancelled", c: "skipped", d: "skipped" });
  });

  test("any arrangement makes a valid workflow with a job for each step", () => {
    const keyed = fc.record(
      { label: fc.string(), skip: fc.boolean(), depends_on: fc.constant(null) },
      { requiredKeys: [] },
    );
    const plain = fc.oneof(
      fc.constantFrom("wait", "block", "input"),
      fc.tuple(keyed, fc.string()).map(([attributes, command]) => ({ ...attributes, command })),
    );
    const group = fc.record({ group: fc.string(), steps: fc.array(plain, { minLength: 1 }) });
    const property = fc.property(fc.array(fc.oneof(plain, group), { minLength: 1 }), (steps) => {
      const { definition } = parseWorkflow(translate(steps).workflow);
      expect(Object.keys(definition.jobs)).toHaveLength(steps.flatMap((each) => each.steps ?? each).length);
    });
    holds(property, 200);
  });
});

test("an imported pipeline runs, with its variables, matrix, shards and artifacts", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const runner = instance.startRunner();
  const { workflow } = translatePipeline("pipeline.yml", PIPELINE, "ci");
  const { state, states, logs } = await repository.finish(workflow, {}, { message: "$(exit 9)" });
  await runner.stop();
  expect(states).toMatchObject({
    "Leg large": "skipped",
    "Leg odd": "failed",
    "Only tags": "skipped",
    Last: "succeeded",
  });
  expect(state).toBe("succeeded");
  for (const line of [
    "[shell] [hello on main] [north] [$(exit 9)] ${{ literal }}",
    "shard 1 of 2",
    "leg small",
    "1.2",
  ]) {
    expect(logs.split("\n")).toContain(line);
  }
  const { artifacts } = await repository.get("/api/repos/workflow-runs/artifacts", { number: 1 });
  expect(names(artifacts).sort()).toEqual(["README.md", "version.txt"]);
});

test.each([
  ['build.branch == "main" && build.tag == null', "refs/heads/main", true],
  ["build.tag != null", "refs/heads/v1", false],
  ["build.tag =~ /^.+$$/", "refs/tags/v1", true],
  ["build.tag !~ /^.+\\$/", "refs/heads/main", true],
  ["build.branch =~ /^(main|release\\/.*)$$/", "refs/heads/release/2", true],
  ["build.branch =~ /^(main|release\\/.*)$$/", "refs/heads/main-2", false],
  ["build.branch !~ /wip|tmp/ // not drafts", "refs/heads/my-tmp", false],
  ["build.branch =~ /\\.x$$/i", "refs/heads/1.x", true],
  ['!(build.pull_request.labels includes "it\'s")', "refs/heads/main", true],
  ['build.env("MODE") == "full" && build.source != "schedule"', "refs/heads/main", true],
])("%s on %s is %p", (condition, ref, expected) => {
  const [, kind, name] = /^refs\/(head|tag)s\/(.*)/.exec(ref);
  const github = { ref_name: name, ref_type: kind === "tag" ? "tag" : "branch", event_name: "push", event: {} };
  const scope = { contexts: { github }, status: { success: true } };
  expect(evaluateCondition(translateOne({ if: condition }, { env: { MODE: "full" } }).job.if, scope)).toBe(expected);
});

test.each([
  [{ agents: ["queue=mac", "xcode=16"] }, "translated", { "runs-on": "mac", reviewos: { agents: { xcode: "16" } } }],
  [{ branches: "main fix/* !fix/c++" }, "translated", { reviewos: { branches: ["main", "fix/**", "!fix/c\\+\\+"] } }],
  [{ retry: { automatic: true } }, "translated", { reviewos: { retry: { attempts: 2 } } }],
  [{ retry: { manual: { allowed: false, reason: "No" } } }, "translated", { reviewos: { retry: { manual: "No" } } }],
  [{ retry: { automatic: { exit_status: -1 } } }, "translated", { reviewos: { retry: { "lost-runner": true } } }],
  [
    { retry: { automatic: [{ exit_status: [1, 2], limit: 9 }, { exit_status: 3 }] } },
    "changed in meaning",
    { reviewos: { retry: { attempts: 5, "exit-status": [1, 2, 3] } } },
  ],
  [{ parallelism: 500 }, "changed in meaning", { reviewos: { parallelism: 100 } }],
  [
    { secrets: { TOKEN: "github.token" } },
    "changed in meaning",
    { env: { TOKEN: "${{ secrets.SECRET_GITHUB_TOKEN }}" } },
  ],
  [
    { if_changed: { include: "go.{mod,sum}", exclude: "v?/**" } },
    "changed in meaning",
    { reviewos: { "if-changed": ["go.mod", "go.sum", "!v*/**"] } },
  ],
  [{ if: "build.tag =~ /^v\\d+/" }, "no equivalent", { reviewos: { skip: expect.any(String) } }],
  [{ depends_on: "uploaded-elsewhere" }, "no equivalent", {}],
  [{ invented: 1 }, "no equivalent", {}],
])("%j is reported as %s", (attributes, fate, expected) => {
  const { job, entries } = translateOne(attributes);
  expect(job).toMatchObject(expected);
  expect(entries.at(-1)).toMatchObject({ attribute: Object.keys(attributes)[0], fate });
});

test("a gate keeps its fields, and a trigger its branch and variables", () => {
  const fields = [{ select: "Where", key: "1st", options: [{ label: "EU", value: "eu" }] }];
  const build = { branch: "stable", commit: "$BUILDKITE_COMMIT", env: { FROM: "${BUILDKITE_BUILD_NUMBER}" } };
  const { jobs } = parse(
    translate([
      { block: ":rocket: Go", fields },
      { trigger: "deploy", async: true, build },
    ]).workflow,
  );
  expect([jobs.go.reviewos.block, jobs.deploy.reviewos.trigger]).toEqual([
    { prompt: "Go", fields: [{ key: "_1st", label: "Where", type: "select", options: ["eu"], required: true }] },
    { workflow: "deploy.yml", await: false, ref: "stable", env: { FROM: "${{ github.run_number }}" } },
  ]);
});

test("every plugin is named, and a step that was only plugins cannot pass", () => {
  const { workflow, plugins } = translate([
    step("a", { plugins: { "one#v1": null, "two#v2": {} } }),
    { group: "G", steps: [{ key: "b", plugins: ["three", { "one#v1": { x: 1 } }] }] },
  ]);
  expect(plugins).toEqual(["one#v1", "three", "two#v2"]);
  expect(parse(workflow).jobs.b.steps[0].run).toEndWith("exit 1");
});

test("the forms in which a file may be saved give the same workflow", () => {
  const workflowOf = (text) => translatePipeline("pipeline.yml", text, "ci").workflow;
  expect(workflowOf(`\uFEFF${PIPELINE.replaceAll("\n", "\r\n")}`)).toBe(workflowOf(PIPELINE));
  const forms = [
    '{"steps":[{"command":"make"}]}',
    "- command: make",
    "- command: { command: make }",
    "- { type: script, commands: [make] }",
  ];
  expect(new Set(forms.map(workflowOf)).size).toBe(1);
});

test.each([
  ["steps:\n  - command: a\n   label: b", "pipeline.yml:3"],
  ["on: push\njobs: {}", 'Expected "steps"'],
  ["steps:\n  - wait\n  - make test", 'pipeline.yml:3: "make test" is not a step'],
  ["steps:\n  - command: a\n    parallelism: many", "pipeline.yml:2: parallelism: must be a number"],
  ["steps: [{ key: a, depends_on: b }, { key: b, depends_on: a }]", "jobs wait for each other"],
])("%j is refused", (text, message) => {
  expect(() => translatePipeline("pipeline.yml", text, "ci")).toThrow(message);
});

test("the command writes the workflow, prints the report, and keeps a file that was edited", async () => {
  await using folder = await scratchFolder();
  const out = ".reviewos/workflows/ci.yml";
  const run = (...args) => reviewos(args, { cwd: folder.path });
  await Bun.write(join(folder.path, "pipeline.yml"), PIPELINE);
  const { stdout } = await run("import", "buildkite", "pipeline.yml", "--out", out);
  expect(stdout).toContain('command "Pack" is the job pack\n  translated: label\n  changed in meaning: command.');
  expect(stdout).toContain('leaves out "/etc/hostname"');
  expect((await run("validate")).stdout).toContain("1 file: 0 errors");

  await Bun.write(join(folder.path, out), "edited");
  expect((await run("import", "buildkite", "pipeline.yml", "--out", out)).stderr).toContain("add --force");
  expect(await Bun.file(join(folder.path, out)).text()).toBe("edited");
  expect(parse((await run("import", "buildkite", "pipeline.yml")).stdout).jobs).toHaveProperty("last");
});
