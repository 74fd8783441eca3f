import { expect, test } from "bun:test";
import { join } from "node:path";
import { readTestHistory } from "../../src/imports/buildkite/test-history.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";

const shared = sharedInstance();
const SHA = "a".repeat(40);
const RUN = { commit_sha: SHA, branch: "main" };
const execution = (name, result, more) => ({ scope: "Cart", name, result, history: { duration: 4 }, ...more });

async function importInto({ instance, owner, name }, text, ...flags) {
  await Bun.write(join(instance.root, "export.json"), text);
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token };
  const args = ["import", "tests", "export.json", "--repo", `${owner}/${name}`, ...flags];
  const { stdout, stderr } = await reviewos(args, { cwd: instance.root, env });
  return stdout + stderr;
}

test("history arrives in order, in milliseconds, without the unknown, and only once", async () => {
  const repository = await shared.instance.repository();
  const lines = [
    execution("wavers", "passed", { ...RUN, run_id: "2", created_at: "2025-02-02T00:00:00Z" }),
    execution("wavers", "failed", { ...RUN, run_id: "1", created_at: "2025-02-01T00:00:00Z" }),
    execution("vague", "unknown", { ...RUN, run_id: "1" }),
  ];
  const text = `\uFEFF${lines.map((line) => JSON.stringify(line)).join("\r\n")}\r\n`;
  expect(await importInto(repository, text)).toBe(
    "tests: recorded 2 executions of 2 runs.\nDropped 1 execution with an unknown result.\nFlaky: wavers\n",
  );
  expect(await importInto(repository, text)).toContain("recorded 0 executions of 2 runs.\n2 had been recorded");
  const { runs } = await repository.get("/api/repos/tests", { view: "runs" });
  expect(runs.map(({ verdict }) => verdict)).toEqual(["passed", "failed"]);
  const { executions } = await repository.get("/api/repos/tests", { view: "executions" });
  expect(executions).toMatchObject([{ duration_ms: 4000, test: { name: "wavers", flaky: true } }]);
});

test("executions that name no commit need --sha", async () => {
  const repository = await shared.instance.repository();
  const text = JSON.stringify([execution("adds", "passed")]);
  expect(await importInto(repository, text)).toContain("Give --sha");
  expect(await importInto(repository, text, "--sha", SHA, "--branch", "main")).toContain(
    "recorded 1 execution of 1 run",
  );
});

test("an upload's tries of one test are a pass on a retry", () => {
  const failure = { failure_reason: "Timed out", failure_expanded: [{ backtrace: ["at cart.rb:9"] }] };
  const data = [execution("adds", "failed", failure), execution("adds", "passed", { location: "./cart.rb:7" })];
  const { runs } = readTestHistory("a.json", JSON.stringify({ run_env: { key: "k", ...RUN }, data }));
  const only = {
    result: "passed",
    retries: 1,
    file: "./cart.rb",
    line: 7,
    message: "Timed out",
    stack: "at cart.rb:9",
  };
  expect(runs).toMatchObject([{ id: "k", sha: SHA, branch: "main", tests: [only] }]);
});

test.each([
  ["<testsuite/>", "a.json: it is not JSON"],
  ['[{"result":"passed"}]', "a.json: execution 1: name: must not be empty"],
  ['{"name":"a","result":"passed"}\n{"name":"b","duration":"long"}', "execution 2: duration: must be a number"],
])("%s is refused", (text, message) => {
  expect(() => readTestHistory("a.json", text)).toThrow(message);
});
