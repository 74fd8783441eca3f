import { afterAll, afterEach, beforeAll, beforeEach, expect, spyOn, test } from "bun:test";
import { setEmail } from "../../src/accounts/users.ts";
import { HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { startMailbox } from "../support/mailbox.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { until } from "../support/shell.ts";

let mailbox, instance, runner, reader;
beforeAll(async () => {
  mailbox = await startMailbox();
});
beforeEach(async () => {
  mailbox.messages.length = 0;
  instance = await Instance.start({ smtp_url: mailbox.url });
  runner = await instance.stubRunner({ isolation: "sandbox" });
  reader = instance.user("reader");
});
afterEach(() => instance.stop());
afterAll(() => mailbox.stop());

const TWO_JOBS = { build: {}, deploy: {} };

/** A repository with a workflow named CI that runs on demand, as its administrator and as somebody who can read it. */
async function setUp(jobs = TWO_JOBS, on = ["workflow_dispatch"], options = {}) {
  const text = JSON.stringify({ name: "CI", ...JSON.parse(workflow(on, jobs)) });
  const project = await Project.create(instance, { [WORKFLOW]: text }, options);
  const reading = await project.withMember(reader, "read");
  async function run(outcomes, ref) {
    await project.post("/api/repos/workflows/dispatch", { workflow: "ci.yml", ref });
    await runner.drain(outcomes);
    await instance.quiet();
  }
  return { project, reading, run, follow: (rule) => reading.post("/api/repos/notification-rules", rule) };
}

/** Oldest first. */
async function titles(caller = reader) {
  await instance.quiet();
  return (await caller.get("/api/notifications")).notifications.map(({ title }) => title).reverse();
}

const BROKEN = { deploy: "failed" };

test.each([
  ["failure", [{}], ["CI #2 failed on main"]],
  [
    "success",
    [{ outcome: "success" }],
    ["CI #1 succeeded on main", "CI #3 succeeded on main", "CI #4 succeeded on main"],
  ],
  ["recovery, which a first success is not", [{ outcome: "recovery" }], ["CI #3 recovered on main"]],
  ["the recovery of one job", [{ outcome: "recovery", job: "dep*" }], ['"deploy" in CI #3 recovered on main']],
  ["a job that never broke", [{ outcome: "recovery", job: "build" }, { job: "build" }], []],
  ["another branch", [{ branch: "release/*" }], []],
  [
    "overlapping rules",
    [{ workflow: "CI" }, { workflow: "*.yml", job: "deploy" }, { workflow: WORKFLOW }],
    ['"deploy" in CI #2 failed on main'],
  ],
])("over a pass, a failure and two passes, a rule for %s", async (_name, rules, expected) => {
  const { run, follow } = await setUp();
  for (const rule of rules) await follow(rule);
  for (const outcomes of [{}, BROKEN, {}, {}]) await run(outcomes);
  expect(await titles()).toEqual(expected);
  expect(await titles(instance.admin)).toEqual(["CI #2 failed on main"]);
});

test("a re-run that passes is a recovery, and another branch's pass is not", async () => {
  const { project, run, follow } = await setUp();
  await follow({ outcome: "recovery" });
  await project.change("topic", { "a.txt": "a\n" });
  await run(BROKEN);
  await run({}, "topic");
  await project.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "failed" });
  await runner.drain();
  expect(await titles()).toEqual(["CI #1 recovered on main"]);
});

test("a rule names a real workflow, and only an administrator signs others up", async () => {
  const { project, reading, follow } = await setUp();
  instance.user("outsider");
  await expect(follow({ workflow: "cl.yml" })).rejects.toThrow('Did you mean "ci.yml"?');
  await expect(follow({ user: "acme" })).rejects.toThrow("403");
  await expect(project.post("/api/repos/notification-rules", { user: "outsider" })).rejects.toThrow("cannot see");
  const { rule } = await project.post("/api/repos/notification-rules", {});
  await project.post("/api/repos/notification-rules", { user: "reader" });
  expect((await reading.get("/api/repos/notification-rules")).rules).toMatchObject([{ user: "reader" }]);
  await expect(reading.post("/api/repos/notification-rules/delete", { rule: rule.id })).rejects.toThrow("404");
});

test("a job's notify key is one message for the run, in which a failure wins, and never reaches an outsider", async () => {
  const outsider = instance.user("outsider");
  const reviewos = { notify: ["reader", "outsider", "nobody"] };
  const { run, follow } = await setUp({ build: { reviewos }, deploy: { needs: "build", reviewos } });
  await follow({ outcome: "always" });
  await run({});
  await run(BROKEN);
  expect(await titles()).toEqual(['"build" in CI #1 succeeded on main', '"deploy" in CI #2 failed on main']);
  expect(instance.app.db.column("SELECT userId FROM notifications")).not.toContain(outsider.account.id);
});

test("a fork's pull request notifies nobody, whichever event it starts a run by", async () => {
  const jobs = { deploy: { reviewos: { notify: ["reader"] } } };
  const { project, follow } = await setUp(jobs, ["pull_request", "pull_request_target"], { isPrivate: false });
  await project.change("main", {
    ".github/workflows/after.yml": workflow({ workflow_run: { workflows: ["CI"], types: ["completed"] } }, jobs),
  });
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  await follow({ outcome: "always" });
  const stranger = instance.user("stranger");
  await (await project.forkedBy(stranger)).change("topic", { "a.txt": "a\n" });
  await project.as(stranger).post("/api/repos/pulls", { title: "Offer", head: "stranger:topic" });
  for (let ended = 0; ended < 4; ended++) await runner.report(await runner.claim(30), "failed");
  expect(await titles()).toEqual([]);
});

test("a gate tells whoever started the run, an environment its reviewers, and both those with a rule", async () => {
  const gate = { "runs-on": undefined, steps: undefined, reviewos: { block: "Ship it?" } };
  const { project, run, follow } = await setUp({ hold: gate, deploy: { environment: "production" } });
  const approver = instance.user("approver");
  await project.withMember(approver);
  await project.post("/api/repos/environments", { name: "production", reviewers: ["approver"] });
  await follow({ outcome: "gate" });
  await run({});
  const [hold, deploy] = ["hold", "deploy"].map((name) => `"${name}" in CI #1 is waiting for approval on main`);
  expect([await titles(instance.admin), await titles(approver), (await titles()).sort()]).toEqual([
    [hold],
    [deploy],
    [deploy, hold],
  ]);
});

test("once a gate is decided or given up, it says so to everybody who was asked", async () => {
  const gate = { "runs-on": undefined, steps: undefined, reviewos: { block: "Ship it?" } };
  const deploy = { environment: "production" };
  const { project, run, follow } = await setUp({ a: gate, b: gate, c: gate, d: deploy, e: deploy, f: deploy });
  const [ada, bob] = [instance.user("ada"), instance.user("bob")];
  const asAda = await project.withMember(ada);
  await project.withMember(bob);
  await project.post("/api/repos/environments", { name: "production", reviewers: ["ada", "bob"], wait_minutes: 5 });
  await follow({ outcome: "gate" });
  await run({});
  const decide = (as, job, decision) => as.post("/api/repos/workflow-runs/approve", { number: 1, job, decision });
  await expect(decide(project, "d", "approve")).rejects.toThrow("403");
  for (const [job, decision] of Object.entries({ a: "approve", b: "reject", d: "approve", e: "reject" })) {
    await decide(asAda, job, decision);
  }
  await project.post("/api/repos/workflow-runs/cancel-job", { number: 1, job: "c" });

  const said = Object.entries({
    a: "was approved by ada",
    b: "was rejected by ada",
    c: "was cancelled",
    d: "was approved by ada",
    e: "was rejected by ada",
    f: "is waiting for approval",
  }).map(([job, words]) => `"${job}" in CI #1 ${words} on main`);
  expect((await titles()).sort()).toEqual(said);
  expect((await titles(bob)).sort()).toEqual(said.slice(3));
  expect([(await ada.get("/api/notifications")).unread, (await bob.get("/api/notifications")).unread]).toEqual([1, 3]);

  await project.post("/api/repos/environments/delete", { name: "production" });
  expect((await titles(bob)).sort()).toEqual([said[3], said[4], '"f" in CI #1 is no longer waiting on main']);
});

test("mentions, assignments, reviews and merges reach the others once, and nobody outside", async () => {
  const { project, reading } = await setUp();
  const outsider = instance.user("outsider");
  const pull = await project.propose("topic", { "a.txt": "a\n" }, { body: "`@reader` me@reader.example @outsider" });
  expect(await titles()).toEqual([]);
  await project.post("/api/repos/issues/update", { number: 1, assignees: ["reader"] });
  const { comment } = await project.post("/api/repos/issues/comments", { number: 1, body: "@Reader, look" });
  await project.post("/api/repos/issues/comments/update", { comment: comment.id, body: "@reader, look!" });
  await reading.review(pull, "changes_requested");
  await project.merge(pull);
  const about = (...deeds) => deeds.map((deed) => `${deed} #1: Add topic`);
  expect(await titles()).toEqual(about("acme assigned you to", "acme mentioned you in", "acme merged"));
  expect(await titles(instance.admin)).toEqual(about("reader requested changes to"));
  expect(await titles(outsider)).toEqual([]);
});

test("an edit tells only those whom it newly names", async () => {
  const { project, reading } = await setUp();
  await reading.post("/api/repos/issues", { title: "Mine", body: "I (@reader) will do it" });
  await project.post("/api/repos/issues/update", { number: 1, title: "Ours" });
  expect(await titles()).toEqual([]);
});

const mailIsDone = () =>
  until("the mail", () => !instance.app.db.get("SELECT 1 FROM notifications WHERE mailDueAt NOT NULL"));

test("without script: choose mail, add a rule, get both, and open the notification", async () => {
  const { project, run } = await setUp();
  setEmail(instance.app.db, reader.account, "reader@example.com");
  const visitor = await reader.browse();
  await visitor.open("/settings/notifications");
  await visitor.press("Save", { runs: "true" });
  await visitor.open(`${project.path}/notifications`);
  expect((await visitor.press("Add the rule", { branch: "main" })).text).toContain(
    "Tell reader when any workflow fails",
  );
  await run(BROKEN);
  await project.post("/api/repos/issues", { title: "<marquee>", body: "@reader <marquee>" });
  await mailIsDone();
  expect(mailbox.messages).toMatchObject([{ to: ["reader@example.com"] }]);
  expect(mailbox.messages[0].text).toContain(`Subject: [acme/${project.name}] CI #1 failed on main`);
  expect(mailbox.messages[0].text).toContain(`${instance.url}${project.path}/run/1`);

  expect((await visitor.open("/inbox")).html).not.toContain("<marquee");
  const { path, text } = await visitor.press("CI #1 failed on main");
  expect([path, text]).toEqual([`${project.path}/run/1`, expect.stringContaining("Inbox 1")]);
  await visitor.open("/inbox");
  expect((await visitor.press("Mark all as read")).text).toContain("Nothing unread");
});

test("mail that could not go is sent after a restart, except to somebody who has lost access meanwhile", async () => {
  const { project, run, follow } = await setUp();
  await follow({});
  for (const caller of [reader, instance.admin]) {
    setEmail(instance.app.db, caller.account, `${caller.name}@example.com`);
    await caller.post("/api/notifications/mail", { runs: true });
  }
  using _quiet = spyOn(console, "error").mockImplementation(() => {});
  using busy = Bun.listen({
    hostname: "127.0.0.1",
    port: 0,
    socket: { open: (socket) => void socket.end("421 Busy\r\n"), data() {} },
  });
  instance.app.settings.smtp_url = `smtp://127.0.0.1:${busy.port}`;
  await run(BROKEN);
  await until(
    "both first tries",
    () => instance.app.db.all("SELECT 1 FROM notifications WHERE mailTries = 1").length === 2,
  );

  await project.post("/api/repos/collaborators/remove", { user: "reader" });
  await instance.restart();
  await instance.passTime(HOUR);
  await mailIsDone();
  expect(mailbox.messages).toMatchObject([{ to: ["acme@example.com"] }]);
  expect(await reader.get("/api/notifications")).toMatchObject({ notifications: [], unread: 0 });
});
