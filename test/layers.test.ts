import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROJECT } from "./support/shell.ts";

/** A folder imports only from the rows below its own. docs/architecture.md says what each is for. */
const ROWS = [
  ["src/main.ts"],
  ["src/cli"],
  ["src/server"],
  ["views"],
  ["src/operations"],
  ["src/insight", "src/notifications", "src/imports", "src/upkeep"],
  ["src/engine"],
  ["src/coverage"],
  ["src/fleet", "src/secrets", "src/results", "src/actions", "src/test-results"],
  ["src/forge"],
  ["src/accounts"],
  ["src/github"],
  ["src/store", "src/git", "src/outbound"],
  ["src/protocol"],
  ["src/workflow"],
  ["src/common", "src/sdk", "migrations", "package.json"],
];

const RUNNER_MAY_IMPORT = ["src/common", "src/workflow", "src/protocol", "src/git"];
const WITHOUT_IO = ["src/workflow/", "src/protocol/", "src/github/", "src/engine/advance/"];

const FILES = [...new Bun.Glob("{src,runner,views}/**/*.{ts,tsx}").scanSync(PROJECT)].map((path) => {
  const text = readFileSync(join(PROJECT, path), "utf8");
  // GitHub's shapes name the types of the records that they present, from any row. They can call nothing above them.
  const code = path.startsWith("src/github/") ? text.replaceAll(/^import type [^;]+;/gm, "") : text;
  const specifiers = [...code.matchAll(/(?:from |import\(|^import )"([^"]+)"/gm)].map(([, specifier]) => specifier);
  const imports = specifiers.filter((name) => name.startsWith(".")).map((name) => join(dirname(path), name));
  return { path, text, specifiers, imports };
});

function folderOf(path) {
  return [...ROWS.flat(), "runner"].find((folder) => path === folder || path.startsWith(`${folder}/`));
}

function mayImport(from, to) {
  const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
  if (!from || !to) return false;
  if (from === to) return true;
  if (from === "runner") return RUNNER_MAY_IMPORT.includes(to);
  return to === "runner" ? from === "src/cli" : rowOf(to) > rowOf(from);
}

test.each([
  ["src/engine", "src/forge", true],
  ["src/forge", "src/engine", false],
  ["src/fleet", "src/secrets", false],
  ["runner", "src/store", false],
  ["src/server", "runner", false],
])("%s importing %s is allowed: %p", (from, to, allowed) => {
  expect(mayImport(from, to)).toBe(allowed);
});

test("every import points down the table", () => {
  const edges = FILES.flatMap(({ path, imports }) => imports.map((target) => [path, target]));
  expect(edges.length).toBeGreaterThan(100);
  expect(edges.filter(([from, to]) => !mayImport(folderOf(from), folderOf(to)))).toEqual([]);
});

test("the language, the protocol, GitHub's shapes and advance do no I/O and read no clock", () => {
  const pure = FILES.filter(({ path }) => WITHOUT_IO.some((folder) => path.startsWith(folder)));
  const offenders = pure.filter(({ text, specifiers }) => {
    return (
      specifiers.some((name) => /^(node|bun):(?!crypto)/.test(name)) ||
      /\b(fetch\(|Bun\.(file|write|spawn)|Date\.now)/.test(text)
    );
  });
  expect(offenders.map(({ path }) => path)).toEqual([]);
});

test("GitHub's shapes run no SQL and no git", () => {
  const shapes = FILES.filter(({ path }) => path.startsWith("src/github/"));
  expect(shapes.filter(({ text }) => /: (Db|App)\b|\bawait\b/.test(text)).map(({ path }) => path)).toEqual([]);
});

test("one file starts git", () => {
  expect(FILES.filter(({ text }) => /\[\s*"git",/.test(text)).map(({ path }) => path)).toEqual(["src/git/spawn.ts"]);
});

test.each([
  ["jobs", ["claims/leases.ts", "settle/job-writer.ts", "settle/missed-time.ts"]],
  ["runs", ["control/rerun.ts", "dispatch/start-run.ts", "settle/settle.ts"]],
])("only the files that docs/architecture.md lists write the rows of %s", (table, writers) => {
  const writes = new RegExp(`(UPDATE|INTO)\\s+${table}\\b|\\.(insert|update)\\(\\s*"${table}"`);
  const found = FILES.filter(({ text }) => writes.test(text)).map(({ path }) => path);
  expect(found.sort()).toEqual(writers.map((path) => `src/engine/${path}`));
});

test("nothing is kept in a WeakMap beside the App", () => {
  expect(FILES.filter(({ text }) => text.includes("WeakMap<App")).map(({ path }) => path)).toEqual([]);
});
