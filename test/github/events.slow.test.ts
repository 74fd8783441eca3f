// What workflows and webhooks are given, against GitHub's description of its webhooks.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { WEBHOOK_EVENTS } from "../../src/notifications/webhook-events.ts";
import { Project, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";
import { until } from "../support/shell.ts";
import { webhookDescription } from "./description.ts";

const TRIGGERS = [
  ...["push", "create", "delete", "pull_request", "pull_request_review", "pull_request_review_comment", "issues"],
  ...["issue_comment", "release", "workflow_dispatch", "repository_dispatch", "merge_group", "milestone", "label"],
  ...["fork", "status", "check_run", "check_suite", "deployment", "deployment_status"],
];

const shared = sharedInstance({ outbound_allow: ["127.0.0.1"] });
const [delivered, given] = [[], []];
let receiver, description, project, runner;

async function github(method, path, body) {
  const response = await project.caller.request(method, `/api/v3/repos${project.path}${path}`, body);
  expect(response.ok ? "" : `${method} ${path}: ${await response.text()}`).toBe("");
  return response.status === 204 ? undefined : response.json();
}

async function runEverything() {
  for (;;) {
    await project.instance.quiet();
    const assignment = await runner.claim();
    if (!assignment) return;
    const { event_name: event, event: payload, ref } = assignment.contexts.github;
    given.push({ event, payload, ref });
    await runner.report(assignment);
  }
}

beforeAll(async () => {
  const { instance } = shared;
  receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [headers, body] = [request.headers.toJSON(), await request.text()];
      delivered.push({ event: headers["x-github-event"], payload: JSON.parse(body), headers, body });
      return new Response();
    },
  });
  await instance.admin.post("/api/organisations", { organisation: "guild" });
  project = await Project.create(instance, undefined, { owner: "guild" });
  runner = await runnerFor(project);
  await project.post("/api/repos/webhooks", { url: receiver.url.href, secret: "hush" });
  await project.push({
    ".github/workflows/all.yml": workflow(TRIGGERS),
    ".github/workflows/after.yml": workflow({
      workflow_run: { workflows: [".github/workflows/all.yml"], types: ["completed"] },
    }),
    "old.txt": "old\n",
    "kept.txt": "1\n",
  });
  await causeEverything();
  await until("the deliveries", () => !instance.app.db.get("SELECT 1 FROM webhook_deliveries WHERE dueAt IS NOT NULL"));
  description = await webhookDescription();
});
afterAll(() => receiver.stop(true));

async function causeEverything() {
  const reviewer = await project.withMember(project.instance.user("ada"));
  const pull = await project.propose("topic", { "new.txt": "new\n", "old.txt": null, "kept.txt": "2\n" });
  const { number, head_sha: sha } = pull;
  await github("POST", "/milestones", { title: "Soon" });
  await github("PATCH", "/milestones/1", { title: "Sooner", state: "closed" });
  const issue = await github("POST", "/issues", { title: "Bug" });
  for (const each of [number, issue.number]) {
    await github("PATCH", `/issues/${each}`, { title: "Renamed", labels: ["area"], assignees: ["ada"], milestone: 1 });
    await github("PATCH", `/issues/${each}`, { labels: [], assignees: [], milestone: null });
    const comment = await github("POST", `/issues/${each}/comments`, { body: "Hello" });
    await github("PATCH", `/issues/comments/${comment.id}`, { body: "Edited" });
    await github("DELETE", `/issues/comments/${comment.id}`);
    for (const method of ["PUT", "DELETE"]) await github(method, `/issues/${each}/lock`, {});
    for (const state of ["closed", "open"]) await github("PATCH", `/issues/${each}`, { state });
  }
  for (const draft of [true, false]) await project.post("/api/repos/pulls/update", { number, draft });
  for (const method of ["POST", "DELETE"])
    await github(method, `/pulls/${number}/requested_reviewers`, { reviewers: ["ada"] });
  const { review } = await reviewer.post("/api/repos/pulls/reviews", { number, verdict: "approved" });
  await github("PUT", `/pulls/${number}/reviews/${review.id}/dismissals`, { message: "Stale" });
  const remark = await github("POST", `/pulls/${number}/comments`, { body: "Here", path: "new.txt", line: 1 });
  await github("PATCH", `/pulls/comments/${remark.id}`, { body: "There" });
  await github("DELETE", `/pulls/comments/${remark.id}`);
  await github("PATCH", "/labels/area", { new_name: "zone" });
  await github("DELETE", "/labels/zone");
  await github("POST", `/statuses/${sha}`, { state: "error", context: "outside" });
  const check = await github("POST", "/check-runs", { name: "lint", head_sha: sha });
  await github("PATCH", `/check-runs/${check.id}`, { conclusion: "neutral" });
  for (const ref of ["topic", `refs/pull/${number}/merge`]) {
    const deployment = await github("POST", "/deployments", { ref, auto_merge: false, required_contexts: [] });
    await github("POST", `/deployments/${deployment.id}/statuses`, { state: "success" });
  }
  const release = await github("POST", "/releases", { tag_name: "v1", prerelease: true });
  await github("PATCH", `/releases/${release.id}`, { body: "Notes", prerelease: false });
  await github("DELETE", `/releases/${release.id}`);
  await github("DELETE", "/git/refs/tags/v1");
  await github("POST", "/actions/workflows/all.yml/dispatches", { ref: "main" });
  await github("POST", "/dispatches", { event_type: "poke" });
  await project.forkedBy(reviewer.caller);
  await project.protect({ required_checks: ["test"], merge_queue: true });
  await project.change("topic", { "more.txt": "more\n" });
  await project.post("/api/repos/pulls/auto-merge", { number });
  await project.post("/api/repos/pulls/auto-merge/disable", { number });
  await runEverything();
  for (const deed of ["add", "remove", "add"]) await project.post(`/api/repos/merge-queue/${deed}`, { number });
  await until("the merge", async () => runEverything().then(async () => (await project.pull(pull)).merged_at));
  await project.post("/api/repos/rename", { name: "renamed" });
  await runEverything();
}

function faultsOf(samples) {
  const faults = samples.flatMap(({ event, payload }) => {
    const schema = description.schemaOf(event, payload);
    const found = schema ? description.faultsOf(schema, payload) : ["is not GitHub's"];
    return found.map((fault) => `${event} ${payload.action ?? ""}: ${fault}`);
  });
  return [...new Set(faults)];
}

const isGitHubs = (event) => !event.includes(":");
const sent = (event, action) =>
  delivered.filter((each) => each.event === event && each.payload.action === action).map(({ payload }) => payload);

test("every one of GitHub's events that a webhook can ask for arrives, signed, and fits its schema", () => {
  const samples = delivered.filter(({ event }) => isGitHubs(event) && event !== "ping");
  expect(new Set(samples.map(({ event }) => event))).toEqual(new Set(WEBHOOK_EVENTS.filter(isGitHubs)));
  expect(faultsOf(samples)).toEqual([]);
  const [{ headers, body }] = samples;
  expect(headers["x-hub-signature-256"]).toBe(`sha256=${createHmac("sha256", "hush").update(body).digest("hex")}`);
  expect(headers["x-hub-signature"]).toBe(`sha1=${createHmac("sha1", "hush").update(body).digest("hex")}`);
});

test("a job is given a payload that fits, for every event", () => {
  expect(new Set(given.map(({ event }) => event))).toEqual(new Set([...TRIGGERS, "workflow_run"]));
  expect(faultsOf(given)).toEqual([]);
});

test("a push says which files each commit changed, and which branch a tag was made on", () => {
  const pushTo = (ref) => sent("push").find((payload) => payload.ref === ref);
  const { commits, repository } = pushTo("refs/heads/topic");
  expect(commits).toMatchObject([{ added: ["new.txt"], modified: ["kept.txt"], removed: ["old.txt"], distinct: true }]);
  expect([repository.created_at, repository.pushed_at].every(Number.isInteger)).toBe(true);
  expect(pushTo("refs/tags/v1").base_ref).toBe("refs/heads/main");
  const landed = sent("push").findLast(({ ref }) => ref === "refs/heads/main");
  expect(landed.commits.map(({ distinct }) => distinct)).toEqual([false, false, true]);
});

test("a run that a pull request started is followed with its commit and its pull request", () => {
  const { workflow_run: run } = given.find(({ payload }) => payload.workflow_run?.event === "pull_request").payload;
  expect(run).toMatchObject({
    head_commit: { id: run.head_sha, message: "Change topic" },
    pull_requests: [{ number: 1 }],
  });
});

test("each job is queued, in progress and completed once, and is a check run with its own id", () => {
  const ids = (event, action) => sent(event, action).map((payload) => payload[event].id);
  const queued = ids("workflow_job", "queued").sort();
  expect(new Set(queued).size).toBe(queued.length);
  expect(ids("workflow_job", "in_progress")).toHaveLength(given.length);
  expect(ids("workflow_job", "completed").sort()).toEqual(queued);
  expect(ids("check_run", "completed")).toEqual(expect.arrayContaining(queued));
});

test("what an outside system reports keeps GitHub's words, and only that starts a workflow", () => {
  const payloads = (event) => given.filter((each) => each.event === event).map(({ payload }) => payload);
  expect(payloads("status")).toMatchObject([{ state: "error", branches: [{ name: "topic" }] }]);
  expect(payloads("check_run").map(({ action, check_run }) => [action, check_run.conclusion])).toEqual([
    ["created", null],
    ["completed", "neutral"],
  ]);
  expect(payloads("check_suite")).toHaveLength(1);
});

test("a deployment runs its own branch's workflows, and one of any other commit the default branch's", () => {
  const refs = given.filter(({ event }) => event === "deployment_status").map(({ ref }) => ref);
  expect(refs).toEqual(["refs/heads/topic", "refs/heads/main"]);
});
