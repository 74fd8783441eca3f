import { beforeAll, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { inside } from "../shells/support.ts";
import { Instance } from "../support/instance.ts";
import { sharedInstance } from "../support/scene.ts";
import { sh, until } from "../support/shell.ts";
import { ORDINARY, ROOT, startOwnProcess } from "./own-process.ts";
import { isRunning, printed, runnerScene } from "./support.ts";
import { buildWorld, EVERYWHERE, NEIGHBOUR, OWN, SURVEY } from "./world.ts";

beforeAll(buildWorld);
const shared = sharedInstance();
const sandboxed = (settings, instance = shared.instance) =>
  runnerScene(instance, { isolation: "sandbox", sandbox_cache: "/run/layers/0", ...settings });

test("a trusted job shares the machine's network, and a fork's reaches only the server and the internet", async () => {
  const { finish, finishFork } = await sandboxed();
  expect(printed((await finish(SURVEY)).logs)).toEqual(EVERYWHERE);
  const { logs } = await finishFork(SURVEY);
  expect(printed(logs), logs).toEqual(["public", "server"]);
  await until("its network to go", () => !isRunning("slirp4netns"));
});

test("a shell in a fork's failed job reaches no more than the job did", async () => {
  const { finishFork, runner } = await sandboxed();
  const { project } = await finishFork("false");
  expect(printed((await inside(project, 1, SURVEY)).output)).toEqual(["public", "server"]);
  await runner.stop();
  await until("its network to go", () => !isRunning("slirp4netns"));
});

test("a fork's job cannot change its network's rules", async () => {
  const { logs } = await (await sandboxed()).finishFork(`sudo nft flush ruleset || echo "> refused"\n${SURVEY}`);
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

// The runner has its token in its settings file and in its environment.
test.each([ROOT, ORDINARY])(
  "under a runner that is $title, an approved fork's job reads neither the data folder nor the token",
  async (user) => {
    const { instance } = shared;
    chmodSync(instance.root, 0o755);
    await sh(["chmod", "-R", "a+rX", instance.app.folder]);
    // Both folders are put on show, so that only the runner's hiding of them is in the way.
    await using runner = await startOwnProcess(instance, user, {
      files: { "open.txt": "" },
      settings: (home) => ({ sandbox_show: [home, instance.root] }),
      env: (_home, token) => ({ REVIEWOS_TOKEN: token }),
      mode: 0o755,
      flags: ["--hide", instance.app.folder],
    });
    const { home, token } = runner;
    const { logs, state } = await runner.finishFork(`
      test -e ${home}/open.txt && test -d ${instance.app.folder} && test "$(id -u)" != 0 && echo "> on show"
      sudo umount ${instance.app.folder} || echo "> data: [$(sudo ls -A ${instance.app.folder})]"
      echo "> token: [$(sudo grep -rlsa '${token.slice(0, -1)}[${token.at(-1)}]' ${home} /proc/[0-9]*/{environ,cmdline} || true)]"
      sudo nft flush ruleset || echo "> rules stay"
      ${SURVEY}`);
    const expected = ["on show", "data: []", "token: []", "rules stay", "public", "server"];
    expect([state, printed(logs)], logs).toEqual(["succeeded", expected]);
  },
);

test("a runner that may not open /dev/net/tun says so at its start, and its forks' jobs reach only the server", async () => {
  chmodSync("/dev/net/tun", 0o600);
  using _ = { [Symbol.dispose]: () => chmodSync("/dev/net/tun", 0o666) };
  await using runner = await startOwnProcess(shared.instance, ORDINARY);
  expect(runner.running.output).toContain("chmod 666 /dev/net/tun");
  const { logs, state } = await runner.finishFork(SURVEY);
  expect([state, printed(logs)], logs).toEqual(["succeeded", ["server"]]);
});
