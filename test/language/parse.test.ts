import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { formatProblem } from "../../src/workflow/problem.ts";
import { readCases } from "../support/cases.ts";
import { holds } from "../support/properties.ts";
import { job, workflow } from "../support/scene.ts";

const THREE_MISTAKES = `on: push
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minute: 5
    steps:
      - run: echo \${{ matrx.node }}
  deploy:
    needs: [biuld]
    runs-on: ubuntu-latest
    steps: [{ run: make }]
`;

test("every error is reported at once, each with its place and its fix", () => {
  const { errors, definition } = parseWorkflow(THREE_MISTAKES);
  expect(definition).toBeUndefined();
  expect(errors.map(({ line, column, fix }) => [line, column, fix])).toEqual([
    [5, 5, 'Did you mean "timeout-minutes"?'],
    [7, 23, 'Did you mean "matrix"?'],
    [9, 13, expect.stringContaining('Did you mean "build"?')],
  ]);
  expect(formatProblem("ci.yml", errors[2])).toContain("9 |     needs: [biuld]\n  |             ^^^^^\n");
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\uFEFF${text}`],
  ["no last newline", (text) => text.trimEnd()],
])("a file with %s gives the same errors", (_name, save) => {
  expect(parseWorkflow(save(THREE_MISTAKES)).errors).toEqual(parseWorkflow(THREE_MISTAKES).errors);
});

const aliases = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);

test.each([
  ["an empty file", "# nothing\n", "the file is empty"],
  ["UTF-16", Buffer.from(THREE_MISTAKES, "utf16le").toString(), "UTF-16"],
  ["tabs", "on: push\njobs:\n\tbuild: {}\n", "Indent with spaces"],
  ["a file over the limit", `#${"x".repeat(512 * 1024)}`, "larger than 512 KiB"],
  ["aliases that double", ["a0: &a0 x", ...aliases].join("\n"), "the file"],
  ["deep nesting", `on: ${"[".repeat(60)}${"]".repeat(60)}`, "50 levels"],
])("%s is refused", (_name, text, words) => {
  const [{ message, fix }] = parseWorkflow(text).errors;
  expect(`${message} ${fix}`).toContain(words);
});

test.each([
  ["a list", ["push", "pull_request"]],
  ["events with no value", { push: null, workflow_dispatch: null }],
  ["one branch rather than a list", { push: { branches: "main" } }],
  ["a filter that the event does not have", { push: { types: ["opened"] } }],
  ["an activity type that does not exist", { push: null, issues: { types: ["unheard-of"] } }],
])("`on` may be %s", (_name, on) => {
  const { errors, definition } = parseWorkflow(workflow({ build: job() }, { on }));
  expect(errors).toEqual([]);
  expect(definition.on.events.push).toBeDefined();
});

test("a damaged file gives a definition or errors that lie inside it, and never a crash", () => {
  const files = [...readCases("actions"), ...readCases("extensions")].flatMap(([, { files }]) => {
    return Object.entries(files).flatMap(([path, text]) => (path.includes("workflows/") ? [text] : []));
  });
  const insertions = fc.constantFrom("", "[", "{", ": ", "- ", "\n", "  ", "${{", "}}", "'", "*a", "null", "[]", "{}");
  const damage = fc.record({ at: fc.nat(), length: fc.nat(30), insertion: insertions });
  const property = fc.property(fc.constantFrom(...files), damage, (file, { at, length, insertion }) => {
    const start = at % file.length;
    const text = file.slice(0, start) + insertion + file.slice(start + length);
    const { definition, errors } = parseWorkflow(text);
    expect(definition === undefined).toBe(errors.length > 0);
    for (const { line, fix } of errors) {
      expect(line).toBeWithin(1, text.split(/\r\n?|\n/).length + 1);
      expect(fix).not.toBeEmpty();
    }
  });
  holds(property, 1500);
});

test.each([
  ["after a key", "name:\u00a0CI\non: push\njobs: {}"],
  ["as indentation", "on: push\njobs:\n\u00a0\u00a0build: {}"],
])("a no-break space %s is named", (_place, text) => {
  expect(parseWorkflow(text).errors.map(({ fix }) => fix)).toContainEqual(expect.stringContaining("no-break space"));
});
