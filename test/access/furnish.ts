// Fills a repository with one of everything that a route can name.

import ssh2 from "ssh2";
import { FIRST_OUTSIDE_ID } from "../../src/engine/reading/check-runs.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { lcov, upload as uploadCoverage } from "../coverage/reports.ts";
import { packed, sarif, sendSarif } from "../findings/reports.ts";
import { TestApp } from "../support/apps.ts";
import { job, runnerFor, script, workflow } from "../support/scene.ts";
import { ToolkitJob } from "../support/toolkit.ts";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

/** Returns the ids of what was made, and the credentials of its jobs. Every text holds `mark`. */
export async function furnish(repository, { author, writer, mark }) {
  const code = await pushCode(repository, mark);
  const { jobs, ...results } = await runJobs(repository, mark);
  const talk = await discuss(repository.as(author), repository.as(writer), code, mark);
  const ids = {
    ...code,
    ...results,
    ...talk,
    ...(await scan(repository, code, mark)),
    ...(await release(repository, code, mark)),
  };
  return { jobs, ids: { ...ids, ...(await configure(repository, author, code, mark)) } };
}

/** A public app with a key, installed on the repository with what `permissions: write-all` gives, and a deploy key. */
export async function furnishBots(repository, description, name = "thing") {
  const permissions = [
    "actions",
    "checks",
    "contents",
    "deployments",
    "issues",
    "pull_requests",
    "security_events",
  ].map((each) => `${each}=write`);
  const app = await TestApp.installedOn(repository, { name, description, permissions, public: true });
  const { public: key } = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 });
  const { key: deployKey } = await repository.post("/api/repos/keys", { key, name: description || name });
  const ids = { installation: app.installation, appKey: app.keyId, deployKey: deployKey.id };
  return {
    ids,
    app,
    token: (await app.token()).token,
    idle: (await app.token({ permissions: "metadata=read" })).token,
  };
}

async function pushCode(repository, mark) {
  const jobs = {
    done: script(mark, { name: mark }),
    live: job({ "cancel-timeout-minutes": 1000 }),
    bare: job({ permissions: {} }),
    gate: { reviewos: { block: mark } },
  };
  const on = { push: { branches: ["main"] }, workflow_dispatch: { inputs: { note: { description: mark } } } };
  const text = workflow(jobs, { name: mark, on, permissions: "write-all" });
  const sha = await repository.push({ ".github/workflows/ci.yml": text, "README.md": mark }, { message: mark });
  await repository.push({ [mark]: `${mark}\n` }, { ref: "refs/heads/topic", message: mark });
  await repository.git(
    "push",
    "--quiet",
    repository.remote,
    "HEAD:refs/heads/spare",
    `HEAD:refs/heads/${mark}`,
    `${sha}:refs/heads/release`,
    `${sha}:refs/heads/guarded`,
  );

  await uploadCoverage(repository, { sha, branch: "main" }, lcov({ "README.md": "1" }));

  const oid = Bun.SHA256.hash(mark, "hex");
  const headers = { authorization: `Bearer ${repository.caller.token}` };
  const objects = `${repository.instance.url}${repository.path}/info/lfs/objects`;
  await fetch(`${objects}/${oid}`, { method: "PUT", headers, body: mark });
  const repositoryId = findRepository(repository.instance.app.db, repository.owner, repository.name).id;
  return { sha, oid, repositoryId, readme: await repository.git("rev-parse", "HEAD:README.md"), changed: mark };
}

async function runJobs(repository, mark) {
  const runner = await runnerFor(repository, { capacity: 3 });
  const done = await ToolkitJob.claim(runner);
  const live = await ToolkitJob.claim(runner);
  const bare = await ToolkitJob.claim(runner);
  await runner.send("logs", done.assignment.credential, {
    chunk: 0,
    blocks: [{ step: 1, at: 0, kind: "output", text: `${mark}\n` }],
    steps: [{ number: 1, name: mark, state: "succeeded", summary: mark }],
    annotations: [{ number: 0, level: "warning", message: mark, title: mark, path: "README.md", line: 1 }],
  });
  await done.end();

  const artifact = await live.upload("thing", Buffer.concat([PNG, Buffer.from(mark)]), { mime_type: "image/png" });
  await live.upload(mark, mark);
  await live.save(`deps${mark}`, mark);
  await live.save("deps", mark);
  const { cacheId: upload } = await live.send("POST", "_apis/artifactcache/caches", { key: "open", version: "v" });
  await live.request("PUT", "loose-files?itemPath=loose/file", {
    body: "x",
    headers: { "content-range": "bytes 0-0/1" },
  });
  await live.send("PATCH", "_apis/pipelines/workflows/1/artifacts?artifactName=loose");
  const [{ id: cache }] = (await repository.get("/api/repos/caches")).caches;
  // So that its heartbeat is answered at once. It keeps all its rights.
  await repository.post("/api/repos/workflow-runs/cancel-job", { number: 1, job: "live" });
  const { id: run } = await repository.run(1);
  return { jobs: { runner, done, live, bare }, job: done.assignment.id, run, artifact, upload, cache };
}

/** The issue is number 1, and the open pull request 2, and a merged one 3. */
async function discuss(asAuthor, asWriter, { changed }, body) {
  await asAuthor.post("/api/repos/issues", { title: body, body });
  await asAuthor.post("/api/repos/pulls", { title: body, body, head: "topic" });
  await asWriter.post("/api/repos/milestones", { title: body, description: body });
  await asWriter.post("/api/repos/issues/update", {
    number: 1,
    milestone: 1,
    labels: ["thing", body],
    assignees: [asWriter.caller.name],
  });
  const { comment } = await asAuthor.post("/api/repos/issues/comments", { number: 1, body });
  const { comment: reply } = await asAuthor.post("/api/repos/pulls/threads", {
    number: 2,
    path: changed,
    line: 1,
    body,
  });
  const inThread = { number: 2, thread: reply.thread, body: `${body}\n\`\`\`suggestion\n${body} again\n\`\`\`` };
  const { comment: suggestion } = await asWriter.post("/api/repos/pulls/threads/reply", inThread);
  const { pending } = await asAuthor.post("/api/repos/pulls/pending", { number: 2, path: changed, line: 1, body });
  const { attachment } = await asAuthor.attach(`${body}.png`, body);
  const { review } = await asWriter.post("/api/repos/pulls/reviews", { number: 2, verdict: "approved", body });
  await asWriter.post("/api/repos/pulls", { title: "Merged", head: body, base: "release" });
  await asWriter.post("/api/repos/pulls/merge", { number: 3 });
  const [merging] = await asWriter.caller.get(`/api/v3/repos${asWriter.path}/issues/3/events`);
  const react = async (subject) => {
    return (await asAuthor.post("/api/repos/issues/reactions", { ...subject, content: "heart" })).reaction.id;
  };
  return {
    ...{ comment: comment.id, reply: reply.id, thread: reply.thread, review: review.id },
    ...{ suggestions: [suggestion.id], pending: pending.id, attachment: attachment.key },
    issueEvent: merging.id,
    reaction: await react({ number: 1 }),
    commentReaction: await react({ number: 1, comment: comment.id }),
    replyReaction: await react({ number: 2, comment: reply.id }),
  };
}

/** Two analyses of main, and one of the pull request, which has a new finding and a fix. */
async function scan(repository, { sha, changed }, mark) {
  const found = (path) => sarif([{ path, line: 1, message: mark, rule: mark }], { tool: mark, help: mark });
  await sendSarif(repository, { sha, branch: "main" }, found("README.md"));
  const { upload, analyses } = await sendSarif(repository, { sha, branch: "main" }, found("README.md"));
  const proposed = { sha: await repository.git("rev-parse", "HEAD"), pull: 2 };
  await sendSarif(repository, proposed, found(changed));
  const changes = [{ path: changed, line: 1, removed: `${mark}\n`, added: `${mark}!\n` }];
  await repository.post("/api/repos/fixes/report", { ...proposed, name: mark, changes });
  const reports = { sarif: sarif([]), packedSarif: packed(sarif([])) };
  return { ...reports, finding: 1, analysis: analyses[0].id, sarifId: upload };
}

async function release(repository, { sha }, mark) {
  const { owner, name: repo, instance, caller } = repository;
  const { tag_object: tagObject } = await repository.post("/api/repos/tag-objects", {
    tag: "v0",
    object: sha,
    message: mark,
  });
  const { release } = await repository.post("/api/repos/releases", { tag: "v1", name: mark, body: mark });
  const query = new URLSearchParams({
    owner,
    repo,
    release: release.id,
    name: "thing",
    label: mark,
    type: "text/html",
  });
  const headers = { authorization: `Bearer ${caller.token}`, "content-type": "application/octet-stream" };
  const sent = await fetch(`${instance.url}/api/repos/releases/assets?${query}`, {
    method: "POST",
    headers,
    body: mark,
  });
  return { tagObject: tagObject.sha, release: release.id, asset: (await sent.json()).asset.id };
}

async function configure(repository, author, { sha }, mark) {
  const post = (path, fields) => repository.post(`/api/repos/${path}`, fields);
  await post("update", { description: mark });
  await post("secrets", { name: "thing", value: "hidden" });
  await post("variables", { name: "thing", value: mark });
  await post("environments", { name: "thing", branches: ["main"] });
  await post("secrets", { name: "thing", value: "hidden", environment: "thing" });
  await post("variables", { name: "thing", value: mark, environment: "thing" });
  await post("environments", { name: mark });
  const { deployment } = await post("deployments", { environment: mark, ref: "main" });
  const [status] = await repository.caller.get(`/api/v3/repos${repository.path}/deployments/${deployment.id}/statuses`);
  await post("branch-protection", { branch: "main" });
  await post("branch-protection", { branch: "release", required_checks: [mark] });
  await post("branch-protection", { branch: "guarded", required_approvals: 1 });
  await post("tag-protection", { tag: "kept-*" });
  await post("tests/owners", { pattern: "thing", owned_by: mark });
  const { check } = await post("checks", { sha, name: mark, state: "succeeded", description: mark, summary: mark });
  const report = [{ name: mark, scope: mark, result: "failed", message: mark, stack: mark, tags: { [mark]: mark } }];
  const { id: testRun } = await post("tests/ingest", {
    suite: "unit",
    sha,
    branch: "main",
    key: "1",
    format: "json",
    report,
  });
  const [{ id: test }] = (await repository.get("/api/repos/tests", { view: "states" })).states;
  await post("tests/state", { test, state: "muted", reason: mark, review_on: "2999-01-01" });
  const { monitor } = await post("tests/monitors", { suite: "unit", condition: "flaky", threshold: 1 });
  const { rule } = await post("notification-rules", { branch: mark, user: author.name });
  const { webhook } = await post("webhooks", { url: `${repository.instance.url}/healthz`, events: ["test:flaky"] });
  const [{ id: delivery }] = (await repository.get("/api/repos/webhooks/deliveries", { webhook: webhook.id }))
    .deliveries;
  const deployed = { deployment: deployment.id, deploymentStatus: status.id };
  return {
    ...deployed,
    check: check.id,
    checkRun: FIRST_OUTSIDE_ID + check.id,
    testRun,
    test,
    monitor: monitor.id,
    rule: rule.id,
    webhook: webhook.id,
    delivery,
  };
}
