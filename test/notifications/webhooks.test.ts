import { afterEach, beforeEach, expect, test } from "bun:test";
import { createHmac } from "node:crypto";
import { DAY, HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { workflow } from "../support/project.ts";
import { until } from "../support/shell.ts";
import { Tested } from "../test-results/reports.ts";

let instance, project, receiver, received, answer;
beforeEach(async () => {
  instance = await Instance.start({ outbound_allow: ["127.0.0.1"] });
  project = await Tested.create(instance);
  received = [];
  answer = () => new Response("thanks");
  receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const text = await request.text();
      received.push({ ...request.headers.toJSON(), text, body: JSON.parse(text), path: new URL(request.url).pathname });
      return answer(request);
    },
  });
});
afterEach(async () => {
  await instance.stop();
  await receiver.stop(true);
});

async function hook(fields) {
  return (await project.post("/api/repos/webhooks", { url: `${receiver.url}hidden-path`, secret: "s3cret", ...fields }))
    .webhook;
}

/** Waits until nothing is due, and returns the log, oldest first. */
async function settled(webhook) {
  await instance.quiet();
  await until(
    "the deliveries",
    () => !instance.app.db.get("SELECT 1 FROM webhook_deliveries WHERE dueAt <= $now", { now: instance.app.now() }),
  );
  return (await project.get("/api/repos/webhooks/deliveries", { webhook: webhook.id })).deliveries.reverse();
}

const heard = () => received.map(({ body }) => [body.event, body.action].filter(Boolean).join("."));
const bodyOf = (name) => received[heard().indexOf(name)].body;

test("every kind of event arrives signed, with its payload", async () => {
  const webhook = await hook();
  const runner = await instance.stubRunner();
  const { sha } = await project.start(workflow({ push: { branches: ["main"] } }));
  await runner.drain({ test: "failed" });
  await project.record({ shaky: "failed" });
  await project.post("/api/repos/tests/monitors", { suite: "unit", condition: "flaky", threshold: 0 });
  await project.record({ shaky: "passed" });
  await project.post("/api/repos/issues", { title: "Größe" });
  await project.review(await project.propose("topic", { "a.txt": "a\n" }), "commented");
  await project.tryPush(":topic");
  await project.post("/api/repos/releases", { tag: "v1" });
  await settled(webhook);

  for (const { text, body, ...headers } of received) {
    expect(headers["x-hub-signature-256"]).toBe(`sha256=${createHmac("sha256", "s3cret").update(text).digest("hex")}`);
    expect([headers["x-github-event"], body.repository.name]).toEqual([body.event, project.name]);
  }
  for (const kind of ["run", "job"]) {
    expect(heard().filter((name) => name.startsWith(kind))).toEqual(
      ["queued", "running", "failed"].map((state) => `${kind}:transitioned.${state}`),
    );
  }
  expect(bodyOf("push")).toMatchObject({
    ref: "refs/heads/main",
    after: sha,
    commits: [{ id: sha }],
    sender: { login: "acme" },
  });
  expect(received.filter(({ body }) => body.deleted)).toMatchObject([{ body: { ref: "refs/heads/topic" } }]);
  expect(bodyOf("job:transitioned.failed")).toMatchObject({
    job: { name: "test", state: "failed" },
    run: { number: 1 },
  });
  expect(bodyOf("test:recorded.failed").test_run).toMatchObject({ suite: "unit", failed: 1 });
  expect(bodyOf("test:flaky").tests).toMatchObject([{ name: "shaky" }]);
  expect(bodyOf("test:monitor.alarm").monitor.measured).toBe(1);
  expect(bodyOf("issues.opened").issue.title).toBe("Größe");
  expect(heard()).toContainValues([
    "ping",
    "pull_request.opened",
    "pull_request_review.submitted",
    "release.published",
  ]);
});

test("a Slack body is one escaped line, for only the actions that were asked for, and none while paused", async () => {
  const webhook = await hook({ format: "slack", events: ["issues.closed"] });
  await project.post("/api/repos/issues", { title: "<!channel> & all" });
  const set = (state) => project.post("/api/repos/issues/update", { number: 1, state });
  await set("closed");
  await settled(webhook);
  await project.post("/api/repos/webhooks/update", { webhook: webhook.id, active: false });
  await set("open");
  await set("closed");
  expect(await settled(webhook)).toHaveLength(2);
  const link = `<${instance.url}${project.path}/issues/1|acme: closed #1, &lt;!channel&gt; &amp; all>`;
  expect(received[1].body).toEqual({ text: `[acme/${project.name}] ${link}` });
});

test("a failure is tried again after a restart, as the same delivery", async () => {
  answer = () => new Response("busy", { status: 503 });
  const webhook = await hook();
  expect(await settled(webhook)).toMatchObject([{ state: "queued", tries: 1, status: 503, response: "busy" }]);
  await instance.restart();
  answer = () => new Response(null, { status: 204 });
  await instance.passTime(HOUR);
  expect(await settled(webhook)).toMatchObject([{ state: "succeeded", tries: 2 }]);
  expect(received[1]).toEqual(received[0]);
});

test.each([
  [500, 10],
  [404, 1],
  [302, 1],
])("an answer of %d ends as failed after %d tries", async (status, tries) => {
  answer = () => new Response(null, { status, headers: { location: "/elsewhere" } });
  const webhook = await hook();
  for (let days = 0; days < 12; days++) {
    await settled(webhook);
    await instance.passTime(DAY);
  }
  expect([(await settled(webhook))[0].state, received.length]).toEqual(["failed", tries]);
});

test("a receiver that hangs holds up no push, no other webhook and no shutdown", async () => {
  answer = ({ url }) => (url.endsWith("slow") ? new Promise(() => {}) : new Response());
  const slow = await hook({ url: `${receiver.url}slow` });
  await hook({ events: ["push"] });
  await project.push({ "a.txt": "a\n" });
  await until("the push to be told", () => heard().includes("push"));
  await instance.restart(() => {
    answer = () => new Response();
  });
  await instance.passTime(0);
  expect(await settled(slow)).toMatchObject(Array(2).fill({ state: "succeeded", tries: 1 }));
});

test("a private address is refused unless it is allowed, when it is saved and again when it is used", async () => {
  const webhook = await hook();
  await settled(webhook);
  instance.app.settings.outbound_allow = [];
  await expect(hook()).rejects.toThrow("403 127.0.0.1 is a private address");
  await project.post("/api/repos/issues", { title: "Bug" });
  expect((await settled(webhook))[1].response).toContain("private address");
  expect(heard()).toEqual(["ping"]);
});

test("without script: add one, see its secret once, and redeliver. Its address and secret are stored sealed", async () => {
  const visitor = await instance.admin.browse();
  await visitor.open(`${project.path}/settings/webhooks`);
  const url = `${receiver.url}hidden-path`;
  expect((await visitor.press("Add the webhook", { url, events: "pushes" })).text).toContain('Did you mean "push"?');
  const secret = (await visitor.press("Add the webhook", { url, events: "push" })).document.querySelector(
    ".notice .code",
  ).textContent;
  await settled({ id: 1 });
  const { html } = await visitor.open(`${project.path}/settings/webhooks/1`);
  const stored = ["webhooks", "audit_log"].map((table) =>
    JSON.stringify(instance.app.db.all(`SELECT * FROM ${table}`)),
  );
  expect(html + stored).not.toMatch(new RegExp(`hidden-path|${secret}`));

  await visitor.press("Redeliver");
  expect(await settled({ id: 1 })).toHaveLength(2);
  expect(received[1]).toEqual(received[0]);
  const other = await instance.repository();
  await expect(other.post("/api/repos/webhooks/redeliver", { webhook: 1, delivery: 1 })).rejects.toThrow("404");
  await expect((await project.withMember(instance.user("writer"))).get("/api/repos/webhooks")).rejects.toThrow("403");
});

test("webhooks to one host are told apart, show how they last did, and can be edited", async () => {
  answer = ({ url }) => new Response("", { status: url.endsWith("wrong") ? 404 : 200 });
  const chat = await hook({ name: "<b>Chat</b>", url: `${receiver.url}hidden-wrong` });
  await settled(await hook({ events: ["push"] }));
  const visitor = await instance.admin.browse();
  const rows = async () => {
    const { document } = await visitor.open(`${project.path}/settings/webhooks`);
    return [...document.querySelectorAll(".rows > li")].map(({ textContent }) => textContent);
  };
  expect(await rows()).toEqual([
    expect.stringMatching(/^failed<b>Chat<\/b>.*\(ping\) was answered 404/),
    expect.stringMatching(/^succeededWebhook 2.*was answered 200/),
  ]);

  await visitor.open(`${project.path}/settings/webhooks/${chat.id}`);
  await visitor.press("Save", { name: "Chat", format: "slack" });
  expect(await settled(chat)).toHaveLength(1);
  const { html } = await visitor.press("Save", { url: `${receiver.url}hidden-right` });
  await settled(chat);
  const { path, text, "x-hub-signature-256": signature } = received.at(-1);
  expect([path, signature]).toEqual([
    "/hidden-right",
    `sha256=${createHmac("sha256", "s3cret").update(text).digest("hex")}`,
  ]);
  expect((await rows())[0]).toMatch(/^succeededChat slack/);

  await project.post("/api/repos/webhooks/update", { webhook: chat.id, secret: "renewed" });
  await settled(chat);
  expect(received.at(-1).path).toBe("/hidden-right");
  expect(received.at(-1)["x-hub-signature-256"]).not.toBe(signature);
  expect(html + JSON.stringify(instance.app.db.all("SELECT * FROM audit_log"))).not.toMatch(/hidden-|renewed/);
  const moved = project.post("/api/repos/webhooks/update", { webhook: chat.id, url: "not an address" });
  await expect(moved).rejects.toThrow("422");
});

test("an event that never fires is refused, with the one that was meant", async () => {
  for (const [name, advice] of [
    ["run:transitioned.faild", 'Did you mean "failed"?'],
    ["issues.synchronize", 'Use "opened"'],
    ["push.created", 'Use "push", which has no actions.'],
    ["pull_request.merged", 'Did you mean "pull_request.closed"?'],
    ["workflow_run.complete", 'Did you mean "completed"?'],
    ["constructor", 'Use "push"'],
  ]) {
    await expect(hook({ events: [name] })).rejects.toThrow(`"${name}" is never sent. ${advice}`);
  }
});
