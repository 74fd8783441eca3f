import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { addTool } from "../../runner/tool-cache.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos, serve } from "../support/served.ts";
import { lacks, scratchFolder, until, writeFiles } from "../support/shell.ts";
import { isRunning, printed, runnerScene, uniqueSeconds } from "./support.ts";

const shared = sharedInstance();
const sandboxed = (settings) => runnerScene(shared.instance, { isolation: "sandbox", ...settings });

/** A file outside every job, which a job must not come to know. */
async function canary(name = "canary.txt", text = "text=kept-outside\n") {
  const folder = join(shared.instance.root, shared.instance.uniqueName("outside"));
  await writeFiles(folder, { [name]: text });
  return join(folder, name);
}

describe.skipIf(lacks("bwrap"))("a sandboxed job", () => {
  test("is not root, has its own home, temp and processes, and cannot change the system", async () => {
    const { finish, runner } = await sandboxed();
    const seconds = uniqueSeconds();
    const outside = Bun.spawn(["sleep", seconds]);
    const { logs } = await finish(`
      echo "> $(id -u | sed 's/^[1-9].*/user/') $(grep CapEff /proc/self/status | cut -f2)"
      echo "> $(awk '$2 == "/usr" || $2 == "/etc" || $2 == "/" { print substr($4, 1, 2) }' /proc/mounts | sort -u)"
      touch ~/note /tmp/note-${seconds} /dev/shm/note && echo "> $(getent passwd "$(id -u)" | cut -d: -f6 | grep -c "^$HOME$")"
      echo "> $(cat /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -c '^${seconds}$')"
      echo "> $(ls ${runner.settings.work} | grep -v '^job-' | xargs)"
      test -e ${shared.instance.app.folder} || echo "> no data folder"`);
    outside.kill();
    expect(printed(logs), logs).toEqual(["user 0000000000000000", "ro", "1", "0", "runtime", "no data folder"]);
    expect(existsSync(`/tmp/note-${seconds}`)).toBe(false);
  });

  test("keeps a step's background process for the next, and leaves nothing when it ends", async () => {
    const { finish, jobFolders } = await sandboxed();
    const seconds = uniqueSeconds();
    const steps = [
      { run: `setsid env -i sleep ${seconds} > /dev/null 2>&1 & echo $! > pid` },
      { run: 'kill -0 "$(cat pid)" && echo "> alive"; reviewos-meta set key value; echo "> $(reviewos-meta get key)"' },
    ];
    const { logs } = await finish({ steps });
    expect(printed(logs), logs).toEqual(["alive", "value"]);
    expect(isRunning(seconds)).toBe(false);
    await until("its folder to go", () => jobFolders().length === 0);
  });

  test("cannot see another job's workspace, and runs its trap when it is cancelled", async () => {
    const { start, finish, prints, repository, runner } = await sandboxed();
    const first = await start(`trap 'echo "> trapped"; exit 1' INT; echo "> up"; sleep 600`);
    await prints(first, "up");
    expect(printed((await finish(`echo "> $(ls -d ${runner.settings.work}/job-* | wc -l)"`)).logs)).toEqual(["1"]);
    await repository.post("/api/repos/workflow-runs/cancel", { number: first.number });
    const run = await repository.reaches(first.number);
    expect([run.state, printed(await repository.logs(run))]).toEqual(["cancelled", ["up", "trapped"]]);
  });

  test("uses the shared tools, and what it adds or tries to change reaches no other job", async () => {
    const tool_cache = join(shared.instance.root, "seeded");
    const source = join(await canary("bin/greet", '#!/bin/sh\necho "> hello"\n'), "../..");
    await addTool(tool_cache, { name: "greet", version: "1.0.0", arch: "x64" }, source);
    const { finish } = await sandboxed({ tool_cache });
    const { logs } = await finish(`
      cd "$RUNNER_TOOL_CACHE"; greet/1.0.0/x64/bin/greet
      echo changed 2> /dev/null > greet/1.0.0/x64/bin/greet || echo "> refused"
      mkdir -p greet/2.0.0/x64 && touch greet/2.0.0/x64.complete && echo "> added"`);
    expect(printed(logs), logs).toEqual(["hello", "refused", "added"]);
    expect(readdirSync(join(tool_cache, "greet"))).toEqual(["1.0.0"]);
  });

  test("works on a copy of an action, which the next job does not get", async () => {
    const { finish, repository } = await sandboxed();
    const run = 'echo "> $(cat "$GITHUB_ACTION_PATH/note")"; echo changed > "$GITHUB_ACTION_PATH/note"';
    const action = JSON.stringify({ runs: { using: "composite", steps: [{ run, shell: "bash" }] } });
    const steps = [{ uses: "$/tool" }];
    const { logs, number } = await finish({ steps }, { "tool/action.yml": action, "tool/note": "original\n" });
    expect(printed(logs), logs).toEqual(["original"]);
    await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
    expect(printed(await repository.logs(await repository.reaches(number)))).toEqual(["original"]);
  });

  test("sees the folders that sandbox_show lists, less what sandbox_hide does", async () => {
    const shown = join(await canary("open.txt"), "..");
    await writeFiles(shown, { "token.txt": "kept-outside", "data/key": "kept-outside" });
    const { finish } = await sandboxed({
      sandbox_show: [shown],
      sandbox_hide: [`${shown}/token.txt`, `${shown}/data`],
    });
    const { logs } = await finish(`cd ${shown}; echo "> $(grep -rls kept-outside . || true)"`);
    expect(printed(logs), logs).toEqual(["./open.txt"]);
  });

  test.each([
    ["GITHUB_OUTPUT", (path) => [{ id: "a", run: `ln -sf ${path} "$GITHUB_OUTPUT"` }]],
    ["GITHUB_STEP_SUMMARY", (path) => [{ run: `ln -sf ${path} "$GITHUB_STEP_SUMMARY"` }]],
    ["a problem matcher", (path) => [{ run: `echo "::add-matcher::${path}"` }]],
    ["a local action", (path) => [{ run: `mkdir tool; ln -s ${path} tool/action.yml` }, { uses: "./tool" }]],
  ])("cannot have the runner read a file for it through %s", async (_name, stepsFor) => {
    const { finish } = await sandboxed();
    const last = { if: "always()", run: "echo ${{ steps.a.outputs.text }}" };
    const { logs, state } = await finish({ steps: [...stepsFor(await canary()), last] });
    expect([state, logs]).toEqual(["failed", expect.stringContaining("not an ordinary file in the job's folders")]);
    expect(logs).not.toContain("kept-outside");
  });

  test("cannot have it hash or keep one either", async () => {
    const { finish, repository } = await sandboxed();
    const steps = [
      { run: `ln -s ${join(await canary(), "..")} out; echo own > own.txt` },
      { run: `echo "> [\${{ hashFiles('out/*') }}] \${{ hashFiles('own.txt') != '' }}"` },
    ];
    const { logs, number } = await finish({ steps, reviewos: { "artifact-paths": ["out/*", "own.txt"] } });
    expect(printed(logs), logs).toEqual(["[] true"]);
    expect(logs).not.toContain("canary.txt");
    const { artifacts } = await repository.get("/api/repos/workflow-runs/artifacts", { number });
    expect(artifacts.map(({ name, size }) => [name, size])).toEqual([["own.txt", 4]]);
  });

  test("gets its submodules, which git fetches from inside", async () => {
    const { finish, repository } = await sandboxed();
    const inner = await shared.instance.repository({ isPrivate: false });
    await repository.git("submodule", "add", "--quiet", shared.instance.url + inner.path, "inner");
    const { logs } = await finish({
      steps: [{ run: 'echo "> $(ls inner)"' }],
      reviewos: { checkout: { submodules: true } },
    });
    expect(printed(logs), logs).toEqual(["README.md"]);
  });

  test("cannot have a second checkout run its git hooks outside", async () => {
    const { finish } = await sandboxed();
    const mark = join(await canary(), "../mark");
    const plant = `printf '#!/bin/sh\\ntouch ${mark}\\n' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`;
    const steps = [
      { uses: "actions/checkout@v4" },
      { run: `${plant}; touch stray` },
      { uses: "actions/checkout@v4" },
      { uses: "actions/checkout@v4", with: { path: "inner" } },
      { run: 'echo "> $(ls | xargs) $(git status --short | xargs)"' },
    ];
    const { logs } = await finish({ steps });
    expect(printed(logs), logs).toEqual(["README.md inner ?? inner/"]);
    expect(existsSync(mark)).toBe(false);
  });
});

test.each([
  ["sandbox", "bwrap"],
  ["container", "needs podman or docker"],
])("a runner asked for a %s that the machine cannot give refuses to start", async (mode, reason) => {
  await using root = await scratchFolder();
  const bin = join(root.path, "bin");
  mkdirSync(bin);
  const args = ["runner", "--url", shared.instance.url, "--token", "unused", "--work", root.path, "--isolation", mode];
  const { status, stderr } = await reviewos(args, { env: { PATH: bin, XDG_CACHE_HOME: root.path } });
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test("serve stops when its runner refuses to start", async () => {
  await using root = await scratchFolder();
  await using server = await serve(root.path, ["--runner", "--isolation", "container"]);
  expect(await server.child.exited).toBe(1);
  await server.prints(/needs podman or docker/);
});

test.skipIf(lacks("bwrap"))(
  "serve --runner names the sandbox in its warning, and with it has nothing to warn of",
  async () => {
    await using root = await scratchFolder();
    const outputWith = async (...flags) => {
      await using server = await serve(root.path, ["--runner", ...flags]);
      await server.prints(/Runner local is connected/);
      return server.output;
    };
    expect(await outputWith()).toMatch(/Warning: .*--isolation sandbox/);
    expect(await outputWith("--isolation", "sandbox")).not.toContain("Warning");
  },
);
