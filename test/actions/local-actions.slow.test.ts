import { afterEach, beforeEach, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "../../src/common/time.ts";
import { under } from "../support/actions.ts";
import { Instance } from "../support/instance.ts";
import { Project, WORKFLOW } from "../support/project.ts";
import { capture, REVIEWOS, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { composite, Upstream, workflowUsing } from "../support/upstream.ts";

let instance, upstream;
beforeEach(async () => {
  upstream = await Upstream.create();
  instance = await Instance.start(upstream.settings);
  instance.startRunner();
});
afterEach(() => Promise.all([instance.stop(), upstream[Symbol.asyncDispose]()]));

const says = (place) => composite(`{ run: echo FROM=${place}, shell: bash }`);
const configure = (settings) => Object.assign(instance.app.settings, settings);
const isMirrored = (name) => existsSync(join(instance.app.folder, "actions/actions.example", `${name}.git`));

async function publish(owner, name, files = says("instance"), options = { isPrivate: false }) {
  const repository = await owner.repository({ name, ...options });
  repository.sha = await repository.push(files, { ref: "refs/tags/v1" });
  return repository;
}

/** Where the run's actions came from, or why it failed. */
async function outcomeOf(repository, run) {
  const places = (await repository.logs(run)).match(/(?<=^FROM=).*/gm);
  return run.state === "succeeded" ? places.join() : run.jobs[0].reason;
}

const use = async (repository, uses) => outcomeOf(repository, await repository.finish(workflowUsing(uses)));

async function rerun(repository, number) {
  await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
  return outcomeOf(repository, await repository.reaches(number));
}

test("the owner's own name means this instance, and the host only if the operator or the step says so", async () => {
  for (const name of ["acme/deploy", "acme/elsewhere"]) await upstream.publish(name, says("host"));
  await publish(instance.admin, "deploy", says("instance"), { isPrivate: true });
  const app = await instance.repository();
  expect(await use(app, "ACME/Deploy@v1")).toBe("instance");
  expect(await use(app, "acme/deploy@v2")).toContain("acme/deploy has no tag or branch v2");
  expect(await use(app, "acme/elsewhere@v1")).toContain('adds "acme" to actions_host_owners');
  await instance.passTime(HOUR);
  expect([isMirrored("acme/deploy"), isMirrored("acme/elsewhere")]).toEqual([false, false]);

  expect(await use(app, "https://actions.example/acme/deploy@v1")).toBe("host");
  configure({ actions_host_owners: ["Acme"] });
  expect(await use(app, "acme/deploy@v1")).toBe("instance");
  expect(await use(app, "acme/elsewhere@v1")).toBe("host");
  await publish(instance.admin, "elsewhere");
  expect(await rerun(app, 6)).toBe("host");
});

test.each(["owner", "instance"])("with the scope %s, a namesake here gets no other owner's runs", async (scope) => {
  configure({ workflow_call_scope: scope });
  await upstream.publish("vendor/tool", says("host"));
  await upstream.publish("vendor/other", says("host"));
  await publish(instance.user("vendor"), "tool");
  const app = await instance.repository();
  const { logs } = await app.finish(workflowUsing("vendor/tool@v1"));
  expect(logs).toContain("FROM=host");
  expect(logs).toContain(`from actions.example, and not ${instance.url}/vendor/tool`);
  expect(await use(app, "vendor/other@v1")).toBe("host");
  const named = await use(app, `${instance.url}/vendor/tool@v1`);
  expect(named).toMatch(scope === "owner" ? /workflow_call_scope/ : /^instance$/);
  expect(() => instance.user("Actions")).toThrow("reserved");
});

test("a host that cannot be reached does not hand its names to a namesake", async () => {
  configure({ workflow_call_scope: "instance", actions_origin: { "actions.example": "http://127.0.0.1:1" } });
  await publish(instance.user("vendor"), "tool");
  expect(await use(await instance.repository(), "vendor/tool@v1")).toContain("Could not fetch");
});

test("another owner's public action is used where the host has none, and goes on meaning that", async () => {
  configure({ workflow_call_scope: "instance" });
  const platform = instance.user("platform");
  const outer = await publish(platform, "outer", composite("{ uses: platform/inner@v1 }", "{ uses: vendor/tool@v1 }"));
  await publish(platform, "inner");
  for (const name of ["platform/inner", "vendor/tool"]) await upstream.publish(name, says("host"));
  const app = await instance.repository();
  await app.push({ [WORKFLOW]: workflowUsing("platform/outer@v1", "workflow_dispatch") });
  await instance.passTime(HOUR);
  expect(["platform/inner", "vendor/tool"].map(isMirrored)).toEqual([false, true]);
  expect(await use(app, "platform/outer@v1")).toBe("instance,host");

  await upstream.publish("platform/outer", says("latecomer"));
  expect(await use(app, "platform/outer@v1")).toBe("instance,host");
  await outer.post("/api/repos/update", { private: true });
  expect(await use(app, "platform/outer@v1")).toContain("There is no repository platform/outer here");
  expect(await rerun(app, 1)).toContain("There is no repository platform/outer here");
});

test("a called workflow's owner, and a fork's parent's, are own names too", async () => {
  configure({ workflow_call_scope: "instance" });
  await upstream.publish("platform/deploy", says("host"));
  const platform = instance.user("platform");
  await publish(platform, "deploy");
  const shared = await publish(platform, "ci", { [WORKFLOW]: workflowUsing("platform/deploy@v1", "workflow_call") });
  const app = await instance.repository();
  const { logs } = await app.finish(`on: push\njobs: { call: { uses: platform/ci/${WORKFLOW}@v1 } }`);
  expect(logs).toContain("FROM=instance");

  const fork = await new Project(platform, "platform", "ci", shared.tree).forkedBy(instance.admin);
  expect(await use(fork, "platform/deploy@v1")).toBe("instance");
});

test("a private repository is handed only to a trusted run, and only if it is an action", async () => {
  const closed = { isPrivate: true };
  await publish(instance.admin, "closed", under("deploy", says("instance")), closed);
  const open = await publish(instance.admin, "open");
  const runner = await instance.stubRunner({ labels: ["stub"], isolation: "sandbox", capacity: 2 });
  const workflow = "on: [push, pull_request]\njobs: { only: { runs-on: stub, steps: [{ run: ':' }] } }";
  const project = await Project.create(instance, { [WORKFLOW]: workflow }, { isPrivate: false });
  const askerOf = ({ credential }) => {
    return (repository, path, route = "resolve") =>
      runner.send(`actions/${route}`, credential, { repository, ref: "v1", path });
  };
  const trusted = askerOf(await runner.claim());
  expect((await trusted("acme/closed", "deploy")).local_owner).toBe("acme");
  await expect(trusted("acme/closed", "", "archive")).rejects.toThrow("acme/closed has no action.yml");

  await project.post("/api/repos/workflows/settings", { fork_run_approval: "never" });
  const stranger = instance.user("stranger");
  const fork = await project.forkedBy(stranger);
  await fork.change("topic", { [WORKFLOW]: workflow.replace("push, ", "") });
  await project.as(stranger).post("/api/repos/pulls", { title: "Topic", head: "stranger:topic" });
  const untrusted = askerOf(await runner.claim(5));
  expect((await untrusted("acme/open")).sha).toBe(open.sha);
  const refusal = (name, route) => untrusted(name, "deploy", route).catch(({ message }) => message.replace(name, ""));
  expect(await refusal("acme/closed", "archive")).toContain("that a fork's run may use");
  expect(await refusal("acme/closed")).toBe(await refusal("acme/absent"));
});

test("the policy and required pinning apply, and a tag wins over a branch", async () => {
  const deploy = await publish(instance.admin, "deploy");
  await deploy.push(says("branch"), { ref: "refs/heads/v1" });
  const app = await instance.repository();
  expect(await use(app, "acme/deploy@v1")).toBe("instance");
  configure({ actions_allow: ["acme/*"], actions_require_pinning: true });
  expect(await use(app, "acme/deploy@v1")).toContain("is not pinned");
  expect(await use(app, `acme/deploy@${deploy.sha}`)).toBe("instance");
  configure({ actions_allow: ["vendor/*"] });
  expect(await use(app, `acme/deploy@${deploy.sha}`)).toContain("is not among the actions");
});

test("a re-run has its commit after a moved tag or a rename, and says so when that is gone", async () => {
  await upstream.publish("acme/deploy", says("host"));
  const deploy = await publish(instance.admin, "deploy", says("first"));
  const app = await instance.repository();
  expect(await use(app, "acme/deploy@v1")).toBe("first");
  expect((await app.get("/api/repos/workflow-runs/actions", { number: 1 })).actions).toEqual([
    { repository: "acme/deploy", ref: "v1", sha: deploy.sha },
  ]);
  await deploy.commit(says("second"));
  await deploy.tryPush("+HEAD:refs/tags/v1");
  await deploy.post("/api/repos/rename", { name: "ship" });
  expect(await use(app, "acme/deploy@v1")).toBe("second");

  const successor = await publish(instance.admin, "deploy", says("successor"));
  expect(await rerun(app, 1)).toBe("first");
  expect(await use(app, "acme/deploy@v1")).toBe("successor");
  await instance.admin.post("/api/repos/delete", { owner: "acme", repo: "ship", confirm: "acme/ship" });
  expect(await rerun(app, 1)).toContain(`no longer has the commit ${deploy.sha}`);
  await successor.post("/api/repos/delete", { confirm: "acme/deploy" });
  expect(await use(app, "acme/deploy@v1")).toContain("There is no repository acme/deploy here");
});

async function cloneOf(origin, files) {
  const tree = await scratchFolder();
  await writeFiles(tree.path, files);
  await sh(["git", "init", "--quiet"], { cwd: tree.path });
  await sh(["git", "remote", "add", "origin", origin], { cwd: tree.path });
  return tree;
}

const hostFlags = () => ["--actions-host=actions.example", `--actions-origin=actions.example=file://${upstream.path}`];

test("under exec the owner's other actions, and its own releases, come from the host", async () => {
  await upstream.publish("actions/greet", composite("{ uses: actions/helper@v1 }"));
  await upstream.publish("actions/helper", says("host"));
  await using tree = await cloneOf("https://actions.example/actions/greet.git", {
    [WORKFLOW]: workflowUsing("actions/greet@v1"),
  });
  const env = { XDG_CACHE_HOME: join(instance.root, "cache") };
  expect(await sh([...REVIEWOS, "exec", "--verbose", ...hostFlags()], { cwd: tree.path, env })).toContain("FROM=host");
});

test.each([
  ["git@forge.example:acme/app.git", [], false],
  ["https://actions.example/acme/app", [], true],
  ["https://actions.example/acme/app", ["--local-owner", "Acme"], false],
])("export from a clone of %s with %j packs the owner's action: %p", async (origin, flags, isPacked) => {
  for (const name of ["acme/deploy", "vendor/tool"]) await upstream.publish(name, says("host"));
  await using app = await cloneOf(origin, { [WORKFLOW]: workflowUsing("acme/deploy@v1") });
  await using action = await cloneOf(origin, composite("{ uses: vendor/tool@v1 }"));
  const out = ["--out", join(instance.root, "bundle"), ...hostFlags(), ...flags];
  const { stdout, stderr } = await capture([...REVIEWOS, "actions", "export", app.path, action.path, ...out]);
  expect(stdout).toContain("vendor/tool@v1");
  expect(stdout.includes("acme/deploy@v1")).toBe(isPacked);
  expect(stderr.includes("acme/deploy is left out")).toBe(!isPacked);
});
