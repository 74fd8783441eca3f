import { afterAll, beforeAll, expect, test } from "bun:test";
import { mkdtemp, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { WORKFLOW, workflow } from "../support/project.ts";
import { capture, PROJECT, REVIEWOS, writeFiles } from "../support/shell.ts";
import { Tested } from "./reports.ts";

let instance, project;
beforeAll(async () => {
  instance = await Instance.start();
  instance.startRunner();
  project = await Tested.create(instance);
  await project.record({ muted: "passed", unwanted: { scope: "Cart" } }, { suite: "cli" });
  await project.quarantine("muted");
  await project.quarantine("unwanted", { state: "skipped" });
});
afterAll(() => instance.stop());

function cli(args, { token = instance.admin.token, cwd = project.tree, input } = {}) {
  const connection = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: token, REVIEWOS_REPOSITORY: `acme/${project.name}` };
  return capture([...REVIEWOS, "tests", ...args], { cwd, input, env: connection });
}

const junit = (name, inner = "") => `<testsuite><testcase name="${name}">${inner}</testcase></testsuite>`;
const PASS = junit("good");
const FAIL = junit("bad", "<failure/>");
const MUTED = junit("muted", "<failure/>");

test.each([
  ["passing tests", PASS, 0, [], true, 0],
  ["passing tests whose upload fails", PASS, 0, [], false, 0],
  ["tests that are killed", PASS, "$(kill -9 $$)", [], true, 137],
  ["failing tests", FAIL, 3, [], true, 3],
  ["a muted failure", MUTED, 1, [], true, 0],
  ["a muted failure and another", `<testsuites>${MUTED}${FAIL}</testsuites>`, 1, [], true, 1],
  ["a muted failure and an error outside any test", `<testsuites>${MUTED}<error/></testsuites>`, 1, [], true, 1],
  ["a muted failure and one that is only counted", `<testsuites errors="2">${MUTED}</testsuites>`, 1, [], true, 1],
  ["a muted failure in a report that is cut short", `<testsuites>${MUTED}`, 1, [], true, 1],
  ["a muted failure whose upload fails", MUTED, 1, [], false, 1],
  ["a muted failure and a status that means more", MUTED, 3, [], true, 3],
  ["a muted failure and a kill, by the verdict", MUTED, "$(kill -9 $$)", ["--use-verdict"], true, 137],
  ["a muted failure and a report that never came", MUTED, 1, ["junit.xml", "other.xml"], true, 1],
  ["passing tests and then a failure", PASS, 1, [], true, 1],
  ["a muted failure, by the verdict", MUTED, 3, ["--use-verdict"], true, 0],
  ["a muted failure, by a verdict that never comes", MUTED, 3, ["--use-verdict"], false, 1],
  ["a crash after passing tests, by the verdict", PASS, 3, ["--use-verdict"], true, 3],
  ["no tests, by the verdict", "<testsuites/>", 0, ["--use-verdict"], true, 1],
])("wrapping %s", async (_name, xml, exit, flags, isAccepted, expected) => {
  const command = ["sh", "-c", `echo "$0" > junit.xml; exit ${exit}`, xml];
  const token = isAccepted ? undefined : "revoked";
  const { status, stdout, stderr } = await cli(["report", "--suite", "cli", ...flags, "--", ...command], { token });
  expect([status, stderr.includes("were not recorded")]).toEqual([expected, !isAccepted]);
  if (status !== 0) expect(stdout).not.toContain("Verdict: passed");
});

test("a mute excuses neither a command that wrote no report, nor one that stopped at the muted test", async () => {
  const wrap = (...command) => cli(["report", "--suite", "cli", "--", "sh", "-c", ...command]);
  await writeFiles(project.tree, { "junit.xml": MUTED });
  expect(await wrap("exit 1")).toMatchObject({ status: 1, stderr: expect.stringContaining("No new report") });
  for (const flag of ["--maxfail=1", "--bail", "pytest -x", "--cov-fail-under=80"]) {
    const result = await wrap("touch junit.xml; exit 1", flag);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("1 muted test failed, but with") });
  }
  expect((await cli(["report", "--suite", "cli", "junit.xml"])).status).toBe(0);
});

test("files are sent as one report of the checkout's commit, once, and leftovers are not a command's", async () => {
  await writeFiles(project.tree, {
    "out/a.xml": PASS,
    "out/b.xml": Buffer.from(`\uFEFF${FAIL}`, "utf16le"),
    "out/c.xml": "<html/>",
  });
  const send = (...command) =>
    cli(["report", "--suite", "files", "--branch", "main", "--tag", "os=linux", "out", ...command]);
  expect(await send()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("c.xml: The report is an HTML page"),
  });
  expect((await send()).stdout).toContain("already been recorded");
  const expected = { sha: await project.tip(), passed: 1, failed: 1, truncated: true, tags: { os: "linux" } };
  expect(await project.view("runs", { suite: "files" })).toMatchObject([expected]);

  for (const name of ["a", "b", "c"]) await utimes(join(project.tree, `out/${name}.xml`), 0, 0);
  expect((await send("--", "true")).stderr).toContain("No new report was found at out");
});

const NEXTEST = `<testsuites name="nextest-run">${MUTED}</testsuites>`;

test.each([
  ["pytest.ini", "[pytest]\r\naddopts =\r\n  -ra\r\n  -x\r\n", MUTED, 1, 1],
  ["pytest.ini", "[pytest]\naddopts = -ra\n# -x\n", MUTED, 1, 0],
  ["pyproject.toml", '[tool.pytest.ini_options]\naddopts = ["-q", "--maxfail=1"]\n', MUTED, 1, 1],
  ["jest.config.js", "module.exports = { bail: 1 };", MUTED, 1, 1],
  ["jest.config.js", "module.exports = {\n  // bail: 1,\n  bail: 0 };", MUTED, 1, 0],
  [".rspec", "--color\n--fail-fast\n", MUTED, 1, 1],
  [".config/nextest.toml", "[profile.default]\nretries = 0\n", NEXTEST, 100, 100],
  [".config/nextest.toml", "[profile.default]\nfail-fast = false\n", NEXTEST, 100, 0],
])("a mute excuses no tests that %s may have kept from running: %j", async (path, text, xml, exit, expected) => {
  const cwd = await mkdtemp(join(instance.root, "settings-"));
  await writeFiles(cwd, { [path]: text });
  const subject = ["--suite", "cli", "--sha", await project.tip(), "--branch", "main"];
  const command = ["sh", "-c", `echo "$0" > junit.xml; exit ${exit}`, xml];
  expect((await cli(["report", ...subject, "--", ...command], { cwd })).status).toBe(expected);
});

test("tests that are run again with the same results are judged by today's mutes", async () => {
  const command = ["sh", "-c", 'echo "$0" > junit.xml; exit 1', junit("again", "<failure/>")];
  const run = async () => (await cli(["report", "--suite", "cli", "--", ...command])).status;
  expect(await run()).toBe(1);
  await project.quarantine("again");
  expect(await run()).toBe(0);
});

test("an error outside any test cannot be muted", async () => {
  await cli(["report", "--suite", "cli", "--", "sh", "-c", "echo '<testsuite><error/></testsuite>' > junit.xml"]);
  await expect(project.quarantine("(outside any test)")).rejects.toThrow("cannot be muted");
});

test("skipped tests are listed, and another CI can split", async () => {
  expect((await cli(["skipped", "cli"])).stdout).toBe("Cart\tunwanted\n");
  expect((await cli(["split", "cli", "2", "1"], { input: "a.js\r\nb.js\r\n" })).stdout).toBe("b.js\n");
});

test("this project's own tests can be reported", async () => {
  const file = join(instance.root, "own.xml");
  const command = [process.execPath, "test", "test/layers.test.ts", "--reporter=junit", `--reporter-outfile=${file}`];
  const subject = ["--suite", "own", "--sha", await project.tip(), "--branch", "main"];
  expect((await cli(["report", ...subject, file, "--", ...command], { cwd: PROJECT })).stdout).toContain(
    "Verdict: passed",
  );
  expect(await project.test("one file starts git")).toMatchObject({ suite: "own", file: "test/layers.test.ts" });
});

test("in a job, splitting and reporting need no flag and no token, and secrets are masked", async () => {
  const run = `
    for file in $(ls t/* | reviewos-split); do
      cases="$cases<testcase name='$file' file='$file' time='1'><failure message='got $KEY'/></testcase>"
    done
    reviewos tests report -- sh -c 'echo "<testsuite>$0</testsuite>" > junit.xml' "$cases"`;
  const job = { reviewos: { parallelism: 2 }, steps: [{ run, env: { KEY: "${{ secrets.KEY }}" } }] };
  const sharded = await Tested.create(instance, { "t/a.js": "", "t/b.js": "", "t/c.js": "" });
  await sharded.post("/api/repos/secrets", { name: "KEY", value: "not-for-reports" });
  const { state, sha, logs, number } = await sharded.finish(workflow("push", { unit: job }));
  expect([state, logs]).toEqual(["succeeded", expect.stringContaining("no timing history")]);

  const { runs, failures } = await sharded.get("/api/repos/tests/results", { run: number });
  expect(runs).toMatchObject(Array(2).fill({ suite: "unit", branch: "main", sha }));
  expect(failures.map(({ test, message }) => `${test.name} ${message}`).sort()).toEqual([
    "t/a.js got ***",
    "t/b.js got ***",
    "t/c.js got ***",
  ]);
  expect((await (await instance.admin.browse()).open(`${sharded.path}/run/${number}`)).text).toContain(
    "3 tests failed",
  );
});

test("a fork's job is heard on its pull request, and decides nothing about the repository", async () => {
  const files = { [WORKFLOW]: workflow("pull_request", { test: { "runs-on": "stub" } }) };
  const base = await Tested.create(instance, files, { isPrivate: false });
  await base.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const stranger = instance.user("stranger");
  await (await base.forkedBy(stranger)).change("main", { "a.txt": "a\n" });
  await base.as(stranger).post("/api/repos/pulls", { title: "Offer", head: "stranger:main" });
  const runner = await instance.stubRunner({ labels: ["stub"], isolation: "sandbox" });
  const report = [{ name: "shaky", result: "passed", retries: 1 }];
  await runner.send("tests/ingest", (await runner.claim()).credential, {
    suite: "unit",
    key: "k",
    format: "json",
    report,
  });

  expect(await base.get("/api/repos/tests/results", { pull: 1 })).toMatchObject({
    runs: [{ branch: "stranger:main" }],
    made_flaky: { total: 1 },
  });
  expect((await base.test("shaky")).flaky).toBe(false);
  expect((await base.get("/api/repos/tests/trends", { suite: "unit" })).unranked).toBe(0);
});
