import { afterAll, beforeAll, expect, test } from "bun:test";
import { DAY } from "../../src/common/time.ts";
import { parseCodeowners } from "../../src/forge/codeowners.ts";
import { ownerFinder } from "../../src/test-results/owners.ts";
import { Instance } from "../support/instance.ts";
import { commit, Tested } from "./reports.ts";

let instance;
beforeAll(async () => {
  instance = await Instance.start({ test_flaky_window: 4 });
});
afterAll(() => instance.stop());

test("a key is recorded once, even if it is sent twice at the same moment", async () => {
  const project = await Tested.create(instance);
  const recorded = project.listen("test.recorded");
  const send = () => project.record({ a: "passed", b: "failed", c: "skipped" }, { key: "build 7" });
  const receipts = await Promise.all([send(), send()]);
  expect(receipts.map(({ duplicate }) => duplicate).sort()).toEqual([false, true]);
  expect(receipts[1]).toMatchObject({ total: 3, passed: 1, failed: 1, skipped: 1, verdict: "failed", newly_flaky: [] });
  expect(await project.view("suites")).toMatchObject([{ name: "unit", last_run: { total: 3 } }]);
  expect(await recorded()).toHaveLength(1);
});

test("a report that the server was stopped in the middle of is recorded afresh", async () => {
  const project = await Tested.create(instance);
  const { id } = await project.record({ a: { duration_ms: 10 } }, { key: "k" });
  instance.app.db.update("test_runs", { id }, { verdict: null });
  expect(await project.view("runs")).toEqual([]);
  for (const key of ["k", "l", "m", "n", "o"]) await project.record({ a: { duration_ms: 10 } }, { key });
  expect((await project.get("/api/repos/tests/trends", { suite: "unit" })).slowest).toMatchObject([
    { executions: 5, total_ms: 50 },
  ]);
});

test.each([
  ["no tests", "<testsuites/>", { total: 0, verdict: "inconclusive" }],
  ["only skips", `<testsuite><testcase name="a"><skipped/></testcase></testsuite>`, { verdict: "inconclusive" }],
  ["a cut", `<testsuite><testcase name="a"/><testca`, { passed: 1, truncated: true, verdict: "inconclusive" }],
  [
    "3 MB of cases",
    `<testsuite>${`<testcase name="${"a".repeat(300)}"/>`.repeat(10_000)}</testsuite>`,
    { total: 10_000, verdict: "passed" },
  ],
])("a report with %s", async (_name, report, receipt) => {
  expect(await (await Tested.create(instance)).ingest({ report })).toMatchObject(receipt);
});

test("reporting needs checks:write, a refused report leaves nothing, and ids belong to their repository", async () => {
  const project = await Tested.create(instance);
  const other = await Tested.create(instance);
  await expect(project.ingest({ report: "<html/>" })).rejects.toThrow("422 The report is an HTML page");
  expect(await project.view("suites")).toEqual([]);
  const { id } = await project.record({ a: "passed" });
  const test = (await project.test("a")).id;
  await expect(other.view("executions", { run: id })).rejects.toThrow("404");
  await expect(other.post("/api/repos/tests/state", { test, state: "enabled" })).rejects.toThrow("404");
  project.caller = instance.admin.withToken({ scopes: { actions: "read" } });
  await expect(project.record({ a: "passed" })).rejects.toThrow("403 The token lacks the scope checks:write");
});

const RETRIED = { retries: 1 };
const on = (number, a) => ({ sha: commit(number), a });
const inBrowser = (browser, result) => on(1, { result, tags: { browser } });
const afterRetry = (...results) => [RETRIED, ...results].map((a, index) => on(index, a));

test.each([
  ["one failure", [on(1, "failed")], false],
  ["a break and its fix", [on(1, "passed"), on(2, "failed"), on(3, "passed")], false],
  ["failing every retry", [on(1, { result: "failed", retries: 2 })], false],
  ["failing in one browser only", [inBrowser("a", "passed"), inBrowser("b", "failed")], false],
  ["passing on a retry", [on(1, RETRIED)], true],
  ["disagreeing on a commit", [on(1, "failed"), on(2, "passed"), on(1, "passed")], true],
  ["a retry at the window's edge", afterRetry("passed", "skipped", "passed", "passed"), true],
  ["a retry past it", afterRetry("passed", "passed", "passed", "passed"), false],
])("after %s", async (_name, history, isFlaky) => {
  const project = await Tested.create(instance);
  for (const { sha, a } of history) await project.record({ a }, { sha });
  expect((await project.test("a")).flaky).toBe(isFlaky);
});

test("a test is announced as flaky once, and a renamed one starts afresh", async () => {
  const project = await Tested.create(instance);
  const events = project.listen("test.flaky");
  const receipts = [];
  for (const results of [{ a: "failed" }, { a: "passed" }, { a: "failed" }, { renamed: "passed" }]) {
    receipts.push((await project.record(results)).newly_flaky);
  }
  expect(receipts).toEqual([[], ["a"], [], []]);
  expect(await events()).toMatchObject([{ total: 1, tests: [{ name: "a" }] }]);
});

test("a mute needs a reason and a date, is audited, hides no result, and falls due", async () => {
  const project = await Tested.create(instance);
  await project.record({ shaky: "passed" });
  for (const fields of [{ reason: " " }, { review_on: "" }, { review_on: "2999-02-30" }]) {
    await expect(project.quarantine("shaky", fields)).rejects.toThrow("422");
  }
  const review_on = new Date(instance.app.now() + DAY).toISOString().slice(0, 10);
  expect((await project.quarantine("shaky", { review_on })).test).toMatchObject({ set_by: "acme", overdue: false });
  expect(JSON.stringify(instance.app.db.all("SELECT * FROM audit_log WHERE verb = 'test.state_set'"))).toContain(
    "Races the clock",
  );

  expect(await project.record({ shaky: "failed", sound: "passed" })).toMatchObject({
    failed: 1,
    muted: 1,
    verdict: "passed",
  });
  expect(await project.view("executions", { result: "failed" })).toMatchObject([{ test: { name: "shaky" } }]);
  expect((await project.record({ shaky: "failed", sound: "failed" })).verdict).toBe("failed");
  instance.skipTime(2 * DAY);
  expect(await project.view("states", { state: "muted" })).toMatchObject([{ overdue: true }]);
  await project.quarantine("shaky", { state: "enabled" });
  expect((await project.record({ shaky: "failed" })).verdict).toBe("failed");
});

test.each([
  ["* @all\r\n*.js @web # comment\r\n", "a/b.js", "@web"],
  ["/test/ @a @b", "test/unit/x.py", "@a @b"],
  ["/test/ @a", "lib/test/x.py", null],
  ["test/ @a", "lib/test/x.py", "@a"],
  ["docs/* @a", "docs/deep/x.md", null],
  ["**/logs @a", ".build/logs/x", "@a"],
  ["* @all\n/free", "free/x", null],
  ["app/[id]/ @a", "app/[id]/x.js", "@a"],
])("CODEOWNERS %j gives %s to %p", (text, file, owner) => {
  expect(ownerFinder(parseCodeowners(text))({ file, scope: "" })).toBe(owner);
});

test("owners come from the file that a test is traced to, and a rule overrides CODEOWNERS", async () => {
  const project = await Tested.create(instance, {
    ".github/CODEOWNERS": "\uFEFF/tests/ @acme/qa\n",
    "tests/test_cart.py": "",
  });
  await project.record({ total: { scope: "tests.test_cart" } });
  expect(await project.test("total")).toMatchObject({ file: "tests/test_cart.py", owned_by: "@acme/qa" });
  await project.post("/api/repos/tests/owners", { pattern: "*cart*", owned_by: "@acme/shop" });
  expect((await project.test("total")).owned_by).toBe("@acme/shop");
});

test.each([
  ["fail_rate", 50, { a: "failed", b: "passed" }, { a: "failed", b: "failed" }, { a: "passed", b: "passed" }],
  ["duration", 2, { a: { duration_ms: 2000 } }, { a: { duration_ms: 2001 } }, { a: { duration_ms: 1 } }],
  ["flaky", 0, { a: "passed" }, { a: { retries: 1 } }, { a: "passed" }],
])(
  "a %s monitor fires once over its threshold, and recovers on data alone",
  async (condition, threshold, level, over, calm) => {
    const project = await Tested.create(instance);
    const events = project.listen("test.monitor");
    const actions = async () => (await events()).map(({ action }) => action);
    let number = 0;
    const record = (results) => project.record(results, { sha: commit(++number) });

    await record({ ...level, quiet: "passed" });
    await project.quarantine("quiet");
    await project.post("/api/repos/tests/monitors", { suite: "unit", condition, threshold, runs: 1 });
    await record({ ...level, quiet: { result: "failed", duration_ms: 9000 } });
    await record({ ...level, quiet: { retries: 1 } });
    expect(await actions()).toEqual([]);
    for (const results of [over, over, {}, { a: "skipped" }, { quiet: "passed" }]) await record(results);
    expect(await actions()).toEqual(["alarm"]);
    for (let times = 0; times < 4; times++) await record(calm);
    expect(await actions()).toEqual(["alarm", "recovered"]);
  },
);

test("executions are filtered by tag and paged, and have no stack unless it is asked for", async () => {
  const project = await Tested.create(instance);
  const failure = { result: "failed", message: "No", stack: "at x", tags: { browser: "firefox" } };
  await project.record({ a: failure, b: "passed", c: "passed" }, { tags: { os: "linux" } });
  const [execution, ...others] = await project.view("executions", { tag: "browser=firefox" });
  expect([execution.tags, execution.message, execution.stack, others]).toEqual([
    { os: "linux", browser: "firefox" },
    "No",
    undefined,
    [],
  ]);
  const { next } = await project.get("/api/repos/tests", { view: "executions", tag: "os=linux", limit: 2 });
  expect(await project.view("executions", { cursor: next })).toMatchObject([{ test: { name: "c" } }]);
});

test("old executions leave the rankings and then the disk, and mutes, owners and alarms stay", async () => {
  const project = await Tested.create(instance);
  const many = Object.fromEntries(Array.from({ length: 1200 }, (_, index) => [`case ${index}`, "passed"]));
  const trends = () => project.get("/api/repos/tests/trends", { suite: "unit" });
  await project.record({ ...many, shaky: { file: "a.js", result: "failed" }, broken: "failed" });
  await project.quarantine("shaky");
  await project.post("/api/repos/tests/owners", { pattern: "*.js", owned_by: "web" });
  await project.post("/api/repos/tests/monitors", {
    suite: "unit",
    condition: "fail_rate",
    threshold: 0,
    branch: "main",
  });
  await instance.passTime(29 * DAY);
  await project.record({ broken: "passed" }, { sha: commit(2), branch: "topic" });
  expect((await trends()).unranked).toBe(1202);
  await instance.passTime(2 * DAY);
  expect([(await trends()).unranked, (await project.view("runs")).length]).toEqual([1, 2]);

  await instance.passTime(60 * DAY);
  expect(await project.view("runs")).toMatchObject([{ branch: "topic" }]);
  expect(instance.app.db.column("SELECT count(*) FROM test_executions")).toEqual([1]);
  await project.record({ broken: "passed" }, { sha: commit(3), branch: "topic" });
  expect(await project.test("shaky")).toMatchObject({ state: "muted", reason: "Races the clock", owned_by: "web" });
  expect((await project.get("/api/repos/tests/monitors")).monitors).toMatchObject([{ state: "alarm" }]);
});
