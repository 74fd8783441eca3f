// Reading SARIF. The reader is called here in this process, and the other files' tests reach it through the server.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { replaceLines } from "../../src/git/replace-lines.ts";
import { editsFor } from "../../src/results/findings/sarif/fixes.ts";
import { readSarif } from "../../src/results/findings/sarif/read.ts";
import { lastLineOf } from "../../src/results/fixes/edits.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { location, recorded, SCANNED, sarif } from "./reports.ts";

let folder;
beforeAll(async () => {
  folder = await scratchFolder();
  await writeFiles(folder.path, { ...SCANNED, "cart.js": "top\n", "my file.txt": "one\n" });
  await sh(["sh", "-c", "git init --quiet && git add --all && git commit --quiet --message Start"], {
    cwd: folder.path,
  });
});
afterAll(() => folder[Symbol.asyncDispose]());

async function read(report, options) {
  const usual = { directory: folder.path, sha: "HEAD", names: ["a.sarif"], fixablePaths: Object.keys(SCANNED) };
  const items = await Array.fromAsync(readSarif(Buffer.from(report), { ...usual, ...options }));
  const each = (kind) => items.flatMap((item) => item[kind] ?? []);
  return { scans: each("scan"), rules: each("rule"), results: each("result") };
}

function applied(text, edits) {
  const replacements = edits.map((edit) => ({ first: edit.line, last: lastLineOf(edit), lines: edit.added }));
  return replaceLines(Buffer.from(text), replacements).toString();
}

test.each([
  ["zizmor", /(?<warning>\d+) medium, (?<error>\d+) high/, ".github/workflows/greet.yml"],
  ["ruff", /Found (?<error>\d+) errors/, "shop/cart.py"],
  ["eslint", /\((?<error>\d+) errors, (?<warning>\d+) warnings/, "web/cart.js"],
])("%s's report has the totals that it printed itself", async (tool, totals, path) => {
  const { results } = await read(recorded(`${tool}.sarif`));
  const counted = Object.entries(Object.groupBy(results, ({ level }) => level)).map(([level, all]) => [
    level,
    String(all.length),
  ]);
  expect(Object.fromEntries(counted)).toEqual({ ...totals.exec(recorded("totals.txt")).groups });
  expect(new Set(results.map((result) => `${result.path} ${result.isInTree}`))).toEqual(new Set([`${path} 1`]));
  expect(new Set(results.map(({ exactKey }) => exactKey)).size).toBe(results.length);
});

test("ruff's fixes do what ruff --fix does, and one whose columns follow an emoji is left out", async () => {
  const { results, rules } = await read(recorded("ruff.sarif"));
  const fixed = results.filter(({ fix }) => fix);
  expect(fixed.map(({ rule }) => rules[rule].name)).toEqual(["F401", "F841"]);
  expect(
    applied(
      SCANNED["shop/cart.py"],
      fixed.flatMap(({ fix }) => fix.edits),
    ),
  ).toBe(recorded("ruff-fixed.py"));
  expect(rules[0].help).toStartWith("## What it does");
});

const at = (startLine, startColumn, endLine, endColumn) => ({ startLine, startColumn, endLine, endColumn });

test.each(
  [
    ["part of a line", "let a;\n", [[at(1, 1, 1, 4), "const"]], "const a;\n"],
    ["a whole line, which keeps its break", "a\r\nb\r\n", [[{ startLine: 1 }, "c"]], "c\r\nb\r\n"],
    ["the last line and its break", "a\nb\n", [[at(2, 1, 3, 1), ""]], "a\n"],
    ["a break, joining two lines", "a\nb\n", [[at(1, 2, 2, 1), ""]], "ab\n"],
    ["nothing, at the end of the file", "a", [[at(1, 2, 1, 2), "\n"]], "a\n"],
    [
      "two places in a line, and one below",
      "a b\nc\nd\n",
      [
        [at(1, 3, 1, 4), "y"],
        [at(3, 1, 3, 2), "z"],
        [at(1, 1, 1, 2), "xx"],
      ],
      "xx y\nc\nz\n",
    ],
    ["after a byte order mark", "\ufeffab\n", [[at(1, 1, 1, 2), "x"]], "\ufeffxb\n"],
    ["by offsets", "é\nab\n", [[{ charOffset: 2, charLength: 1 }, "x"]], "é\nxb\n"],
    ["by bytes", "é\nab\n", [[{ byteOffset: 3, byteLength: 1 }, "x"]], "é\nxb\n"],
    ["after an emoji, in code points", "🧾ab\n", [[at(1, 2, 1, 3), "x"]], "🧾xb\n", "unicodeCodePoints"],
    ["after an emoji, in UTF-16", "🧾ab\n", [[at(1, 3, 1, 4), "x"]], "🧾xb\n", "utf16CodeUnits"],
    [
      "ranges that overlap",
      "abc\n",
      [
        [at(1, 1, 1, 3), ""],
        [at(1, 2, 1, 4), ""],
      ],
      undefined,
    ],
    ["a line that is not there", "a\n", [[at(5, 1, 5, 2), ""]], undefined],
    ["a column that is not there", "a\n", [[at(1, 1, 1, 9), ""]], undefined],
  ].map(([name, text, changes, want, kind]) => [name, text, changes, want, kind]),
)("a fix replaces %s", (_name, text, changes, want, columnKind) => {
  const file = { path: "a", lines: text.split(/(?<=\n)/), isExact: true };
  const replacements = changes.map(([deletedRegion, inserted]) => ({
    deletedRegion,
    insertedContent: { text: inserted },
  }));
  const edits = editsFor(file, replacements, columnKind);
  expect(edits && applied(text, edits)).toBe(want);
});

test.each([
  ["./web/cart.js", {}, "web/cart.js", 1],
  ["my%20file.txt", {}, "my file.txt", 1],
  ["file:///C:/work/shop/web/cart.js", {}, "web/cart.js", 1],
  ["web\\cart.js", {}, "web/cart.js", 1],
  ["cart.js", { root: "/ci", folder: "web" }, "web/cart.js", 1],
  ["file:///ci/web/cart.js", { root: "file:///ci" }, "web/cart.js", 1],
  ["/ci/dist/cart.js", { root: "/ci" }, "dist/cart.js", 0],
  ["node_modules/shop/cart.js", {}, "node_modules/shop/cart.js", 0],
])("%s with %j is %s", async (uri, checkout, path, isInTree) => {
  const { results } = await read(sarif([{ path: uri, line: 1 }]), { ...checkout, allowsOtherPaths: true });
  expect(results).toMatchObject([{ path, isInTree }]);
});

test("what a result refers to by an index or an id is looked up, and what is no problem is left out", async () => {
  const rule = {
    id: "sql",
    messageStrings: { usual: { text: "Built from [{0}](1), in {{braces}}." } },
    helpUri: "javascript:alert(1)",
    properties: { "security-severity": "9.1" },
  };
  const found = {
    rule: { index: 0, toolComponent: { index: 0 } },
    message: { id: "usual", arguments: ["a request"] },
    locations: [{ physicalLocation: { artifactLocation: { index: 0 }, region: at(2, 1, 4, 1) } }],
    codeFlows: [{ threadFlows: [{ locations: [{ index: 0 }, { location: location("web/cart.js", 2, "sink") }] }] }],
  };
  const run = {
    tool: { driver: { name: "deep" }, extensions: [{ rules: [rule] }] },
    automationDetails: { id: "language/js/run-7" },
    originalUriBaseIds: { WEB: { uri: "web/", uriBaseId: "ROOT" }, ROOT: { uri: "file:///ci/" } },
    artifacts: [{ location: { uri: "cart.js", uriBaseId: "WEB" } }],
    threadFlowLocations: [{ location: location("shop/cart.py", 1, "source") }],
    results: [
      found,
      ...[{ kind: "pass" }, { baselineState: "absent" }, { suppressions: [{}] }].map((why) => ({ ...found, ...why })),
    ],
  };
  const { scans, rules, results } = await read(JSON.stringify({ version: "2.1.0", runs: [run] }));
  expect(scans).toMatchObject([{ category: "language/js", suppressed: 1 }]);
  expect(rules).toMatchObject([{ name: "sql", helpUrl: null }]);
  expect(results).toMatchObject([{ path: "web/cart.js", line: 2, endLine: 3, level: "warning", severity: "critical" }]);
  expect(results[0].message).toBe("Built from a request, in {braces}.");
  expect(results[0].flows[0].map(({ path, message }) => `${path} ${message}`)).toEqual([
    "shop/cart.py source",
    "web/cart.js sink",
  ]);
});

const failure = { executionSuccessful: false, toolExecutionNotifications: [{ message: { text: "Out of memory" } }] };

test.each([
  ["an empty file", " \n", "a.sarif is empty"],
  ["a file that is cut off", recorded("ruff.sarif").slice(0, 3000), "a.sarif is cut off"],
  ["a gzip that is cut off", Bun.gzipSync(recorded("ruff.sarif")).slice(0, 300), "damaged or cut off"],
  ["a tool's usual output", "cart.py:1:8: F401", "a.sarif is not valid JSON"],
  ["a tool's own JSON", '[{"code":"F401"}]', "is JSON, but not SARIF"],
  ["another version", '{"version":"1.0.0","runs":[]}', 'version must be "2.1.0"'],
  ["no runs", '{"version":"2.1.0","runs":[]}', "has no runs"],
  ["no list of results", sarif([], { results: undefined }), "no list of results"],
  ["a scan that failed", sarif([], { invocations: [failure] }), "lint did not finish its scan. Out of memory"],
  [
    "a wrong field",
    sarif([{ path: "cart.js", line: "1" }]),
    "runs.0.results.0.locations.0.physicalLocation.region.startLine must be number",
  ],
  ["paths of another project", sarif([{ path: "/srv/other.go", line: 1 }]), 'such as "/srv/other.go", matches a file'],
  ["too many results", sarif(Array(25_001).fill({ path: "cart.js" })), "over the limit of 25,000 results"],
])("%s is refused by name", async (_name, report, words) => {
  await expect(read(report)).rejects.toThrow(words);
});
