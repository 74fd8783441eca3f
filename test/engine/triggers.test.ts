import { describe, expect, test } from "bun:test";
import { DAY, HOUR } from "../../src/common/time.ts";
import { sweepSchedules } from "../../src/engine/dispatch/schedule.ts";
import { STARTERS } from "../../src/workflow/starters.ts";
import { FOLDER, job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();
const CI = `${FOLDER}/ci.yml`;
const startedBy = (on, keys) => workflow({ build: job() }, { on, ...keys });
const workflowsOf = async (repository) => (await repository.get("/api/repos/workflows")).workflows;

async function sceneWith(on, keys) {
  const set = await scene(shared);
  await set.repository.push({ [CI]: startedBy(on, keys) });
  return set;
}

describe("schedule", () => {
  test("fires once in a window, whatever sweeps race, and once to catch up", async () => {
    const { instance, repository, runner } = await sceneWith({ schedule: [{ cron: "0 * * * *" }] });
    const [{ scheduled_at }] = await workflowsOf(repository);
    instance.skipTime(Date.parse(scheduled_at) - instance.app.now());
    sweepSchedules(instance.app);
    await Promise.all([instance.passTime(0), instance.passTime(0)]);
    expect(await repository.runs()).toHaveLength(1);
    expect((await runner.claim()).contexts.github.event.schedule).toBe("0 * * * *");

    await instance.restart(() => instance.skipTime(10 * HOUR));
    await instance.passTime(0);
    expect(await repository.runs({ event: "schedule" })).toHaveLength(2);
    await repository.push({ [CI]: null });
  });

  test("is read in its timezone", async () => {
    const { repository } = await sceneWith({ schedule: [{ cron: "0 9 * * *", timezone: "Asia/Kolkata" }] });
    expect((await workflowsOf(repository))[0].scheduled_at).toEndWith("T03:30:00.000Z");
  });
});

describe("workflow_dispatch", () => {
  const inputs = {
    target: { type: "choice", options: ["staging", "live"], required: true },
    dry: { type: "boolean", default: true },
    count: { type: "number", default: 2 },
  };
  const sceneWithInputs = () => sceneWith({ workflow_dispatch: { inputs } }, { "run-name": "To ${{ inputs.target }}" });

  test("is started from a form made from its inputs, which keep their types", async () => {
    const { instance, repository, runner } = await sceneWithInputs();
    const visitor = await instance.admin.browse();
    await visitor.open(`${repository.path}/workflows`);
    const page = await visitor.press("Start the run", { "inputs.target": "live", "inputs.count": "5" });
    expect([page.path, page.document.querySelector("h1").textContent]).toEqual([`${repository.path}/run/1`, "To live"]);

    const { contexts } = await runner.claim();
    expect(contexts.inputs).toEqual({ target: "live", dry: true, count: 5 });
    expect(contexts.github.event.inputs).toEqual({ target: "live", dry: "true", count: "5" });
  });

  const CHOICES = { workflow_dispatch: { inputs: { target: { type: "choice", options: ["production", "staging"] } } } };
  test.each([
    ["the API", ({ repository }) => repository.post("/api/repos/workflows/dispatch", { workflow: "ci.yml" })],
    [
      "the page",
      async ({ instance, repository }) => {
        const visitor = await instance.admin.browse();
        await visitor.open(`${repository.path}/workflows`);
        await visitor.press("Start the run");
      },
    ],
  ])("leaves a choice empty that %s leaves out", async (_door, dispatch) => {
    const made = await sceneWith(CHOICES);
    await dispatch(made);
    const { contexts } = await made.runner.claim();
    expect([contexts.inputs, contexts.github.event.inputs]).toEqual([{ target: "" }, { target: "" }]);
  });

  test("refuses what the workflow does not take", async () => {
    const { repository } = await sceneWithInputs();
    const dispatch = (fields) => repository.post("/api/repos/workflows/dispatch", { workflow: "ci.yml", ...fields });
    await expect(dispatch({})).rejects.toThrow('"target" is required');
    await expect(dispatch({ inputs: { target: "moon" } })).rejects.toThrow("staging");
    await expect(dispatch({ ref: "nowhere" })).rejects.toThrow('no branch or tag "nowhere"');
    await expect(dispatch({ workflow: "cl.yml" })).rejects.toThrow('Did you mean "ci.yml"?');
    expect(await repository.runs()).toEqual([]);
  });
});

test("repository_dispatch starts the workflows that list its type", async () => {
  const { repository, runner } = await sceneWith({ repository_dispatch: { types: ["deploy"] } });
  const send = (type) => repository.post("/api/repos/dispatches", { event_type: type, client_payload: { id: 7 } });
  expect([(await send("other")).runs.length, (await send("deploy")).runs.length]).toEqual([0, 1]);
  expect((await runner.claim()).contexts.github.event).toMatchObject({ action: "deploy", client_payload: { id: 7 } });
});

test("workflow_run follows the named workflow, and starts nothing further", async () => {
  const { instance, repository, runner } = await scene(shared);
  const following = (name, other) =>
    startedBy({ workflow_run: { workflows: [other], types: ["completed"] } }, { name });
  const files = {
    [`${FOLDER}/second.yml`]: following("Second", "First"),
    [`${FOLDER}/third.yml`]: following("Third", "Second"),
  };
  const { sha } = await repository.start(startedBy("push", { name: "First" }), files);
  await runner.report(await runner.claim(), "failed");

  const second = await runner.claim(30);
  expect(second.contexts.github.event.workflow_run).toMatchObject({
    name: "First",
    conclusion: "failure",
    head_sha: sha,
    triggering_actor: { login: "acme" },
  });
  await runner.report(second);
  await instance.quiet();
  expect((await repository.runs()).map((run) => run.workflow)).toEqual(["Second", "First"]);
});

test("an event names the organisation that owns the repository, and none for a user's", async () => {
  const { instance, repository, runner } = await scene(shared);
  await instance.admin.post("/api/organisations", { organisation: "guild" });
  const owned = await instance.admin.repository({ owner: "guild" });
  for (const each of [repository, owned]) await each.start(startedBy("push"));
  const claimed = [await runner.claim(), await (await runnerFor(owned)).claim()];
  expect(claimed.map(({ contexts }) => contexts.github.event.organization?.login)).toEqual([undefined, "guild"]);
});

test("a commit with too many workflows fails one run, and the next commit's run as usual", async () => {
  const { repository } = await scene(shared);
  const paths = Array.from({ length: 1000 }, (_, index) => `${FOLDER}/${index}.yml`);
  const others = Object.fromEntries(paths.map((path) => [path, startedBy("workflow_dispatch")]));
  const run = await repository.start(startedBy("push"), others);
  expect(run).toMatchObject({ state: "failed", reason: expect.stringContaining("limit of 1,000 files") });
  const dispatch = repository.post("/api/repos/workflows/dispatch", { workflow: "0.yml" });
  await expect(dispatch).rejects.toThrow("limit of 1,000 files");

  await repository.push({ [paths[0]]: null });
  expect((await repository.runs()).map(({ state }) => state)).toEqual(["queued", "failed"]);
});

test("create and delete follow branches and tags", async () => {
  const { repository, runner } = await sceneWith(["create", "delete"]);
  for (const refspec of ["HEAD:refs/heads/topic", "HEAD:refs/tags/v1", ":refs/heads/topic"]) {
    await repository.tryPush(refspec);
  }
  const seen = (await runner.claimAll()).map(({ contexts: { github } }) => [
    github.event_name,
    github.event.ref_type,
    github.ref,
  ]);
  expect(seen).toEqual([
    ["create", "branch", "refs/heads/topic"],
    ["create", "tag", "refs/tags/v1"],
    ["delete", "branch", "refs/heads/main"],
  ]);
});

test("a disabled workflow starts nothing until it is enabled, and a deleted one is retired", async () => {
  const { instance, repository } = await sceneWith({ push: null, schedule: [{ cron: "0 0 * * *" }] });
  const visitor = await instance.admin.browse();
  await visitor.open(`${repository.path}/workflows`);
  await visitor.press("Disable");
  await repository.push({});
  await instance.passTime(DAY);
  expect(await repository.runs()).toHaveLength(1);

  await visitor.press("Enable");
  await repository.push({});
  expect(await repository.runs()).toHaveLength(2);

  await repository.push({ [CI]: null });
  expect(await workflowsOf(repository)).toMatchObject([{ state: "removed", scheduled_at: null }]);
});

describe("the workflows page", () => {
  const pageOf = async (repository) => (await shared.instance.admin.browse()).open(`${repository.path}/workflows`);

  test("says what turned each event away, and shows errors and warnings", async () => {
    const { repository } = await sceneWith({ push: { branches: ["main"], paths: ["src/**"] }, gollum: null });
    await repository.push({ [`${FOLDER}/broken.yml`]: "on: push\njob: {}\n" });
    await repository.push({ "src/a.c": "" }, { message: "Tidy [skip ci]" });
    await repository.push({ "src/b.c": "" }, { ref: "refs/heads/topic" });
    const { text } = await pageOf(repository);
    for (const words of ["paths", "[skip ci]", "topic", 'Did you mean "jobs"?', '"gollum" is not supported']) {
      expect(text).toContain(words);
    }
  });

  test("offers six starters, each of which starts a run", async () => {
    const { repository, runner } = await scene(shared);
    const offered = [...(await pageOf(repository)).document.querySelectorAll(".tiles pre")].map(
      (pre) => pre.textContent,
    );
    expect(offered).toHaveLength(6);
    await repository.push(Object.fromEntries(offered.map((text, index) => [`${FOLDER}/${index}.yml`, text])));
    const started = (await runner.claimAll()).map(({ contexts }) => contexts.github.workflow);
    expect(started).toEqual(STARTERS.map(({ title }) => title));
  });
});
