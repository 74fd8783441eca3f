import { beforeAll, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { createRunner } from "../../src/fleet/runners.ts";
import { Instance } from "../support/instance.ts";
import { sharedInstance } from "../support/scene.ts";
import { cleanEnv, PROJECT, REVIEWOS, scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { isRunning, printed, runnerScene } from "./support.ts";
import { buildWorld, EVERYWHERE, NEIGHBOUR, OWN, SURVEY } from "./world.ts";

beforeAll(buildWorld);
const shared = sharedInstance();
const sandboxed = (settings, instance = shared.instance) =>
  runnerScene(instance, { isolation: "sandbox", ...settings });

test("a trusted job shares the machine's network, and a fork's reaches only the server and the internet", async () => {
  const { finish, finishFork } = await sandboxed();
  expect(printed((await finish(SURVEY)).logs)).toEqual(EVERYWHERE);
  const { logs } = await finishFork(SURVEY);
  expect(printed(logs), logs).toEqual(["public", "server"]);
  await until("its network to go", () => !isRunning("slirp4netns"));
});

test("a fork's job cannot change its network's rules", async () => {
  const { logs } = await (await sandboxed()).finishFork(
    `PATH=$PATH:/usr/sbin; nft flush ruleset || echo "> refused"\n${SURVEY}`,
  );
  expect(printed(logs), logs).toEqual(["refused", "public", "server"]);
});

test("a server at a private address is reached on its own port alone, and untrusted_allow opens more", async () => {
  await using instance = await Instance.start({ listen: `${OWN.private}:0` });
  const { logs } = await (await sandboxed({ untrusted_allow: [NEIGHBOUR.private] }, instance)).finishFork(SURVEY);
  expect(printed(logs), logs).toEqual(["private", "public", "server"]);
});

test("a fork gets no repository hooks, no pass_env, and the base's vendored plugin rather than its own", async () => {
  process.env.PASSED = "kept-from-forks";
  const plugin = (who) => ({
    "plugin/plugin.yml": "name: own\nhooks: pre-command\n",
    "plugin/hooks/pre-command": `echo "> ${who}"`,
  });
  const { logs } = await (await sandboxed({ pass_env: ["PASSED"] })).finishFork(
    { steps: [{ run: 'echo "> [$PASSED]"' }], reviewos: { plugins: ["./plugin"] } },
    { ...plugin("fork"), ".reviewos/hooks/pre-command": '#!/bin/sh\necho "> hook"\n' },
    plugin("base"),
  );
  expect(printed(logs), logs).toEqual(["base", "[]"]);
});

// The runner is a process of its own here, with its token in its settings file and in its environment.
test.each([
  ["root", []],
  ["an ordinary user", ["setpriv", "--reuid=4242", "--regid=4242", "--clear-groups"]],
])(
  "under a runner that is %s, an approved fork's job reads neither the data folder nor the token",
  async (_who, become) => {
    const { instance } = shared;
    await using machine = await scratchFolder();
    const token = createRunner(instance.app, instance.uniqueName("own"));
    const scene = await runnerScene(instance, {}, { isStartedElsewhere: true });
    // Both folders are put on show, so that only the runner's hiding of them is in the way.
    const settings = {
      token,
      isolation: "sandbox",
      labels: [scene.label],
      sandbox_show: [machine.path, instance.root],
    };
    await writeFiles(machine.path, { "runner.toml": Bun.TOML.stringify(settings), "open.txt": "" });
    await sh(["chmod", "-R", "a+rX", instance.root]);
    chmodSync(machine.path, 0o777);

    // The project may be under a folder that is closed to other users. This /run is the test's own.
    await sh(["mount", "--mkdir", "--bind", PROJECT, "/run/project"]);
    const program = REVIEWOS.map((word) => word.replace(PROJECT, "/run/project"));
    const argv = [...become, ...program, "runner", "--url", instance.url, "--hide", instance.app.folder];
    const env = cleanEnv({ HOME: machine.path, XDG_CACHE_HOME: join(machine.path, "cache"), REVIEWOS_TOKEN: token });
    const runner = Bun.spawn(argv, { cwd: machine.path, env, stdout: "ignore" });
    const run = `
    test -e ${machine.path}/open.txt && test -d ${instance.app.folder} && test "$(id -u)" != 0 && echo "> on show"
    echo "> data: [$(ls -A ${instance.app.folder})]"
    echo "> token: [$(grep -rlsa '${token.slice(0, -1)}[${token.at(-1)}]' ${machine.path} /proc/[0-9]*/{environ,cmdline} || true)]"
    ${SURVEY}`;
    try {
      const { logs, state } = await Promise.race([scene.finishFork(run), runner.exited]);
      expect([state, printed(logs)], logs).toEqual([
        "succeeded",
        ["on show", "data: []", "token: []", "public", "server"],
      ]);
    } finally {
      runner.kill();
      await runner.exited;
    }
  },
);
