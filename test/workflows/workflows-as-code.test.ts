import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parse } from "yaml";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { workflowJsonSchema } from "../../src/workflow/schema/json-schema.ts";
import { Person } from "../cli/terminal.ts";
import { readCases } from "../support/cases.ts";
import { Instance } from "../support/instance.ts";
import { job } from "../support/scene.ts";
import { capture, lacks, PROJECT, scratchFolder, sh, writeFiles } from "../support/shell.ts";

const SOURCE = ".github/workflows/ci.workflow.ts";
const BUILT = ".github/workflows/ci.yml";

/** The example in the manual. */
const PROGRAM = /```ts\n(.*?)```/s.exec(readFileSync(join(PROJECT, "docs/workflows-as-code.md"), "utf8"))[1];

const BY_HAND = `
name: CI
on: { push: { branches: [main] } }
jobs:
  test-api:
    runs-on: ubuntu-latest
    strategy: { matrix: { node: [22, 24] } }
    steps: [run: "scripts/test api \${{ matrix.node }}"]
  test-web:
    runs-on: ubuntu-latest
    strategy: { matrix: { node: [22, 24] } }
    steps: [run: "scripts/test web \${{ matrix.node }}"]
  approve: { needs: [test-api, test-web], reviewos: { block: Deploy? } }
  deploy: { needs: approve, runs-on: ubuntu-latest, steps: [run: scripts/deploy] }
`;

async function project(files) {
  const folder = await scratchFolder();
  await writeFiles(folder.path, files);
  const read = (path) => readFileSync(join(folder.path, path), "utf8");
  return Object.assign(new Person(folder.path), folder, { read, write: (more) => writeFiles(folder.path, more) });
}

/** `code` is its third line. */
function programWith(code, name = '"CI"') {
  return `import { defineWorkflow } from "reviewos";
type Unused = { note: "types take up lines too" };
${code}
export default defineWorkflow({ name: ${name}, on: "push", jobs: { test: ${JSON.stringify(job())} } });
`;
}

test("the same workflow written both ways gives the same rows", async () => {
  await using here = await project({ [SOURCE]: PROGRAM });
  await using instance = await Instance.start();
  expect(await here.runs("workflow build")).toBe(`Wrote ${BUILT}\n`);
  expect(parseWorkflow(here.read(BUILT)).definition).toEqual(parseWorkflow(BY_HAND).definition);

  const runner = await instance.stubRunner();
  const sql = `SELECT key, name, kind, state, json_remove(plan, '$.steps.demand.repositoryId')
               FROM jobs WHERE runId = $id ORDER BY id`;
  const rows = [];
  for (const text of [here.read(BUILT), BY_HAND]) {
    const { id } = await (await instance.repository()).start(text, { [SOURCE]: PROGRAM });
    await runner.drain();
    rows.push(instance.app.db.all(sql, { id }));
  }
  expect(rows[0]).toHaveLength(6);
  expect(rows[0]).toEqual(rows[1]);
});

test("--check fails while the YAML is missing or stale, and writes nothing", async () => {
  await using here = await project({ [SOURCE]: PROGRAM });
  const check = async () => (await here.tries("workflow build --check")).status;
  expect([await check(), existsSync(join(here.path, BUILT))]).toEqual([1, false]);
  await here.runs("workflow build");
  const asOnWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  await here.write({ [SOURCE]: asOnWindows(PROGRAM), [BUILT]: asOnWindows(here.read(BUILT)) });
  expect(await check()).toBe(0);
  await here.write({ [SOURCE]: PROGRAM.replace('"web"', '"app"') });
  expect([await check(), here.read(BUILT).includes("test-web")]).toEqual([1, true]);
});

test("a file written by hand is replaced only when it is named", async () => {
  await using here = await project({ "ci.ts": PROGRAM, [BUILT]: BY_HAND });
  expect((await here.tries("workflow build ci.ts")).stderr).toContain("was written by hand");
  await here.runs(`workflow build ci.ts --out ${BUILT}`);
  expect(here.read(BUILT)).toStartWith("# Written by `reviewos workflow build` from ../../ci.ts.");
});

test.each([
  ["const unused = Date.now();", "the clock"],
  ["const unused = new Date();", "the clock"],
  ["const { now } = Date; try { now(); } catch {}", "the clock"],
  ["performance.now();", "the clock"],
  ["const unused = Math.random();", "randomness"],
  ["crypto.randomUUID();", "randomness"],
  ['import { randomBytes } from "node:crypto"; randomBytes(4);', "randomness"],
  ["const unused = process.env.HOME;", "the environment"],
  ["if (process.env.NODE_ENV === 'production') console.log(1);", "the environment"],
  ["const unused = Bun.env.HOME;", "the environment"],
  ["const unused = import.meta.env.HOME;", "the environment"],
  ['await fetch("http://127.0.0.1:1");', "the network"],
  ['import https from "https"; https.get("https://127.0.0.1:1");', "the network"],
  ['import { readdirSync as list } from "node:fs"; list(".");', "a directory"],
  ['await (await import("node:fs/promises")).readdir(".");', "a directory"],
  ['require("fs").readdirSync(".");', "a directory"],
  ['new Bun.Glob("*").scanSync();', "a directory"],
  ['import { Glob } from "bun"; new Glob("*");', "a directory"],
  ['import { execSync } from "node:child_process"; execSync("true");', "this machine"],
])("%s is refused with its line", async (code, reads) => {
  await using here = await project({ [SOURCE]: programWith(code) });
  const { status, stderr } = await here.tries("workflow build");
  expect(stderr).toMatch(new RegExp(`^reviewos: ${SOURCE}:3:\\d+: \\S.* reads ${reads} `));
  expect([status, stderr.includes(`3 | ${code}`), existsSync(join(here.path, BUILT))]).toEqual([1, true, false]);
});

test("comments, strings, fixed dates and the repository's files are no reason to refuse", async () => {
  const code = `import list from "./list.json"; import { readFileSync } from "node:fs"; // not Date.now()
    const name = [list[0], readFileSync(import.meta.dir + "/name", "utf8"), new Date(0).getUTCFullYear(), "fetch()"];`;
  const files = { "ci.ts": programWith(code, "name.join()"), "list.json": '["api"]', name: "web" };
  await using here = await project(files);
  expect(parse(await here.runs("workflow build ci.ts --out -")).name).toBe("api,web,1970,fetch()");
});

test.each([
  ["a read in an imported file", programWith('import "./helper.ts";'), "helper.ts:2:"],
  ["a macro", programWith('import { now } from "./helper.ts" with { type: "macro" }; now();'), /macros are disabled/i],
  ["a syntax error", programWith("const = 1;"), "ci.ts:3:"],
  ["an error that is thrown", programWith('throw new Error("no packages");'), /ci\.ts:3:\d+: no packages/],
  ["no default export", "export const nothing = 1;", "export default defineWorkflow"],
  ["two jobs of one id", PROGRAM.replace('"web"', '"api"'), /ci\.ts:\d+:\d+: two jobs have the id "test-api"/],
  ["what YAML may not say", PROGRAM.replace("reviewos: {", "steps: [], reviewos: {"), 'unknown key "steps"'],
  [
    "a read that only a second build shows",
    programWith('import { readFileSync } from "fs";', 'readFileSync("/proc/sys/kernel/random/uuid", "utf8").trim()'),
    "came out differently",
  ],
])("%s is an error", async (_name, text, expected) => {
  await using here = await project({ "ci.ts": text, "helper.ts": "export const now = () => 1;\nDate.now();" });
  expect(await here.tries("workflow build ci.ts")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(expected),
  });
});

test.skipIf(lacks("node"))("the package's export runs on Node, and its types catch mistakes", async () => {
  const mistakes = ['on: "psuh"', 'on: "push", jobs: { a: { "runs-on": "x", steps: [{ rn: "make" }] } }'];
  const wrong = mistakes.map((keys) => `// @ts-expect-error\ndefineWorkflow({ ${keys} });\n`).join("");
  const released = `import type { CallJob, ControlJob, Event, Expression, Extensions, Filters, Job, RunStep, Step, StepsJob,
    Triggers, UsesStep, Workflow, WorkflowBuilder } from "reviewos";`;
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", types: [] };
  await using here = await project({ "ci.mts": PROGRAM + wrong + released, "ci.mjs": PROGRAM });
  await here.write({ "tsconfig.json": JSON.stringify({ compilerOptions, files: ["ci.mts"] }) });
  mkdirSync(join(here.path, "node_modules"));
  symlinkSync(PROJECT, join(here.path, "node_modules/reviewos"));
  const options = { cwd: here.path };
  expect(await capture([join(PROJECT, "node_modules/.bin/tsc")], options)).toMatchObject({ status: 0, stdout: "" });
  const print = 'import("./ci.mjs").then((module) => console.log(Object.keys(module.default.jobs).join()))';
  expect(await sh(["node", "--eval", print], options)).toBe("test-api,test-web,approve,deploy");
});

describe("the JSON Schema", () => {
  const fits = new Ajv({ strictTypes: false }).compile(workflowJsonSchema());

  // WORKFLOW_CORPUS names a folder of other projects' workflows.
  test("takes every workflow that the parser does", () => {
    const cwd = process.env.WORKFLOW_CORPUS;
    const paths = cwd ? [...new Bun.Glob("**/*.{yml,yaml}").scanSync({ cwd, dot: true, absolute: true })] : [];
    const own = ["actions", "extensions"].flatMap(readCases).flatMap(([, { files }]) => Object.values(files));
    const texts = [...own, ...paths.map((path) => readFileSync(path, "utf8"))].filter(
      (text) => parseWorkflow(text).definition,
    );
    expect(texts.length).toBeGreaterThan(20);
    expect(texts.filter((text) => !fits(parse(text, { maxAliasCount: -1 })))).toEqual([]);
  });

  test.each([
    [{ reviewos: { retry: { attempts: 2, backoff: "linear" } } }, true],
    [{ reviewos: { retry: { attempts: 2, backoff: "steep" } } }, false],
    [{ reviewos: { retries: 2 } }, false],
    [{ "timeout-minutes": "${{ inputs.minutes }}" }, true],
    [{ "timeout-minutes": "ten" }, false],
    [{ "runs-on": undefined }, false],
    [{ steps: [{ parallel: [{ run: "a" }, { uses: "./b" }] }, { "wait-all": null }] }, true],
    [{ steps: [{ run: "a", uses: "./b" }] }, false],
  ])("agrees with the parser that %j is valid: %p", (keys, isValid) => {
    const text = JSON.stringify({ on: "push", jobs: { test: job(keys) } });
    expect([fits(JSON.parse(text)), parseWorkflow(text).errors.length === 0]).toEqual([isValid, isValid]);
  });

  test("is served, and printed", async () => {
    await using instance = await Instance.start();
    expect(await instance.anonymous.get("/api/workflow.schema.json")).toEqual(workflowJsonSchema());
    expect(await new Person(instance.root).reads("workflow schema")).toEqual(workflowJsonSchema());
  });
});
