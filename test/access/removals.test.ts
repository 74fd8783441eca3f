// Removing a guard never opens what it guarded.
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { createLocalRunner } from "../../src/fleet/runners.ts";
import { changer, poolScene } from "../fleet/support.ts";
import { Instance } from "../support/instance.ts";
import { octokitFor } from "../support/octokit.ts";
import { Project, workflow as triggeredBy, WORKFLOW } from "../support/project.ts";
import { FOLDER, job, runnerFor, scene, sharedInstance, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { StubRunner } from "../support/stub-runner.ts";

const shared = sharedInstance();
const RUNS = "/api/repos/workflow-runs";

const newUser = () => shared.instance.user(shared.instance.uniqueName("user"));
const remove = (repository) => repository.post("/api/repos/delete", { confirm: repository.path.slice(1) });

describe("deleting an environment", () => {
  async function deploying(jobs, rules) {
    const context = await scene(shared);
    const { repository } = context;
    const reviewer = newUser();
    await repository.post("/api/repos/collaborators", { user: reviewer.name, role: "write" });
    await repository.post("/api/repos/environments", { name: "live", ...(rules ?? { reviewers: [reviewer.name] }) });
    await repository.start(workflow(jobs));
    return { ...context, drop: () => repository.post("/api/repos/environments/delete", { name: "live" }) };
  }
  const deploy = (keys) => job({ environment: "Live", ...keys });
  const FAILED = { state: "failed", reason: expect.stringContaining('"live" was deleted') };

  test.each([
    ["a reviewer", undefined],
    ["its timer", { wait_minutes: 30 }],
    ["a runner", {}],
  ])("fails a job that waits for %s, and its re-run", async (_, rules) => {
    const { repository, runner, drop } = await deploying({ deploy: deploy() }, rules);
    await drop();
    expect((await repository.run(1)).job("deploy")).toMatchObject(FAILED);
    await repository.post(`${RUNS}/rerun`, { number: 1 });
    expect(await runner.claim()).toBeNull();

    await repository.post("/api/repos/environments", { name: "live" });
    await repository.post(`${RUNS}/rerun`, { number: 1 });
    expect(await runner.drain()).toEqual(["deploy"]);
  });

  test("fails a job that had yet to reach it, and leaves later runs alone", async () => {
    const jobs = { build: job(), deploy: deploy({ needs: "build" }) };
    const { repository, runner, drop } = await deploying(jobs);
    await drop();
    expect(await runner.drain()).toEqual(["build"]);
    expect((await repository.run(1)).job("deploy")).toMatchObject(FAILED);
    await repository.start(workflow(jobs));
    expect(await runner.drain()).toEqual(["build", "deploy"]);
  });
});

describe("deleting a private repository", () => {
  const opens = (fork) => fork.get("/api/repos/raw", { path: "README.md" }).then(Boolean, () => false);

  async function forked(options) {
    const project = await Project.create(shared.instance, undefined, options);
    const user = newUser();
    await project.withMember(user, "read");
    const revoke = () => project.post("/api/repos/collaborators/remove", { user: user.name });
    return { project, user, revoke, fork: await project.forkedBy(user) };
  }

  test("keeps a fork closed to whoever had lost access, and private for the rest", async () => {
    const { project, user, fork, revoke } = await forked();
    const colleague = newUser();
    await project.withMember(colleague, "read");
    const kept = await project.forkedBy(colleague);
    await kept.post("/api/repos/collaborators", { user: user.name, role: "admin" });
    await revoke();
    await remove(project);

    expect([await opens(fork), await opens(kept.as(user)), await opens(kept)]).toEqual([false, false, true]);
    await expect(fork.post("/api/repos/update", { private: false })).rejects.toThrow("404");
    await expect(kept.post("/api/repos/update", { private: false })).rejects.toThrow("stays private");
  });

  test("frees no fork of a fork", async () => {
    const { user, fork, revoke } = await forked();
    await fork.post("/api/repos/forks", { name: "second" });
    const second = new Project(user, user.name, "second", fork.tree);
    await remove(fork);
    expect(await opens(second)).toBe(true);
    await revoke();
    expect(await opens(second)).toBe(false);
  });

  test("leaves its forks to be closed by leaving the organisation", async () => {
    const { admin } = shared.instance;
    const organisation = shared.instance.uniqueName("firm");
    await admin.post("/api/organisations", { organisation });
    const { project, user, fork } = await forked({ owner: organisation });
    await admin.post("/api/organisations/invitations", { organisation, user: user.name, role: "member" });
    await user.post("/api/user/invitations/answer", { organisation, accept: true });
    await remove(project);
    expect(await opens(fork)).toBe(true);
    await admin.post("/api/organisations/members/remove", { organisation, user: user.name });
    expect(await opens(fork)).toBe(false);
  });

  test("a closed fork cannot be called from its owner's other repositories", async () => {
    const { user, fork, revoke } = await forked();
    await fork.push({ [`${FOLDER}/called.yml`]: workflow({ inner: job() }, { on: "workflow_call" }) });
    const other = await user.repository();
    const calling = workflow({ call: { uses: `${fork.path.slice(1)}/${FOLDER}/called.yml@main` } });
    expect((await other.start(calling)).state).toBe("queued");
    await revoke();
    expect((await other.start(calling)).job("call").reason).toContain("There is no repository");
  });
});

describe("a fork's pull request", () => {
  const FOLLOW = { workflow_run: { workflows: [WORKFLOW, `${FOLDER}/child.yml`], types: ["completed"] } };
  const GUARDS = {
    byName: { if: "github.event.workflow_run.head_repository.full_name == github.repository" },
    byFlag: { if: "github.event.workflow_run.head_repository.fork == false" },
  };

  async function proposed(files) {
    const after = { [`${FOLDER}/after.yml`]: triggeredBy(FOLLOW, GUARDS) };
    const project = await Project.create(shared.instance, { ...files, ...after }, { isPrivate: false });
    await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
    const runner = await runnerFor(project, { isolation: "sandbox" });
    const user = newUser();
    const fork = await project.forkedBy(user);
    await fork.change("topic", { "a.txt": "a\n" });
    await project.as(user).post("/api/repos/pulls", { title: "Change", head: `${user.name}:topic` });
    const headsOf = async (event) => {
      const where = { owner: project.owner, repo: project.name, event };
      const { data } = await octokitFor(project, project.caller.token).rest.actions.listWorkflowRunsForRepo(where);
      return data.workflow_runs.map(({ head_repository }) => head_repository?.full_name ?? null);
    };
    const followers = async () => {
      await shared.instance.quiet();
      return (await project.runs({ event: "workflow_run" })).map(({ state }) => state);
    };
    return { project, runner, fork, headsOf, followers };
  }

  test("passes no guard as the repository's own once the fork is deleted", async () => {
    const jobs = { test: {}, own: { if: "github.event.pull_request.head.repo.fork == false" } };
    const files = { [WORKFLOW]: triggeredBy({ pull_request: { types: ["edited"] } }, jobs) };
    const { project, runner, fork, headsOf, followers } = await proposed(files);
    await remove(fork);
    await project.as(fork.caller).post("/api/repos/issues/update", { number: 1, title: "Edited" });
    expect(await runner.drain()).toEqual(["test"]);
    expect([await headsOf("pull_request"), await followers()]).toEqual([[null], ["skipped"]]);
  });

  test("nor does a run that its run triggers", async () => {
    const { runner, fork, headsOf, followers } = await proposed({
      [WORKFLOW]: workflow({ start: { reviewos: { trigger: { workflow: "child.yml" } } } }, { on: "pull_request" }),
      [`${FOLDER}/child.yml`]: triggeredBy("workflow_dispatch"),
    });
    expect(await runner.drain()).toEqual(["test"]);
    expect([await headsOf("workflow_dispatch"), await followers()]).toEqual([
      [fork.path.slice(1)],
      ["skipped", "skipped"],
    ]);
  });

  test("starts no more runs in a repository that has become private", async () => {
    const { project, fork } = await proposed({ [WORKFLOW]: triggeredBy("pull_request") });
    await project.post("/api/repos/update", { private: true });
    await fork.change("topic", { "b.txt": "b\n" });
    await shared.instance.quiet();
    expect(await project.runs({ event: "pull_request" })).toHaveLength(1);
  });
});

describe("a trigger across repositories", () => {
  async function linked(prepare = () => {}) {
    const [parent, child] = [await shared.instance.repository(), await shared.instance.repository()];
    await child.push({ [WORKFLOW]: triggeredBy("workflow_dispatch") });
    await prepare(child);
    const trigger = { workflow: "ci.yml", repository: child.path.slice(1), await: true };
    await parent.start(workflow({ start: { reviewos: { trigger } } }));
    await shared.instance.quiet();
    return { parent, child };
  }

  test("fails when the awaited repository is deleted", async () => {
    const { parent, child } = await linked();
    await remove(child);
    expect((await parent.run(1)).job("start")).toMatchObject({
      state: "failed",
      reason: expect.stringContaining("was deleted"),
    });
  });

  test("cancels the awaited run when its own repository is deleted", async () => {
    const { parent, child } = await linked();
    await remove(parent);
    expect((await child.reaches(1)).state).toBe("cancelled");
  });

  test("starts nothing in an archived repository", async () => {
    const { parent, child } = await linked((repository) => repository.post("/api/repos/update", { archived: true }));
    expect([(await parent.run(1)).job("start").reason, await child.runs()]).toEqual([
      expect.stringContaining("archived"),
      [],
    ]);
  });
});

describe("somebody who loses their standing", () => {
  test("lands nothing that they had queued", async () => {
    const project = await Project.create(shared.instance);
    await project.protect({ required_checks: ["test"], merge_queue: true });
    const pull = await project.propose("topic", { "a.txt": "a\n" });
    await project.report(pull.head_sha, "test");
    const user = newUser();
    const { entry } = await (await project.withMember(user)).post("/api/repos/merge-queue/add", { number: 1 });
    await shared.instance.admin.post("/api/instance/users/update", { user: user.name, disabled: true });
    await project.report(entry.sha, "test");
    await shared.instance.quiet();
    expect((await project.pull(pull)).queue_entry).toMatchObject({
      state: "ejected",
      reason: expect.stringContaining("no longer merge"),
    });
  });

  test.each([
    ["/api/organisations/members/update", { role: "member" }],
    ["/api/instance/users/update", { disabled: true }],
  ])("by %s lets nobody in by an earlier invitation", async (route, change) => {
    const [founder, partner, friend] = [newUser(), newUser(), newUser()];
    const organisation = shared.instance.uniqueName("firm");
    await founder.post("/api/organisations", { organisation });
    for (const { name } of [partner, friend]) {
      await founder.post("/api/organisations/invitations", { organisation, user: name, role: "owner" });
    }
    await partner.post("/api/user/invitations/answer", { organisation, accept: true });
    await shared.instance.admin.post(route, { organisation, user: founder.name, ...change });
    await expect(friend.post("/api/user/invitations/answer", { organisation, accept: true })).rejects.toThrow("410");
  });
});

describe("in the fleet", () => {
  test("a pool is opened to all only by saying so", async () => {
    const { instance, repository, pool, change, summary } = await poolScene(shared.instance);
    await expect(change("remove-repository", { repository: repository.path.slice(1) })).rejects.toThrow("409");
    await remove(repository);
    expect((await summary()).serves_all).toBe(false);
    const visitor = await instance.admin.browse();
    await visitor.open(`/instance/fleet/${pool}`);
    await visitor.press("Serve every repository");
    expect((await summary()).serves_all).toBe(true);
  });

  test("a connected runner keeps its name, unless its token is replaced on purpose", async () => {
    const { instance, change } = await poolScene(shared.instance);
    await change("create-runner", { runner: "builder" });
    const runner = await StubRunner.register(
      instance.url,
      (await change("create-runner", { runner: "builder" })).token,
    );
    const admin = (...flags) =>
      reviewos(["admin", "create-runner", "builder", "--data", join(instance.root, "data"), ...flags]);
    await expect(change("create-runner", { runner: "Builder" })).rejects.toThrow(
      '409 A runner named "builder" is connected',
    );
    expect(await admin()).toMatchObject({ status: 1, stderr: expect.stringContaining("is connected") });
    expect(() => createLocalRunner(instance.app, "builder")).toThrow("is connected");
    expect(await runner.claim()).toBeNull();

    const second = await StubRunner.register(instance.url, (await admin("--replace")).stdout.trim());
    await expect(runner.claim()).rejects.toThrow("401");
    await change("create-runner", { runner: "builder", replace: true });
    await expect(second.claim()).rejects.toThrow("401");
  });

  test("the server's own runner can be restarted and disabled, and not removed or replaced", async () => {
    await using instance = await Instance.start({ runner: true });
    const runner = await StubRunner.register(instance.url, createLocalRunner(instance.app, "local"));
    expect(createLocalRunner(instance.app, "local")).toBe(runner.token);
    const change = changer(instance.admin);
    await expect(change("delete-runner", { runner: "local" })).rejects.toThrow('409 "local" is the server\'s own');
    await expect(change("create-runner", { runner: "local", replace: true })).rejects.toThrow("409");
    await change("disable-runner", { runner: "local" });
    expect(await runner.claim()).toBeNull();
  });
});
