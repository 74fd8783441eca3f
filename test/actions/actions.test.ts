import { afterAll, beforeAll, expect, test } from "bun:test";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { capture, lacks, PROJECT, REVIEWOS, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { CLIENT_ACTION } from "../support/toolkit.ts";
import { composite, Upstream, workflowUsing } from "../support/upstream.ts";

let instance;
let upstream;
beforeAll(async () => {
  upstream = await Upstream.create();
  instance = await Instance.start({ ...upstream.settings, actions_allow: ["tools/*", "other/fine@v1"] });
  instance.startRunner();
});
afterAll(() => Promise.all([instance.stop(), upstream[Symbol.asyncDispose]()]));

const says = (text) => composite(`{ run: echo ${text}, shell: bash }`);

test("a run records the commit of each action, and a re-run uses it after the tag has moved", async () => {
  const inner = await upstream.publish("tools/inner", says("first edition"));
  const outer = await upstream.publish("tools/outer", composite("{ uses: tools/inner@v1 }"));
  const repository = await instance.repository();
  const { number } = await repository.finish(workflowUsing("tools/outer@v1"));
  expect((await repository.get("/api/repos/workflow-runs/actions", { number })).actions).toEqual([
    { repository: "actions.example/tools/inner", ref: "v1", sha: inner },
    { repository: "actions.example/tools/outer", ref: "v1", sha: outer },
  ]);
  expect((await (await instance.admin.browse()).open(`${repository.path}/run/${number}`)).text).toContain(inner);

  await upstream.publish("tools/inner", says("second edition"));
  expect((await repository.finish(workflowUsing("tools/outer@v1"))).logs).toContain("second edition");
  await repository.post("/api/repos/workflow-runs/rerun", { number });
  expect(await repository.logs(await repository.reaches(number))).toContain("first edition");
});

test("the owner's policy narrows the instance's and cannot widen it, for nested actions too", async () => {
  const pinned = await upstream.publish("tools/plain", says("plain"));
  const wrapper = await upstream.publish("tools/wrapper", composite("{ uses: tools/plain@v1 }"));
  for (const name of ["other/fine", "other/unlisted"]) await upstream.publish(name, says("other"));
  const owner = instance.user("team");
  const repository = await owner.repository();
  const browser = await owner.browse();
  await browser.open(`${repository.path}/settings/actions`);
  const verdict = async (uses) => {
    const { state, reason } = (await repository.finish(workflowUsing(uses))).jobs[0];
    return reason ?? state;
  };

  await browser.press("Save", { allow: "other/*\r\nTools/Wrapper" });
  expect(await verdict("other/fine@v1")).toBe("succeeded");
  expect(await verdict("other/unlisted@v1")).toContain("not among the actions that this instance allows");
  expect(await verdict("tools/wrapper@v1")).toContain("tools/plain@v1 is not among the actions that team allows");

  await browser.press("Save", { allow: "*", require_pinning: "true" });
  expect(await verdict(`tools/plain@${pinned}`)).toBe("succeeded");
  expect(await verdict(`tools/plain@${pinned.slice(0, 12)}`)).toContain("is not pinned");
  expect(await verdict(`tools/wrapper@${wrapper}`)).toContain("tools/plain@v1 is not pinned");

  expect((await browser.press("Save", { allow: "no slash" })).text).toContain("must be like actions/*");
  await expect(instance.user("outsider").post("/api/action-policy", { owner: "team" })).rejects.toThrow("403");
});

test("mirrors have history, are refreshed hourly, cannot be pushed to, and outlive their upstream", async () => {
  await upstream.publish("tools/mirrored", says("old"));
  const repository = await instance.repository();
  await repository.push({ ".github/workflows/ci.yml": workflowUsing("tools/mirrored@v1", "workflow_dispatch") });
  await instance.passTime(HOUR);
  await upstream.publish("tools/mirrored", says("newer"));
  await instance.passTime(HOUR);
  await rm(join(upstream.path, "tools/mirrored"), { recursive: true });
  await instance.passTime(HOUR);

  const { run } = await repository.post("/api/repos/workflows/dispatch", { workflow: "ci.yml" });
  const logs = await repository.logs(await repository.reaches(run.number));
  expect(logs).toContain("newer");
  expect(logs).toContain("this is the instance's copy");

  const { mirrors } = await instance.admin.get("/api/instance/actions");
  const { clone_url } = mirrors.find(({ name }) => name.endsWith("mirrored"));
  const cwd = join(instance.root, "clone");
  await sh(["git", "clone", "--quiet", clone_url, cwd]);
  expect(await sh(["git", "rev-list", "--count", "v1"], { cwd })).toBe("2");
  expect((await capture(["git", "push", "origin", "HEAD:refs/heads/mine"], { cwd })).stderr).toContain(
    "can only be fetched",
  );
  expect((await (await instance.admin.browse()).open("/instance/actions")).text).toContain("not refreshed");
});

test("caches and artifacts work under exec", async () => {
  await using tree = await scratchFolder();
  const step = (script) => `{ uses: ./client, with: { script: '${script}' } }`;
  const workflow = `
on: push
jobs:
  make:
    runs-on: ubuntu-latest
    steps:
      - run: echo cached > one; echo kept > two
      - ${step('await cache.saveCache(["one"], "k"); await artifact.uploadArtifact("a", ["two"], ".")')}
  take:
    needs: make
    runs-on: ubuntu-latest
    steps:
      - ${step('await cache.restoreCache(["one"], "k"); await artifact.downloadArtifact((await artifact.getArtifact("a")).artifact.id)')}
      - run: echo "got" $(cat one two)`;
  await writeFiles(tree.path, { ...CLIENT_ACTION, ".github/workflows/ci.yml": workflow });
  await sh(["git", "init", "--quiet"], { cwd: tree.path });
  // A sandbox has a /tmp and a home of its own, and sees the project's packages there only if the PATH leads to them.
  const env = { PATH: `${process.env.PATH}:${join(PROJECT, "node_modules/.bin")}` };
  expect(await sh([...REVIEWOS, "exec", "--verbose"], { cwd: tree.path, env })).toContain("got cached kept");
});

test.skipIf(lacks("unshare", "ip"))("exported actions and tools run where there is only loopback", async () => {
  await using work = await scratchFolder();
  await using source = await Upstream.create();
  const path = (name) => join(work.path, name);
  await source.publish("tools/inner", composite('{ run: "$RUNNER_TOOL_CACHE/greet/1.0.0/*/bin/greet", shell: bash }'));
  await source.publish("tools/script", { "action.yml": "runs: { using: node20, main: a.js }", "a.js": "" });
  await source.publish("tools/outer", composite("{ uses: tools/script@v1 }", "{ uses: tools/inner@v1 }"));
  const workflow = workflowUsing("tools/outer@v1");
  await writeFiles(work.path, {
    "app/.github/workflows/ci.yml": workflow,
    "greet/bin/greet": "#!/bin/sh\necho across",
  });
  await sh([...REVIEWOS, "tools", "add", "greet", "1.0.0", path("greet"), "--tool-cache", path("tools")]);
  const origin = ["--actions-host", "actions.example", "--actions-origin", `actions.example=file://${source.path}`];
  const tool = ["--tool", "greet@1.0.0", "--tool-cache", path("tools")];
  await sh([...REVIEWOS, "actions", "export", path("app"), ...origin, ...tool, "--out", path("bundle")]);
  for (const folder of [source.path, path("tools"), path("greet")]) await rm(folder, { recursive: true });

  const damaged = await Bun.file(path("bundle")).bytes();
  damaged[2000] ^= 1;
  await Bun.write(path("damaged"), damaged);
  const refused = await capture([...REVIEWOS, "actions", "import", path("damaged"), "--data", path("data")]);
  expect(refused.stderr).toContain("does not match its checksum");

  const farSide = [process.execPath, join(import.meta.dir, "far-side.ts"), path("bundle"), workflow];
  const isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const { interfaces, state, logs } = JSON.parse(await sh([...isolated, ...farSide]));
  expect({ interfaces, state }).toEqual({ interfaces: ["lo"], state: "succeeded" });
  expect(logs).toContain("across");
});
