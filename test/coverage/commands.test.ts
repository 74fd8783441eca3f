// `reviewos coverage`, from another CI and in a job, and the stand-in for Codecov's action.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { planCodecov } from "../../runner/codecov/plan.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { job, workflow } from "../support/scene.ts";
import { writeFiles } from "../support/shell.ts";
import { composite, Upstream } from "../support/upstream.ts";
import { cli, coverageOf, lcov, recorded, SHOP } from "./reports.ts";

let instance, upstream;
beforeAll(async () => {
  upstream = await Upstream.create();
  await upstream.publish("codecov/codecov-action", composite("{ run: echo the real action ran, shell: sh }"));
  instance = await Instance.start(upstream.settings);
  instance.startRunner();
});
afterAll(async () => {
  await instance.stop();
  await upstream[Symbol.asyncDispose]();
});

test("the four tools' reports are found, mapped onto the repository and merged", async () => {
  const project = await Project.create(instance, SHOP);
  await writeFiles(project.tree, {
    "web/coverage/lcov.info": recorded("c8.lcov"),
    "web/coverage/cobertura-coverage.xml": recorded("c8.xml"),
    "web/node_modules/other/lcov.info": "not ours",
    "api/coverage-1.xml": recorded("coverage-py-2.xml"),
    "api/coverage-2.xml": recorded("coverage-py-9.xml"),
    "worker/coverage.out": recorded("go.out"),
    "billing/target/site/jacoco/jacoco.xml": recorded("jacoco.xml"),
    "docs/coverage.txt": "How we measure",
  });
  const { status, stdout, stderr } = await cli(project, ["coverage", "report"]);
  expect(stdout).toContain("worker/coverage.out: Go, 44.4% (4 of 9 lines), or 60% (3 of 5 statements)\n");
  expect(stdout).toContain("Recorded 59.5% (25 of 42 lines) in 4 files: http");
  expect([status, stderr]).toEqual([0, expect.stringContaining('docs/coverage.txt: The report starts with "How we')]);

  const [folder, file, trend, settings] = await Promise.all(
    ["folder", "file api/shop/stock.py", "trend", "settings --minimum-patch 80 --minimum-project none"].map((words) =>
      cli(project, ["coverage", ...words.split(" ")]),
    ),
  );
  expect(folder.stdout).toMatch(/^web\/\s+62.5%\s+10 of 16 lines\nworker\/.*\napi\/.*6 of 9.*\nbilling\/.*5 of 8/);
  expect(file.stdout).toBe("api/shop/stock.py: 66.7% (6 of 9 lines)\nnot covered 13–15\n");
  expect(trend.stdout).toContain("59.5%");
  expect(settings.stdout).toMatch(/minimum_patch\s+80\nminimum_project\s+none/);
});

test("what is missing, damaged or about other files fails the command, and says so", async () => {
  const project = await Project.create(instance, { "a.js": "a\n" });
  const report = (...words) => cli(project, ["coverage", "report", ...words]);
  expect(await report()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("under a name such as lcov.info"),
  });
  await writeFiles(project.tree, {
    empty: "",
    cut: "SF:a.js\nDA:1,",
    other: lcov({ "z.js": "1" }),
    good: lcov({ "a.js": "1" }),
  });
  const failures = {
    empty: "empty: The report is empty",
    cut: "cut: The report is cut off",
    other: 'No path in "other"',
    absent: 'was found at "absent"',
  };
  for (const [name, result] of await Promise.all(
    Object.keys(failures).map(async (name) => [name, await report(name)]),
  )) {
    expect(result.status).not.toBe(0);
    expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining(failures[name]) });
  }
  expect(await report("good", "--dry-run")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Nothing was sent"),
  });
  expect((await cli(project, ["coverage", "show"])).stdout).toBe("No coverage has been reported for this commit.\n");
  expect(await report("good", "cut")).toMatchObject({ status: 1, stdout: expect.stringContaining("Recorded 100%") });
});

test("a workflow that reports coverage also passes under `reviewos exec`", async () => {
  const project = await Project.create(instance, { "a.js": "a\n" });
  const steps = [{ run: `printf '${lcov({ "new.js": "10" })}' > lcov.info; reviewos coverage report` }];
  await writeFiles(project.tree, {
    "new.js": "1\n2\n",
    ".github/workflows/ci.yml": workflow({ only: job({ steps }) }),
  });
  const { status, stdout } = await cli(project, ["exec", "--isolation", "host"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("Recorded 50%")]);
});

describe("in a job", () => {
  const FILES = Object.fromEntries(["a", "b", "c", "d"].map((name) => [`${name}.js`, "1\n2\n"]));
  const writes = (path, files) => ({ run: `mkdir -p $(dirname ${path}); printf '${lcov(files)}' > ${path}` });
  const codecov = (inputs, keys) => ({ uses: "codecov/codecov-action@v1", with: inputs, ...keys });

  test("it needs no permission, and Codecov's action is stood in for unless it has a token", async () => {
    const project = await Project.create(instance, FILES);
    const jobs = {
      plain: job({ steps: [writes("lcov.info", { "a.js": "10" }), { run: "reviewos coverage report" }] }),
      unset: job({
        steps: [
          writes("out/x/odd.name", { "b.js": "11" }),
          codecov({
            token: "${{ secrets.CODECOV_TOKEN }}",
            files: "odd.name, absent.xml",
            flags: "unit",
            fail_ci_if_error: true,
            override_commit: "${{ github.sha }}",
          }),
        ],
      }),
      token: job({ steps: [writes("lcov.info", { "c.js": "11" }), codecov({}, { env: { CODECOV_TOKEN: "t0ken" } })] }),
      foreign: job({ steps: [writes("lcov.info", { "d.js": "11" }), codecov({ override_commit: "f".repeat(40) })] }),
      lenient: job({ steps: [codecov({})] }),
      strict: job({ steps: [codecov({ fail_ci_if_error: true })] }),
    };
    const run = await project.finish(workflow(jobs, { permissions: {} }));
    expect(run.states).toEqual({
      plain: "succeeded",
      unset: "succeeded",
      token: "succeeded",
      foreign: "succeeded",
      lenient: "succeeded",
      strict: "failed",
    });
    expect(run.logs).toContain("The runner stands in for codecov/codecov-action@v1, because the step has no token.");
    expect(run.logs).toContain("a job reports only on its own run's commit");
    expect(run.logs).toContain('Not used here: "flags".');
    expect(run.logs.match(/^the real action ran/gm)).toHaveLength(1);
    expect((await coverageOf(project, {})).project).toEqual({ covered: 3, total: 4 });
  });

  test.each([
    ["always", { token: "t0ken" }, "because the repository's settings say so", { covered: 1, total: 2 }],
    ["never", {}, "the real action ran", null],
    ["without_token", { token: "t0ken", missing: true }, "The step has a token, so it needs the real action.", null],
  ])("with the stand-in set to %s", async (choice, { missing, ...inputs }, logged, totals) => {
    const project = await Project.create(instance, FILES);
    await project.post("/api/repos/coverage/settings", { codecov_stand_in: choice });
    const step = codecov(inputs, missing && { uses: "codecov/codecov-action@v9" });
    const run = await project.finish(workflow({ only: job({ steps: [writes("lcov.info", { "a.js": "10" }), step] }) }));
    expect(run.logs).toContain(logged);
    expect((await coverageOf(project, {})).project).toEqual(totals);
  });
});

test.each([
  [{ file: "c.txt", disable_search: "true" }, "coverage report --require=any c.txt"],
  [
    { files: "a.xml,\n -b.xml", directory: "out", exclude: "x, y" },
    "coverage report --require=any --exclude=x --exclude=y out/**/a.xml ./-b.xml out",
  ],
  [{ handle_no_reports_found: "true", dry_run: "true" }, "coverage report --require=none --dry-run ."],
  [{ report_type: "test_results", files: "c.txt" }, "tests report c.txt"],
  [{ run_command: "send-notifications" }, undefined],
  [{ disable_search: "true" }, undefined],
])("Codecov's inputs %j", (inputs, command) => {
  expect(planCodecov(inputs, (path) => ["c.txt", "-b.xml"].includes(path)).words?.join(" ")).toBe(command);
});

test.each([
  [["api/.coverage"], {}, "."],
  [["api/.coverage", "api/coverage.xml"], {}, undefined],
  [["api/.coverage"], { plugins: "noop" }, undefined],
])("with %j and %j, coverage.py's data is converted in %p", (files, inputs, folder) => {
  expect(planCodecov({ "working-directory": "api", ...inputs }, (path) => files.includes(path)).pythonFolder).toBe(
    folder,
  );
});
