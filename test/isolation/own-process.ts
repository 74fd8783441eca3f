// A runner that is a process of its own, as root or as an ordinary user. Only for tests that run apart from the machine.
import { appendFileSync, chmodSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { createRunner } from "../../src/fleet/runners.ts";
import { Running } from "../support/served.ts";
import { PROJECT, REVIEWOS, scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { runnerScene } from "./support.ts";

if (!process.env.TEST_IS_APART) throw new Error("This file changes /etc and /dev. Run it through apart.slow.test.ts.");

export const ROOT = { title: "root", id: 0 };
export const ORDINARY = { title: "an ordinary user", id: 4242, hasRange: true };
export const WITHOUT_RANGE = { title: "a user with no subordinate ids", id: 4243 };

for (const { id, hasRange } of [ORDINARY, WITHOUT_RANGE]) {
  appendFileSync("/etc/passwd", `builder${id}:x:${id}:${id}::/nonexistent:/bin/sh\n`);
  for (const file of hasRange ? ["/etc/subuid", "/etc/subgid"] : [])
    appendFileSync(file, `builder${id}:3000000:65536\n`);
}
// The project may be under a folder that is closed to other users, and /dev/net/tun may be.
await sh(["mount", "--mkdir", "--bind", PROJECT, "/run/project"]);
await sh(["sh", "-ec", "mount -t tmpfs tmpfs /dev/net && mknod -m 666 /dev/net/tun c 10 200"]);
// The layers that these runners build are of this private copy of the machine.
mkdirSync("/run/layers");
chmodSync("/run/layers", 0o1777);

/** The command line that starts reviewos as that user. */
export function programOf({ id }) {
  const become = id === 0 ? [] : ["setpriv", `--reuid=${id}`, `--regid=${id}`, "--clear-groups"];
  return [...become, ...REVIEWOS.map((word) => word.replace(PROJECT, "/run/project"))];
}

export function variablesOf({ id }, home) {
  return { HOME: home, XDG_CACHE_HOME: join(home, ".cache"), REVIEWOS_SANDBOX_CACHE: `/run/layers/${id}` };
}

/** `files` are in its home, and `settings` and `env` are given that folder. The token is in its runner.toml. */
export async function startOwnProcess(instance, user, { files = {}, settings, env, flags = [], mode = 0o700 } = {}) {
  const folder = await scratchFolder();
  const home = folder.path;
  const token = createRunner(instance.app, instance.uniqueName("own"));
  const scene = await runnerScene(instance, {}, { isStartedElsewhere: true });
  const written = Bun.TOML.stringify({ token, labels: [scene.label], ...settings?.(home) });
  await writeFiles(home, { ...files, "runner.toml": written });
  chmodSync(home, mode);
  await sh(["chown", "-R", `${user.id}:${user.id}`, home]);

  const options = { cwd: home, env: { ...variablesOf(user, home), ...env?.(home, token) }, program: programOf(user) };
  const running = new Running(["runner", "--url", instance.url, ...flags], options);
  await running.prints(/is connected|^reviewos: /m);
  const isolation = user === WITHOUT_RANGE ? "host" : "sandbox";
  if (!running.output.includes(`Its isolation is ${isolation}`)) throw new Error(running.output);
  return {
    ...scene,
    ...{ home, token, running },
    work: join(home, ".cache/reviewos/work"),
    async [Symbol.asyncDispose]() {
      await running.stop();
      if (existsSync(home)) await folder[Symbol.asyncDispose]();
    },
  };
}
