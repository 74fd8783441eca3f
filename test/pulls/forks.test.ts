import { afterEach, beforeEach, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";

let instance, stranger;
beforeEach(async () => {
  instance = await Instance.start();
  stranger = instance.user("stranger");
});
afterEach(() => instance.stop());

async function forked(files) {
  const project = await Project.create(instance, files, { isPrivate: false });
  await project.post("/api/repos/secrets", { name: "DEPLOY_KEY", value: "kept-from-forks" });
  const fork = await project.forkedBy(stranger);
  async function offer(branch, changes = { [`${branch}.txt`]: "x\n" }) {
    await fork.change(branch, changes);
    return (await project.as(stranger).post("/api/repos/pulls", { title: branch, head: `stranger:${branch}` })).pull;
  }
  return { project, fork, offer };
}

test.each([
  ["first-time", [true, false]],
  ["always", [true, true]],
  ["never", [false, false]],
])("with %s, a first pull request and one after it has landed wait: %j", async (policy, waits) => {
  const { project, offer } = await forked({ [WORKFLOW]: workflow("pull_request") });
  await project.post("/api/repos/workflows/settings", { fork_run_approval: policy });
  await project.merge(await offer("first"));
  await offer("second");
  expect((await project.runs()).reverse().map(({ awaits_approval }) => awaits_approval)).toEqual(waits);
});

test("an approval is a writer's, is for one run, and survives no push", async () => {
  const { project, fork, offer } = await forked({ [WORKFLOW]: workflow("pull_request") });
  const isolated = await instance.stubRunner({ isolation: "sandbox" });
  await offer("topic");
  const decide = (as, number, decision) => as.post("/api/repos/workflow-runs/approve-fork", { number, decision });
  await expect(decide(project.as(stranger), 1)).rejects.toThrow("403");
  expect(await isolated.claim()).toBeNull();
  await decide(project, 1);
  expect(await isolated.drain()).toEqual(["test"]);

  await project.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "all" });
  const again = await isolated.claim();
  expect(again.trusted).toBe(false);
  await isolated.report(again);

  await fork.change("topic", { "more.txt": "x\n" });
  expect(await isolated.claim()).toBeNull();
  expect((await decide(project, 2, "refuse")).run.state).toBe("cancelled");
});

test("a runner without isolation is never offered a fork's job, and the job says why", async () => {
  const { project, offer } = await forked({ [WORKFLOW]: workflow("pull_request") });
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const plain = await instance.stubRunner();
  await offer("topic");
  expect(await plain.claim()).toBeNull();
  expect((await project.run(1)).job("test").reason).toContain("no matching runner isolates its jobs");
});

test("a runner without isolation refuses a fork's job even if the server hands it one", async () => {
  const { project, offer } = await forked({ [WORKFLOW]: workflow("pull_request") });
  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  await offer("topic");
  // The server is made to believe that every runner which registers has a sandbox.
  instance.app.db.script(`
    CREATE TRIGGER mistaken AFTER UPDATE OF profile ON runners BEGIN
      UPDATE runners SET profile = json_set(profile, '$.isolation', 'sandbox', '$.abilities', json('["untrusted"]'));
    END`);
  instance.startRunner({ isolation: "host" });
  const run = await project.reaches(1);
  expect(run.state).toBe("failed");
  expect(run.job("test").reason).toContain("this runner does not isolate its jobs");
});

test("pull_request_target waits for approval, and it and workflow_run are trusted on the base's code", async () => {
  const { project, offer } = await forked({
    [WORKFLOW]: `name: Label\n${Bun.YAML.stringify(JSON.parse(workflow("pull_request_target")), null, 2)}`,
    ".github/workflows/after.yml": workflow({ workflow_run: { workflows: ["Label"], types: ["completed"] } }),
  });
  const plain = await instance.stubRunner();
  const { base_sha } = await offer("topic", { [WORKFLOW]: workflow("pull_request_target", { planted: {} }) });
  expect(await plain.claim()).toBeNull();
  await project.post("/api/repos/workflow-runs/approve-fork", { number: 1 });

  for (const event_name of ["pull_request_target", "workflow_run"]) {
    const job = await plain.claim();
    expect(job).toMatchObject({ name: "test", trusted: true, source: { sha: base_sha } });
    expect(job.contexts.github).toMatchObject({ event_name, ref: "refs/heads/main", sha: base_sha });
    expect(job.contexts.secrets.DEPLOY_KEY).toBe("kept-from-forks");
    expect((await plain.send("toolkit", job.credential)).variables.ACTIONS_CACHE_MODE).toBe("read");
    await plain.report(job);
    await instance.quiet();
  }
});
