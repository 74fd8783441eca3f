// The real runner, as a process of its own.
import { expect, test } from "bun:test";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { script, sharedInstance, workflow } from "../support/scene.ts";
import { Running, serve } from "../support/served.ts";
import { capture, lacks, REVIEWOS, scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { poolScene } from "./support.ts";

const shared = sharedInstance({ runner_binaries: "binaries" });

/** Not isolated, so that its jobs and the test can see the same files. */
function machine({ instance, token }, ...flags) {
  const env = { XDG_CACHE_HOME: join(instance.root, "cache"), REVIEWOS_TOKEN: token };
  return new Running(["runner", "--url", instance.url, "--isolation", "host", ...flags], { cwd: instance.root, env });
}

/** A job that runs until `release` is called, and one that waits behind it. */
async function holdJob({ instance, repository }) {
  const flag = join(instance.root, instance.uniqueName("flag"));
  const held = script(`touch ${flag}.begun; until [ -e ${flag} ]; do sleep 0.05; done`);
  await repository.start(workflow({ held, next: script("true") }));
  await until("the job to begin", () => Bun.file(`${flag}.begun`).exists());
  return { release: () => Bun.write(flag, "") };
}

test.skipIf(lacks("curl"))(
  "the page's one line makes a runner, and neither of its credentials enters a job",
  async () => {
    const { instance, repository, pool, runners } = await poolScene(shared.instance);
    const program = `#!/bin/sh\nexec ${REVIEWOS.join(" ")} "$@"\n`;
    await writeFiles(instance.app.folder, { [`binaries/reviewos-${process.platform}-${process.arch}`]: program });
    const visitor = await instance.admin.browse();
    await visitor.open(`/instance/fleet/${pool}`);
    const line = (await visitor.press("Create the token", { name: "bare" })).document.querySelector("pre").textContent;

    const cwd = join(instance.root, "bare");
    await mkdir(cwd);
    const exited = sh(["sh", "-c", `${line} --jobs 1 --isolation host`], {
      cwd,
      env: { XDG_CACHE_HOME: join(cwd, "cache") },
    });
    // Reversed, so that masking cannot hide what is there.
    const look = `{ env; cat /proc/$PPID/environ /proc/$PPID/cmdline; cat .git/config; } | tr '\\0' '\\n' | rev`;
    const { state, logs } = await repository.finish(workflow({ look: script(look) }));
    expect([state, logs]).toEqual(["succeeded", expect.stringContaining("nekot--")]);
    expect(logs).not.toMatch(/_[gr]vr/);
    await exited;
    expect(await runners()).toEqual([]);
  },
);

test.each([
  ["SIGTERM", (running) => running.child.kill("SIGTERM")],
  ["the API", (_running, { change }) => change("stop-runner", { runner: "graceful" })],
])("a stop by %s finishes the job, and takes no other", async (_name, stop) => {
  const scene = await poolScene(shared.instance);
  await using running = machine(scene, "--name", "graceful");
  const { release } = await holdJob(scene);
  await stop(running, scene);
  await until("the runner to be stopping", async () => (await scene.runners())[0].lifecycle === "stopping");
  await release();
  expect(await running.child.exited).toBe(0);
  expect((await scene.repository.run(1)).states).toEqual({ held: "succeeded", next: "queued" });
});

async function signalTwice(running) {
  running.child.kill("SIGTERM");
  await running.prints(/is stopping/);
  running.child.kill("SIGTERM");
}

test.each([
  ["a second signal", signalTwice],
  ["the API", (_running, { change }) => change("stop-runner", { runner: "forced", force: true })],
])("a stop forced by %s requeues the job", async (_name, stop) => {
  const scene = await poolScene(shared.instance);
  await using running = machine(scene, "--name", "forced");
  await holdJob(scene);
  await stop(running, scene);
  expect(await running.child.exited).toBe(0);
  expect((await scene.repository.run(1)).job("held")).toMatchObject({ state: "queued", attempt: 2 });
});

test("an idle runner exits at its timeout, or as soon as it is told to", async () => {
  const scene = await poolScene(shared.instance);
  await using brief = machine(scene, "--idle-timeout", "0.1");
  await using told = machine(scene, "--name", "told");
  await told.prints(/is connected/);
  await scene.change("stop-runner", { runner: "told" });
  expect([await brief.child.exited, await told.child.exited, await scene.runners()]).toEqual([0, 0, []]);
});

test.each([
  ["darwin-x64", "404 This server does not have reviewos-darwin-x64"],
  ["../application.key", "422 There is no runner for"],
])("the download for %s is refused", async (target, message) => {
  await expect(shared.instance.anonymous.get("/api/runner/download", { target })).rejects.toThrow(message);
});

test.if(Boolean(process.env.REVIEWOS_BIN))("a compiled server hands out itself", async () => {
  await using folder = await scratchFolder();
  await using server = await serve(folder.path);
  const copy = join(folder.path, "copy");
  await Bun.write(copy, await fetch(`${server.url}/api/runner/download?target=${process.platform}-${process.arch}`));
  await sh(["cmp", copy, process.env.REVIEWOS_BIN]);
});

test.skipIf(lacks("unshare", "ip"))("two runners in separate network namespaces share a matrix", async () => {
  const apart = ["unshare", "--map-root-user", "--net", process.execPath, join(import.meta.dir, "two-networks.ts")];
  const { stdout, stderr } = await capture(apart);
  expect(stdout || stderr).toBe(`${JSON.stringify({ state: "succeeded", addresses: ["10.0.1.2", "10.0.2.2"] })}\n`);
});
