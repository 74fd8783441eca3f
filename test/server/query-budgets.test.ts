// A list costs the same number of SQL statements whether it has few rows or many.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { countQueries } from "../support/queries.ts";
import { job, runnerFor, workflow } from "../support/scene.ts";
import { ToolkitJob } from "../support/toolkit.ts";

const FEW = 2;
const MANY = 7;

/** Each address, and the most statements that it may take. `@` is the repository's path. */
const BUDGETS = {
  "/api/repos": 4,
  "/api/repos?runs=5": 6,
  "/api/notifications": 4,
  "/api/instance/users": 3,
  "/api/instance/audit": 3,
  "/api/instance/fleet": 14,
  "/api/repos/audit": 4,
  "/api/repos/workflows": 6,
  "/api/repos/workflow-runs": 4,
  "/api/repos/workflow-runs/show?number=$number": 8,
  "/api/repos/workflow-runs/graph?number=$number": 6,
  "/api/repos/workflow-runs/summary?number=$number": 9,
  "/api/repos/workflow-runs/artifacts?number=$number": 7,
  "/api/repos/artifacts": 5,
  "/api/repos/caches": 5,
  "/api/repos/checks?sha=main&summaries=true": 7,
  "/api/repos/annotations?sha=main": 12,
  "/api/repos/commits": 6,
  "/api/repos/refs?kind=branch": 4,
  "/api/repos/refs/matching": 4,
  "/api/repos/deployments": 4,
  "/api/repos/environments": 4,
  "/api/repos/webhooks": 5,
  "/api/repos/webhooks/deliveries?webhook=$webhook": 6,
  "/api/repos/notification-rules": 4,
  "/api/repos/tests": 5,
  "/api/repos/tests?view=runs": 4,
  "/api/repos/tests?view=executions": 8,
  "/api/repos/tests?view=states": 7,
  "/api/v3/repos@/actions/runs": 11,
  "/api/v3/repos@/actions/runs?status=in_progress": 11,
  "/api/v3/repos@/actions/runs/$run/jobs": 8,
  "/api/v3/repos@/actions/runs/$run/artifacts": 15,
  "/api/v3/repos@/actions/workflows": 7,
  "/api/v3/repos@/actions/artifacts": 7,
  "/api/v3/repos@/actions/caches": 7,
  "/api/v3/repos@/commits": 7,
  "/api/v3/repos@/commits/main/check-runs": 10,
  "/api/v3/repos@/commits/main/statuses": 7,
  "/api/v3/repos@/branches": 7,
  "/api/v3/repos@/tags": 6,
  "/api/v3/repos@/git/refs": 7,
  "/api/v3/repos@/deployments": 7,
  "/api/v3/repos@/environments": 6,
  "/api/v3/user/repos": 6,
  "/api/v3/search/repositories?q=n": 5,
  "/": 22,
  "/inbox": 6,
  "@": 25,
  "@/runs": 11,
  "@/run/$number": 55,
  "@/run/$number?view=summary": 48,
  "@/workflows": 11,
  "@/commits": 13,
  "@/commit/main": 21,
  "@/branches": 7,
  "@/tags": 7,
  "@/tests": 36,
  "@/deployments": 7,
};

/** A server with `size` of everything. */
async function furnish(size) {
  const instance = await Instance.start({ lease_seconds: 86_400, outbound_allow: ["127.0.0.1"] });
  const owner = instance.user("owner");
  const repository = await owner.repository();
  const post = (path, fields) => repository.post(`/api/repos/${path}`, fields);
  const names = Array.from({ length: size }, (_, index) => `n${index}`);
  const { webhook } = await post("webhooks", { url: `${instance.url}/healthz`, events: ["push"] });

  for (const name of names) {
    instance.user(name);
    await instance.admin.post("/api/instance/fleet", { operation: "create-pool", pool: name });
    const other = await owner.repository({ name });
    await other.post("/api/repos/forks", { name: `${name}-fork` });
    await other.post("/api/repos/collaborators", { user: "acme", role: "write" });
    await other.as(instance.admin).post("/api/repos/issues", { title: name, body: "@owner" });
    await post("environments", { name });
    await post("webhooks", { url: `${instance.url}/healthz`, events: ["release"] });
    await post("notification-rules", { branch: name, user: "owner" });
    await repository.push({ [name]: name }, { ref: `refs/heads/${name}` });
    await repository.git("push", "--quiet", repository.remote, `HEAD:refs/tags/${name}`);
  }
  const jobs = Object.fromEntries(names.map((name) => [name, job()]));
  const files = Object.fromEntries(names.map((name) => [`.github/workflows/${name}.yml`, workflow(jobs)]));
  const sha = await repository.push(files);

  let claimed;
  for (const name of names) {
    claimed = await ToolkitJob.claim(await runnerFor(repository));
    const steps = [{ number: 1, name, state: "succeeded", summary: name }];
    const annotations = [{ number: 0, level: "warning", message: name }];
    await claimed.runner.send("logs", claimed.assignment.credential, { chunk: 0, blocks: [], steps, annotations });
    await claimed.upload(name, name);
    await claimed.save(name, name);
    await post("checks", { sha, name, state: "succeeded", annotations: [{ level: "warning", message: name }] });
    await post("checks", { sha, name, state: "succeeded", kind: "status" });
    await post("deployments", { environment: name, ref: name });
    const report = names.map((each) => ({ name: each, result: "failed", file: "README.md", line: 1 }));
    await post("tests/ingest", { suite: name, sha, branch: "main", key: name, format: "json", report });
  }
  const { id: run, number } = await repository.run(claimed.number);
  return { instance, owner, repository, visitor: await owner.browse(), values: { run, number, webhook: webhook.id } };
}

let worlds;
beforeAll(async () => {
  worlds = [await furnish(FEW), await furnish(MANY)];
});
afterAll(() => Promise.all(worlds.map(({ instance }) => instance.stop())));

async function read({ instance, owner, repository, visitor, values }, template) {
  const address = template.replace("@", repository.path).replace(/\$(\w+)/g, (_, name) => values[name]);
  if (!address.startsWith("/api/")) return expect((await visitor.open(address)).status).toBe(200);
  const url = new URL(address, instance.url);
  const own = address.startsWith("/api/repos/") ? { owner: repository.owner, repo: repository.name } : {};
  const caller = address.startsWith("/api/instance/") ? instance.admin : owner;
  return caller.get(url.pathname, { ...Object.fromEntries(url.searchParams), ...own });
}

test.each(Object.entries(BUDGETS))(
  "%s takes at most %d statements, for few rows and for many",
  async (template, budget) => {
    const counts = [];
    for (const world of worlds) counts.push(await countQueries(world.instance, () => read(world, template)));
    expect(counts[1]).toBe(counts[0]);
    expect(counts[1]).toBeLessThanOrEqual(budget);
  },
);

test("a numbered page has the exact total, and links to the last", async () => {
  const { instance, owner, repository } = worlds[1];
  const api = `/api/v3/repos${repository.path}`;
  const runs = await owner.request("GET", `${api}/actions/runs`, { per_page: 3, page: 2 });
  const link = (page, relation) => `<${instance.url}${api}/actions/runs?per_page=3&page=${page}>; rel="${relation}"`;
  expect(runs.headers.get("link")).toBe(
    [link(3, "next"), link(3, "last"), link(1, "prev"), link(1, "first")].join(", "),
  );
  const numbered = [4, 3, 2].map((run_number) => ({ run_number }));
  expect(await runs.json()).toMatchObject({ total_count: MANY, workflow_runs: numbered });

  for (const [list, last] of Object.entries({ commits: MANY + 2, tags: MANY, branches: MANY + 1 })) {
    const { headers } = await owner.request("GET", `${api}/${list}`, { per_page: 1 });
    expect(headers.get("link")).toContain(`page=${last}>; rel="last"`);
    expect(await owner.get(`${api}/${list}`, { page: 1e15 })).toEqual([]);
  }
  const own = await repository.get("/api/repos/workflow-runs", { limit: 3, page: 3 });
  expect(own).toMatchObject({ runs: [{ number: 1 }], total: MANY, next: null });
});

test("a repository's latest runs come with it only for a caller who may read runs", async () => {
  const { owner, repository } = worlds[1];
  const runsFor = async (caller) => {
    const { repositories } = await caller.get("/api/repos", { runs: 2 });
    return repositories.find(({ name }) => name === repository.name).runs.map(({ number }) => number);
  };
  expect(await runsFor(owner)).toEqual([MANY, MANY - 1]);
  expect(await runsFor(owner.withToken({ scopes: { contents: "read" } }))).toEqual([]);
});
