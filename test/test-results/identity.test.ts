import { expect, test } from "bun:test";
import { MIGRATIONS } from "../../migrations/index.ts";
import { Db } from "../../src/store/database.ts";
import { sharedInstance } from "../support/scene.ts";
import { commit, Tested } from "./reports.ts";

const shared = sharedInstance();

/** `messages` maps each <testsuite> to the message with which its test fails, or to null. */
function report(messages, classname = "test") {
  const suites = Object.entries(messages).map(([name, message]) => {
    const failure = message ? `<failure message="${message}"/>` : "";
    return `<testsuite name="${name}"><testcase classname="${classname}" name="works">${failure}</testcase></testsuite>`;
  });
  return { report: `<testsuites>${suites.join("")}</testsuites>` };
}

async function standing(project) {
  return (await project.view("states")).map(({ group, state }) => `${group} ${state}`).sort();
}

/** A test without a group, as the first format kept it, that failed and was muted. */
async function withOldMute(scope = "test") {
  const project = await Tested.create(shared.instance);
  await project.record({ works: { scope, result: "failed", message: "Cart took 31 ms" } });
  await project.quarantine("works");
  const verdict = async (messages) => (await project.ingest(report(messages, scope))).verdict;
  return { project, verdict, id: (await project.test("works")).id };
}

test("namesakes in two suites are two tests, in one report or in two, and a mute is for one", async () => {
  const project = await Tested.create(shared.instance);
  await project.ingest(report({ Cart: "broke" }));
  await project.quarantine("Cart");
  expect((await project.ingest(report({ Login: "broke" }))).verdict).toBe("failed");
  expect((await project.ingest(report({ Cart: "broke anew", Login: null }))).verdict).toBe("passed");
  expect(await project.ingest(report({ Cart: "broke", Login: "broke" }))).toMatchObject({ failed: 2, muted: 1 });
  expect(await standing(project)).toEqual(["Cart muted", "Login enabled"]);
  const page = `${project.path}/tests/${(await project.test("Login")).id}`;
  expect((await (await shared.instance.admin.browse()).open(page)).text).toContain("Login");
});

test("a mute on cases that nothing tells apart excuses only the failure that it was set for", async () => {
  const project = await Tested.create(shared.instance);
  const verdict = async (...messages) => {
    const failures = messages.map((message) => (message ? `<failure message="${message}"/>` : ""));
    const cases = failures.map((failure) => `<testcase classname="utils" name="works">${failure}</testcase>`);
    return (await project.ingest({ report: `<testsuites>${cases.join("")}</testsuites>` })).verdict;
  };
  await verdict("took 31 ms", null);
  await project.quarantine("works");
  expect([
    await verdict("took 45 ms", null),
    await verdict(null, "broke"),
    await verdict("took 9 ms", "broke"),
  ]).toEqual(["passed", "failed", "failed"]);
});

test("files tell namesakes apart, but another machine's path or a move does not", async () => {
  const project = await Tested.create(shared.instance, { "a/x.js": "", "b/x.js": "" });
  const send = (...files) => {
    const suites = files.map((file) => `<testsuite name="S" file="${file}"><testcase name="works"/></testsuite>`);
    return project.ingest({ report: `<testsuites>${suites.join("")}</testsuites>` });
  };
  await send("/ci/1/a/x.js");
  await send("/ci/1/b/x.js");
  await send("C:\\ci\\b\\x.js", "a/x.js");
  await project.change("main", { "b/x.js": null, "c/x.js": "" });
  await send("c/x.js", "a/x.js");
  expect(await project.view("states")).toHaveLength(2);
});

test.each([
  ["TestCart-20250101000000", "TestCart-20250102000000"],
  ["/ci/1/phpunit.xml", "CLI Arguments"],
  ["rspec1", "rspec2"],
  ["Chrome Headless 120.0.1 (Linux)", "Chrome Headless 121.0.7 (Linux)"],
])("the suites %s and %s are one", async (earlier, later) => {
  const project = await Tested.create(shared.instance);
  await project.ingest(report({ [earlier]: "broke" }));
  await project.quarantine("works");
  expect((await project.ingest(report({ [later]: "broke" }))).verdict).toBe("passed");
});

test("a test with no namesake keeps its history and its old mute, however it fails", async () => {
  const { project, verdict, id } = await withOldMute("shop.CartTest");
  expect([await verdict({ all: null }), await verdict({ all: "otherwise" })]).toEqual(["passed", "passed"]);
  expect(await project.view("states")).toMatchObject([{ id, group: "all", state: "muted" }]);
  expect(await project.view("executions", { test: id })).toHaveLength(3);
});

test.each([
  ["both at once", [{ Login: "Login broke", Cart: "Cart took 7 ms" }], ["failed"]],
  ["the other first", [{ Login: "Login broke", Cart: null }], ["failed"]],
  ["the other in an earlier shard", [{ Login: "Login broke" }, { Cart: null }], ["failed", "passed"]],
  ["neither at first", [{ Login: null, Cart: null }, { Login: "Login broke" }], ["passed", "failed"]],
])("an old mute ends up on the test that it was for, when %s fails", async (_name, reports, verdicts) => {
  const { project, verdict } = await withOldMute();
  for (const [index, messages] of reports.entries()) expect(await verdict(messages)).toBe(verdicts[index]);
  expect(await verdict({ Login: null, Cart: "Cart took 9 ms" })).toBe("passed");
  expect(await standing(project)).toEqual(["Cart muted", "Login enabled"]);
  expect([await verdict({ Cart: "otherwise" }), await verdict({ Login: "Cart took 9 ms" })]).toEqual([
    "passed",
    "failed",
  ]);
});

test("an old mute excuses one of two tests that fail alike", async () => {
  const { project } = await withOldMute();
  const both = report({ Cart: "Cart took 1 ms", Login: "Cart took 1 ms" });
  expect(await project.ingest({ ...both, sha: commit(2) })).toMatchObject({ verdict: "failed", muted: 1 });
});

test("a failure that a report only counts is not excused by muting the others", async () => {
  const { project } = await withOldMute();
  const xml = report({ Cart: "Cart took 1 ms" }).report.replace("<testsuites>", '<testsuites failures="1" errors="1">');
  expect(await project.ingest({ report: xml })).toMatchObject({ verdict: "failed", failed: 1, muted: 1, unlisted: 1 });
});

test("the second format keeps every test's id and state, and gives no id twice", () => {
  using db = new Db(":memory:");
  db.script(MIGRATIONS[0]);
  db.script("PRAGMA foreign_keys = OFF");
  const row = { suiteId: 1, scope: "test", firstRunId: 1, state: "muted", reason: "Slow", setAt: 5 };
  for (const name of ["kept", "deleted"]) db.insert("tests", { ...row, name });
  db.run("DELETE FROM tests WHERE name = 'deleted'");
  const before = db.all("SELECT * FROM tests");
  db.transaction(() => db.script(MIGRATIONS.slice(1).join("\n")));
  expect(db.all("SELECT * FROM tests")).toMatchObject([{ ...before[0], groupName: null }]);
  expect(db.insert("tests", { ...row, name: "new" })).toBe(3);
});
