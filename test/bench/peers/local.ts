// `reviewos exec` beside act, both running steps on the machine itself.
import { join } from "node:path";
import { capture, sh, writeFiles } from "../../support/shell.ts";
import { median, timed } from "../measure.ts";
import { BINARY } from "./reviewos.ts";
import { range } from "./server.ts";

// act opens a socket towards a public address whenever it starts, so both are given only loopback.
const OFFLINE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

const SAMPLES = 9;

const WORKLOADS = {
  steps: { steps: range(100).map(() => ({ run: "true" })) },
  lines: { steps: [{ run: "seq -f 'line %.0f' 200000" }], mustPrint: "line 200000" },
};

export const EXEC = [BINARY, "exec"];
export const act = (binary) => [binary, "push", "--platform", "ubuntu-latest=-self-hosted", "--no-cache-server"];

/** The figures of each command. They take turns, so that all meet the same load. */
export async function runningLocally(home, commands) {
  const results = commands.map(() => ({}));
  for (const [name, { steps, mustPrint = "" }] of Object.entries(WORKLOADS)) {
    const cwd = join(home, name);
    const workflow = { on: "push", jobs: { work: { "runs-on": "ubuntu-latest", steps } } };
    await writeFiles(cwd, { ".github/workflows/ci.yml": JSON.stringify(workflow) });
    await sh(["sh", "-c", "git init -q -b main && git add -A && git commit -q -m Start"], { cwd });
    const once = async (command) => {
      const env = { HOME: home, XDG_CACHE_HOME: join(home, "cache"), ACT_DISABLE_VERSION_CHECK: "1" };
      const { status, stdout, stderr } = await capture([...OFFLINE, ...command], { cwd, env });
      if (status !== 0 || !stdout.includes(mustPrint)) throw new Error(`${command[0]} failed: ${stderr}`);
    };
    const times = commands.map(() => []);
    for (const _ of range(SAMPLES + 1)) {
      for (const [index, command] of commands.entries()) times[index].push(await timed(() => once(command)));
    }
    for (const [index, result] of results.entries()) result[name] = median(times[index].slice(1));
  }
  return results;
}
