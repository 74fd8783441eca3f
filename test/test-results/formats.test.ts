import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KnownPaths } from "../../src/forge/reported-paths.ts";
import { locateFailure } from "../../src/test-results/failure-lines.ts";
import { readReport, readReportFile } from "../../src/test-results/formats/read.ts";
import { gather } from "../../src/test-results/gather.ts";

const read = (xml) => gather(readReport("junit", xml));
const suite = (inner) => `<testsuite name="all" tests="99">${inner}</testsuite>`;

const REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="cart">
    <testcase classname="Cart" name="größe ✓" time="0.25"/>
    <testcase classname="Cart" name="totals"><failure message="3 is not 4">at cart.js:2
at run.js:9</failure></testcase>
    <testcase classname="Cart" name="later"><skipped/></testcase>
  </testsuite>
</testsuites>`;

const utf16 = (text) => Buffer.from(text.replace(/utf-8/i, "UTF-16"), "utf16le");
const SAVINGS = {
  "as it is": (text) => text,
  "with CRLF": (text) => text.replaceAll(/\r?\n/g, "\r\n"),
  "with a byte order mark": (text) => `\uFEFF${text}`,
  "after a blank line": (text) => `\n${text}`,
  "as UTF-16": (text) => utf16(`\uFEFF${text}`),
  "as big-endian UTF-16": (text) => utf16(`\uFEFF${text}`).swap16(),
};
const readSaved = (saved) => gather(readReportFile(new Blob([saved])));

test.each(Object.entries(SAVINGS))("a report saved %s reads the same", async (_how, save) => {
  const report = await readSaved(save(REPORT));
  expect(report).toEqual(await read(REPORT));
  expect(report).toMatchObject({ isCut: false, counts: { passed: 1, failed: 1, skipped: 1, milliseconds: 250 } });
  const json = JSON.stringify([{ name: "größe", result: "passed" }], null, 2);
  expect((await readSaved(save(json))).tests).toMatchObject([{ name: "größe" }]);
});

const declaring = (encoding, name) =>
  Buffer.from(
    `<?xml version="1.0" encoding="${encoding}"?><testsuite><testcase name="${name}"/></testsuite>`,
    "latin1",
  );

test.each([
  ["Latin-1", declaring("ISO-8859-1", "\xf6"), "ö"],
  ["Shift JIS", declaring("Shift_JIS", "\x82\xa0"), "あ"],
  ["Latin-1 after UTF-8's mark", Buffer.concat([Buffer.from("\uFEFF"), declaring("ISO-8859-1", "\xc3\xb6")]), "ö"],
])("a report that declares %s is decoded", async (_encoding, saved, name) => {
  expect((await readSaved(saved)).tests).toMatchObject([{ name }]);
});

test.each([
  ["has no byte order mark", utf16(REPORT)],
  ["is not saved that way", declaring("UTF-16", "a")],
  ['unknown encoding "EBCDIC"', declaring("EBCDIC", "a")],
])("a report that cannot be decoded is refused: %s", async (cause, saved) => {
  await expect(readSaved(saved)).rejects.toThrow(cause);
});

test.each([
  ["an error", `<error>Boom\nat x</error>`, { result: "failed", message: "Boom", stack: "Boom\nat x" }],
  ["a failure that is also skipped", `<failure/><skipped/>`, { result: "failed" }],
  [
    "output that mentions a failure",
    `<system-out><![CDATA[<failure/>]]></system-out>`,
    { result: "passed", stack: "" },
  ],
  ["colour codes", `<failure message="\x1b[31mRed\x1b[0m"/>`, { message: "Red" }],
  [
    "Surefire's pass after two failures",
    `<flakyFailure message="First"><stackTrace>one</stackTrace><system-out>no</system-out></flakyFailure><flakyError/>`,
    { result: "passed", retries: 2, message: "First", stack: "one" },
  ],
  [
    "nextest's failed reruns",
    `<failure>a</failure><rerunFailure>b</rerunFailure>`,
    { result: "failed", retries: 1, stack: "a" },
  ],
  [
    "a tag",
    `<properties><property name="tag:os" value="mac"/><property name="x"/></properties>`,
    { tags: { os: "mac" } },
  ],
])("a case with %s", async (_name, inner, expected) => {
  expect((await read(suite(`<testcase name="a">${inner}</testcase>`))).tests).toMatchObject([expected]);
});

test.each([
  ["1,234.5", 1_234_500],
  ["0,5", 500],
  ["NaN", 0],
  ["-1", 0],
])("a time of %s is %d ms", async (time, milliseconds) => {
  expect((await read(suite(`<testcase name="a" time="${time}"/>`))).counts.milliseconds).toBe(milliseconds);
});

test("cases of one name are counted apart and stored together, unless their files differ", async () => {
  const inFile = (name, inner) =>
    `<testsuite name="${name}"><testcase classname="c" name="a">${inner}</testcase></testsuite>`;
  const { tests, counts } = await read(suite(inFile("x.js", "<failure/>") + inFile("x.js", "") + inFile("y.js", "")));
  expect(counts).toMatchObject({ passed: 2, failed: 1 });
  expect(tests).toMatchObject([
    { scope: "x.js › c", result: "failed" },
    { scope: "y.js › c", result: "passed" },
  ]);
});

const OUTSIDE = { name: "(outside any test)", result: "failed" };
const ctest = (message) => suite(`<testcase name="a" status="notrun"><skipped message="${message}"/></testcase>`);

test.each([
  [
    "an error under a suite",
    suite(`<error message="No class">at x</error>`),
    { ...OUTSIDE, message: "No class", stack: "at x" },
  ],
  ["a failure under the root", `<testsuites errors="1"><failure>Boom</failure></testsuites>`, OUTSIDE],
  [
    "a suite that only counts an error",
    `<testsuites errors="1"><testsuite name="s" errors="1"/></testsuites>`,
    OUTSIDE,
  ],
  ["node:test's totals", "<testsuites><!-- fail 1 --></testsuites>", OUTSIDE],
  ["a status", suite(`<testcase name="a" status="FAILED"/>`), { result: "failed" }],
  ["a failure attribute", suite(`<testcase name="a" failure="Boom"/>`), { result: "failed", message: "Boom" }],
  ["reruns alone", suite(`<testcase name="a"><rerunError message="Boom"/></testcase>`), { result: "failed" }],
  ["a program that CTest cannot find", ctest("Unable to find executable"), { result: "failed" }],
  ["a test that asks CTest to skip it", ctest("SKIP_RETURN_CODE=1"), { result: "skipped" }],
  [
    "a test still to do",
    suite(`<testcase name="a"><skipped type="todo"/><failure/></testcase>`),
    { result: "skipped" },
  ],
])("a report with %s", async (_name, xml, expected) => {
  expect(await read(xml)).toMatchObject({ tests: [expected], unlisted: 0, isCut: false });
});

test("a case inside another loses neither", async () => {
  const { counts } = await read(suite(`<testcase name="outer"><testcase name="inner"/><failure/></testcase>`));
  expect(counts).toMatchObject({ passed: 1, failed: 1 });
});

test("a declared entity stays text", async () => {
  const doctype = `<!DOCTYPE testsuite [<!ENTITY own SYSTEM "file://${import.meta.path}"><!ENTITY word "expanded">]>`;
  expect(
    await read(doctype + suite(`<testcase name="&word; &amp;"><failure>&own;</failure></testcase>`)),
  ).toMatchObject({
    isCut: false,
    tests: [{ name: "&word; &", stack: "&own;" }],
  });
});

test("cut at any point, a report keeps exactly its complete cases and says so", async () => {
  for (let length = REPORT.indexOf("<testsuite "); length < REPORT.length; length++) {
    const kept = REPORT.slice(0, length);
    const { tests, isCut } = await read(kept);
    expect([tests.length, isCut]).toEqual([kept.split(/0\.25"\/>|<\/testcase>/).length - 1, true]);
  }
});

test.each([
  ["junit", "<!DOCTYPE html><html><body>502 Bad Gateway<hr></body></html>", "an HTML page"],
  ["junit", "Bad Gateway", "not JUnit XML"],
  ["junit", "", "not JUnit XML"],
  ["junit", "<coverage/>", "starts with <coverage>"],
  ["junit", utf16(REPORT).toString(), "UTF-16"],
  ["json", "<html>", "not valid JSON"],
  ["json", `[{"name": "a", "result": "passed"}, {"name": "b", "result": "ok"}]`, "tests[1] of the report: result"],
])("%s report %# is refused with its cause", async (format, report, cause) => {
  await expect(Promise.try(() => gather(readReport(format, report)))).rejects.toThrow(cause);
});

const PATHS = new KnownPaths([
  "index.js",
  "test_top.py",
  "web/cart.test.js",
  "py/tests/test_cart.py",
  "src/shop/CartTest.java",
  "a/x.go",
  "b/x.go",
]);

test.each([
  ["at f (/ci/node_modules/jest/index.js:1:2)\nat g (C:\\ci\\web\\cart.test.js:10:21)", "web/cart.test.js:10"],
  ['File "/ci/py/tests/test_cart.py", line 24, in test', "py/tests/test_cart.py:24"],
  ["at org.junit.Assert.fail(Assert.java:57)\nat shop.CartTest.total(CartTest.java:12)", "src/shop/CartTest.java:12"],
  ["x.go:7: it could be either file", undefined],
])("the stack %j points at %p", (stack, expected) => {
  const place = locateFailure(PATHS, { stack });
  expect(place && `${place.path}:${place.line}`).toBe(expected);
});

test.each([
  ["tests.test_cart.TestTotals", "py/tests/test_cart.py"],
  ["shop.CartTest$Empty", "src/shop/CartTest.java"],
  ["test_top", "test_top.py"],
  ["test_top.TestTotals", "test_top.py"],
  ["other.CartTest", undefined],
  ["index", undefined],
])("the scope %s is in %p", (scope, file) => {
  expect(PATHS.findModule(scope)).toBe(file);
});

// JUNIT_CORPUS names a folder of other projects' reports, with their counts in expected.tsv.
const corpus = process.env.JUNIT_CORPUS;
describe.if(Boolean(corpus && existsSync(corpus)))("real reports", () => {
  const text = (name) => new TextDecoder().decode(readFileSync(join(corpus, name)));
  const rows = corpus ? text("expected.tsv").trim().split("\n").slice(1) : [];
  test.each(rows.map((row) => row.split("\t")))("%s", async (file, ...expected) => {
    for (const save of Object.values(SAVINGS)) {
      const { tests, isCut, counts } = await readSaved(save(text(file)));
      const { passed, failed, skipped } = counts;
      const flaky = tests.filter(({ result, retries }) => result === "passed" && retries > 0).length;
      expect([passed + failed + skipped, passed, failed, skipped, flaky, isCut]).toEqual([
        ...expected.map(Number),
        false,
      ]);
    }
  });
});
