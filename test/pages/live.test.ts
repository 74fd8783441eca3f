// Every live page in Chromium: it changes under its reader, and leaves alone what they are reading and filling in.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { PAGES } from "../../src/server/pages/all.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { LiveReader, ScriptedJob, sessionCookie } from "../support/live.ts";
import { Project } from "../support/project.ts";
import { FOLDER, job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";

const shared = sharedInstance();
const world = {};

const gate = (prompt, keys) => ({ reviewos: { block: { prompt, fields: [{ key: "reason" }] } }, ...keys });

beforeAll(async () => {
  const { instance } = shared;
  const jobs = { work: job(), ask: gate("Ship?") };
  const project = await Project.create(instance, { [`${FOLDER}/ci.yml`]: workflow(jobs, { on: "pull_request" }) });
  const runner = await runnerFor(project);
  const pull = await project.propose("one", { "a.txt": "a\n" });
  await project.post("/api/repos/issues", { title: "An issue" });
  await project.post("/api/repos/issues/comments", { number: 2, body: "An early comment" });
  await project.post("/api/repos/deployments", { environment: "staging", ref: "main" });
  await instance.admin.post("/api/instance/fleet", { operation: "create-pool", pool: "main" });
  await instance.quiet();
  Object.assign(world, { instance, project, runner, pull, work: await ScriptedJob.claim(runner) });
});

const post = (path, fields) => world.project.post(`/api/repos/${path}`, fields);
const retitle = (title) => post("pulls/update", { number: 1, title });
const fleet = (fields) => world.instance.admin.post("/api/instance/fleet", fields);

/** For each live page: its address, and a change after which it shows the given word. `@` is the repository's path. */
const CHANGES = {
  "/:owner/:repo/runs": ["@/runs", (word) => world.project.propose(word, { [word]: "" })],
  "/:owner/:repo/run/:number": ["@/run/1?view=summary", (summary) => world.work.step(1, "running", { summary })],
  "/:owner/:repo/issues/:number": ["@/issues/2", (body) => post("issues/comments", { number: 2, body })],
  "/:owner/:repo/pull/:number": ["@/pull/1", (body) => post("issues/comments", { number: 1, body })],
  "/:owner/:repo/pull/:number/files": ["@/pull/1/files", retitle],
  "/:owner/:repo/pull/:number/checks": ["@/pull/1/checks", (name) => world.project.report(world.pull.head_sha, name)],
  "/:owner/:repo/pull/:number/commits": ["@/pull/1/commits", retitle],
  "/:owner/:repo/deployments": ["@/deployments", (environment) => post("deployments", { environment, ref: "main" })],
  "/:owner/:repo/queue": [
    "@/queue",
    async (word) => {
      const { number, head_sha } = await world.project.propose(word, { [word]: "" });
      await world.project.protect({ merge_queue: true, required_checks: ["outside"] });
      await world.project.report(head_sha, "outside");
      await post("merge-queue/add", { number });
    },
  ],
  "/instance/fleet": ["/instance/fleet", (pool) => fleet({ operation: "create-pool", pool })],
  "/instance/fleet/:pool": [
    "/instance/fleet/main",
    (queue) => fleet({ operation: "create-queue", pool: "main", queue }),
  ],
};

const LIVE_PAGES = PAGES.filter(({ topics }) => topics);
const addressOf = (path) => CHANGES[path][0].replace("@", world.project.path);

test("every live page is tried here", () => {
  expect(LIVE_PAGES.map(({ path }) => path).sort()).toEqual(Object.keys(CHANGES).sort());
});

test("a page that is drawn once for a role says nothing of the person for whom it was drawn", async () => {
  const writer = world.instance.user("unusual-name");
  await world.project.withMember(writer);
  const cookie = await sessionCookie(writer);
  for (const { path } of LIVE_PAGES.filter(({ isSameForRole }) => isSameForRole)) {
    using reader = await LiveReader.open(world.instance.url + addressOf(path), { cookie });
    expect([path, reader.page.includes("<main"), reader.page.includes(writer.name)]).toEqual([path, true, false]);
  }
});

/** Run in the page. Opens all that folds, changes every field, and selects the heading's text. */
function useEverything() {
  for (const summary of document.querySelectorAll("main details:not([open]) > summary")) summary.click();
  const fields = [
    ...document.querySelectorAll('main :is(input:not([type="hidden"], [type="file"]), textarea, select)'),
  ];
  for (const [index, field] of fields.entries()) {
    if (field.matches("select")) field.selectedIndex = field.length - 1;
    else if (field.matches('[type="checkbox"], [type="radio"]')) field.checked = !field.checked;
    else field.value = String(1000 + index);
  }
  fields.findLast((field) => field.checkVisibility())?.focus();
  const folds = [...document.querySelectorAll("main details")];
  const focused = document.activeElement;
  window.stateOfPage = () => ({
    fields: fields.map((field) => [field.name, field.isConnected, field.value, field.checked]),
    folds: folds.map((fold) => fold.isConnected && fold.open),
    isFocusKept: document.activeElement === focused,
    withdrawn: document.querySelectorAll(".withdrawn").length,
  });
  return window.stateOfPage();
}

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser;
  let tab;
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await openTab(browser, shared.instance.admin);
  });
  afterAll(() => browser.close());

  const shows = (text) =>
    tab.waitForFunction((wanted) => document.querySelector("main").textContent.includes(wanted), text);

  test.each(Object.keys(CHANGES))("%s is updated around what is open, typed and chosen", async (path) => {
    await tab.goto(addressOf(path));
    const before = await tab.evaluate(useEverything);
    const word = world.instance.uniqueName("news");
    await CHANGES[path][1](word);
    await shows(word);
    expect(await tab.evaluate(() => window.stateOfPage())).toEqual(before);
  });

  async function twoGates() {
    const { repository, runner } = await scene(shared);
    await repository.start(workflow({ first: gate("First?"), second: gate("Second?"), work: job() }));
    const [first] = (await repository.run(1)).jobs;
    await tab.goto(`${repository.path}/run/1`);
    await tab.getByLabel("reason").fill("my reason");
    return { repository, runner, first };
  }

  test("a gate stays on the page, with its fields, when another job fails", async () => {
    const { repository, runner } = await twoGates();
    await runner.drain({ work: "failed" });
    await tab.locator(".job-rail .state-icon.failed").waitFor();
    await tab.getByRole("button", { name: "Open the gate" }).click();
    await shows("Second?");
    const { jobs } = await repository.run(1);
    expect(jobs.map(({ state, outputs }) => [state, outputs.reason]).slice(0, 2)).toEqual([
      ["succeeded", "my reason"],
      ["paused", undefined],
    ]);
  });

  test("a gate that somebody else opens is not swapped for the next, and keeps what was typed", async () => {
    const { repository, first } = await twoGates();
    await repository.post("/api/repos/workflow-runs/approve", { number: 1, job: first.id });
    await shows("can no longer be sent");
    expect(await tab.getByLabel("reason").inputValue()).toBe("my reason");
    expect(await tab.getByRole("button", { name: "Open the gate" }).isDisabled()).toBe(true);
    expect(await tab.locator(".run-main h2").first().textContent()).toBe("first");
  });

  test("a form that an update brings can be sent", async () => {
    const { repository, runner } = await scene(shared);
    await repository.start(workflow({ work: job() }));
    await tab.goto(`${repository.path}/run/1`);
    await runner.drain({ work: "failed" });
    await tab.getByRole("button", { name: "Re-run failed" }).click();
    await shows("attempt 2");
    expect((await repository.run(1)).attempt).toBe(2);
  });

  test("an edit stays with its comment when an earlier one is deleted, and selected text stays selected", async () => {
    const { issue } = await post("issues", { title: "Talk", body: "Chosen words" });
    const comment = async (body) => (await post("issues/comments", { number: issue.number, body })).comment;
    const [earlier, later] = [await comment("Earlier"), await comment("Later")];
    await tab.goto(`${world.project.path}/issues/${issue.number}`);
    await tab.locator(`#comment-${later.id}`).getByText("Edit", { exact: true }).click();
    await tab.locator(`#comment-${later.id} textarea`).fill("Later, and longer");
    await tab.locator("#description p").first().selectText();
    await post("issues/comments/delete", { comment: earlier.id });
    await tab.locator(`#comment-${earlier.id}`).waitFor({ state: "detached" });
    expect(await tab.locator(`#comment-${later.id} textarea`).inputValue()).toBe("Later, and longer");
    expect(await tab.evaluate(() => String(getSelection()).trim())).toBe("Chosen words");
  });

  test.each(["", "/files"])("after a push, /pull/N%s says so, and its forms stay with what was read", async (end) => {
    const project = await Project.create(shared.instance, { "a.txt": "a\n" });
    const { number, head_sha: read } = await project.propose("topic", { "b.txt": "b\n" });
    await tab.goto(`${project.path}/pull/${number}${end}`);
    await project.push({ "b.txt": "unread\n" }, { ref: "refs/heads/topic" });
    await tab.getByRole("link", { name: "Load the new changes" }).waitFor();
    const sent = await tab.locator('main form [name="sha"]').evaluateAll((fields) => fields.map(({ value }) => value));
    expect(new Set(sent)).toEqual(new Set([read]));
  });

  test("an update offers a deployment's buttons only to those who may press them", async () => {
    const { repository, runner } = await scene(shared);
    await repository.post("/api/repos/environments", { name: "live", reviewers: ["acme"] });
    const { jobs } = await repository.start(
      workflow({ work: job(), ship: job({ needs: "work", environment: "live" }) }),
    );
    await tab.goto(`${repository.path}/run/1?job=${jobs[1].id}`);
    await runner.drain();
    // Whoever started the run can only reject it.
    await tab.getByRole("button", { name: "Reject" }).waitFor();
    const approve = tab.getByRole("button", { name: "Approve the deployment" });
    expect(await approve.count()).toBe(0);
    await tab.reload();
    expect(await approve.count()).toBe(0);
  });

  test("a page says so when it may no longer be followed", async () => {
    const { repository } = await scene(shared);
    await tab.goto(`${repository.path}/runs`);
    await repository.post("/api/repos/delete", { confirm: `acme/${repository.name}` });
    await tab.getByText("has stopped updating").waitFor();
  });
});
