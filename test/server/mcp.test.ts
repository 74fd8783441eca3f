import { expect, test } from "bun:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { script, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { cases, commit } from "../test-results/reports.ts";

const SHOP = { owner: "acme", repo: "shop" };

const shared = sharedInstance({}, async (instance) => {
  instance.startRunner();
  const repository = await instance.repository({ name: "shop" });
  await repository.finish(workflow({ count: script("seq 500; printf '\\e[31mbroken\\e[0m\\n'; exit 1") }));
  const report = cases({ adds: { result: "failed", message: "3 is not 4" }, shaky: { retries: 1 } });
  const origin = { suite: "unit", sha: commit(1), branch: "main", key: "1" };
  await repository.post("/api/repos/tests/ingest", { ...origin, format: "json", report });
});

async function connect({ token }, mode = "auto") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", shared.instance.url), { requestInit }));
  const call = async (name, fields) => {
    const { isError, content } = await client.callTool({ name, arguments: { ...SHOP, ...fields } });
    return isError ? content[0].text : JSON.parse(content[0].text);
  };
  return { client, call, [Symbol.asyncDispose]: () => client.close() };
}

test.each([
  ["legacy", /^2025-/],
  ["auto", /^2026-/],
])("the official client, negotiating as %s, reads a failure", async (mode, version) => {
  await using session = await connect(shared.instance.admin, mode);
  const { client, call } = session;
  expect(client.getNegotiatedProtocolVersion()).toMatch(version);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    ...["read_pull_request_problems", "list_findings"],
    ...["list_workflow_runs", "read_workflow_run", "read_job", "read_job_log", "read_coverage", "read_tests"],
    ...["try_change", "run_in_failed_job"],
  ]);
  expect(tools[5].inputSchema.required).toEqual(["owner", "repo", "job"]);

  const { runs } = await call("list_workflow_runs", { state: "failed" });
  const [{ id: job }] = (await call("read_workflow_run", { number: runs[0].number })).run.jobs;
  const { lines } = (await call("read_job", { job })).job.steps.find(({ state }) => state === "failed");
  expect((await call("read_job_log", { job, cursor: lines.last - 3 })).text).toStartWith("500\nbroken\n");

  const { executions } = await call("read_tests", { view: "executions", result: "failed" });
  expect(executions).toMatchObject([{ message: "3 is not 4" }]);
  expect((await call("read_tests", { view: "states", state: "flaky" })).states).toMatchObject([{ name: "shaky" }]);
});

test("a log read by its cursor has each line once", async () => {
  await using session = await connect(shared.instance.admin);
  const pages = [await session.call("read_job_log", { job: 1 })];
  while (pages.at(-1).next) pages.push(await session.call("read_job_log", { job: 1, cursor: pages.at(-1).next }));
  const whole = await shared.instance.admin.get("/api/repos/workflow-runs/log", { ...SHOP, job: 1 });
  expect(pages).toHaveLength(3);
  expect(pages.map(({ text }) => text).join("")).toBe(Bun.stripANSI(whole));
});

test("a tool can do what its token can, and no more", async () => {
  const { admin, anonymous } = shared.instance;
  await using narrow = await connect(admin.withToken({ scopes: { actions: "read" } }));
  expect((await narrow.call("list_workflow_runs")).runs).toHaveLength(1);
  expect(await narrow.call("read_job_log", { job: 1 })).toBe("The token lacks the scope actions_logs:read.");
  expect(await narrow.call("read_workflow_run", { number: "one" })).toBe("number: must be a number");
  for (const outsider of [anonymous, shared.instance.user("stranger")]) {
    await using session = await connect(outsider);
    expect(await session.call("read_tests")).toStartWith("There is no repository acme/shop");
  }
  await expect(connect({ token: "rvo_wrong" }, "legacy")).rejects.toThrow("The token is not valid");
});

test("a change can be tried, but only with a token that could push it", async () => {
  const files = [{ path: ".github/workflows/ci.yml", content: workflow({ count: script("echo mended") }) }];
  await using reading = await connect(shared.instance.admin.withToken({ scopes: { actions: "write" } }));
  expect((await reading.client.listTools()).tools.map(({ name }) => name)).not.toContain("try_change");

  await using session = await connect(shared.instance.admin);
  const [{ number }] = (await session.call("try_change", { base: "main", files })).runs;
  const ended = async () => {
    const { run } = await session.call("read_workflow_run", { number });
    return run.finished_at && run;
  };
  expect(await until("the try", ended)).toMatchObject({ state: "succeeded", tried: true });
});
