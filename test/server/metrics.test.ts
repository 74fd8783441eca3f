import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

async function scrape(caller = shared.instance.admin) {
  const samples = [...(await caller.get("/api/metrics")).matchAll(/^reviewos_(\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

test("requests are counted by door and status, and timed, and the disk is measured", async () => {
  const { instance } = shared;
  await (await instance.repository()).push({ large: randomBytes(500_000) });
  const before = await scrape();
  for (const path of ["/api/v3/no/such", "/api/v3/meta", "/sign-in"]) await instance.anonymous.request("GET", path);
  await (await instance.stubRunner()).claim();
  const after = await scrape();
  const rise = (name) => after[name] - before[name];
  const counted = [
    '"github",status="4xx"',
    '"github",status="2xx"',
    '"pages",status="2xx"',
    '"held",status="2xx"',
    '"git",status="2xx"',
  ];
  expect(counted.map((labels) => rise(`http_requests_total{door=${labels}}`))).toEqual([1, 1, 1, 1, 0]);
  expect(rise('http_request_duration_seconds_bucket{door="github",le="+Inf"}')).toBe(2);
  expect(rise('http_request_duration_seconds_sum{door="github"}')).toBeGreaterThan(0);
  expect(after['disk_used_bytes{part="repositories"}']).toBeGreaterThan(500_000);
  expect(after.disk_size_bytes).toBeGreaterThan(after.disk_free_bytes);
});

test("a stall and an event that keeps failing both show", async () => {
  const { instance } = shared;
  await scrape();
  Bun.sleepSync(1200);
  instance.app.db.insert("outbox", {
    repositoryId: 0,
    type: "none",
    payload: "{}",
    failures: 1,
    dueAt: Date.now() + 1e9,
  });
  const metrics = await scrape();
  expect(metrics.event_loop_longest_stall_seconds).toBeGreaterThan(0.6);
  expect([metrics.outbox_backlog, metrics.outbox_failing]).toEqual([1, 1]);
});

test("a pool's maintainer is shown only the queues", async () => {
  const { admin } = shared.instance;
  const maintainer = shared.instance.user("maintainer");
  await admin.post("/api/instance/fleet", { operation: "create-pool", pool: "own" });
  await admin.post("/api/instance/fleet", { operation: "add-maintainer", pool: "own", user: "maintainer" });
  expect(await maintainer.get("/api/metrics")).not.toMatch(/http_|disk_|outbox_/);
});
