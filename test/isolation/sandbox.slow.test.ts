import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findLimits } from "../../runner/sandbox/limits.ts";
import { addTool } from "../../runner/tool-cache.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { reviewos, serve } from "../support/served.ts";
import { lacks, REVIEWOS, scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { isRunning, printed, runnerScene, uniqueSeconds } from "./support.ts";

const shared = sharedInstance();
const sandboxed = (settings) => runnerScene(shared.instance, { isolation: "sandbox", ...settings });

/** A file outside every job, which a job must not come to know. */
async function canary(name = "canary.txt", text = "text=kept-outside\n") {
  const folder = join(shared.instance.root, shared.instance.uniqueName("outside"));
  await writeFiles(folder, { [name]: text });
  return join(folder, name);
}

describe.skipIf(await lacksSandbox())("a sandboxed job", () => {
  test("is a user with GitHub's folders and its own processes, and what it changes goes with it", async () => {
    const { finish, runner, repository } = await sandboxed();
    const seconds = uniqueSeconds();
    const outside = Bun.spawn(["sleep", seconds]);
    const files = ["~", "/tmp", "/var/tmp", "/dev/shm", "/etc", "/usr/share"].map(
      (folder) => `${folder}/note-${seconds}`,
    );
    const script = `
      echo "> $(whoami) $(grep CapEff /proc/self/status | cut -f2) $(sudo id -u)"
      echo "> $HOME $(getent passwd runner | cut -d: -f6) $PWD $RUNNER_TOOL_CACHE"
      echo "> [$(ls ${files.join(" ")} 2> /dev/null || true)]"; sudo touch ${files.join(" ")}
      echo "> $(cat /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -c '^${seconds}$')"
      echo "> $(ls ${runner.settings.work} | grep -v '^job-' | xargs)"
      test -e ${shared.instance.app.folder} || echo "> no data folder"`;
    const name = repository.path.split("/").at(-1);
    const folders = `/home/runner /home/runner /home/runner/work/${name}/${name} /opt/hostedtoolcache`;
    const { logs, number } = await finish(script);
    const expected = ["runner 0000000000000000 0", folders, "[]", "0", "runtime", "no data folder"];
    expect(printed(logs), logs).toEqual(expected);
    await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
    expect(printed(await repository.logs(await repository.reaches(number)))).toEqual(expected);
    outside.kill();
    expect(files.filter(existsSync)).toEqual([]);
  });

  test("has a sudo that takes the real one's options", async () => {
    const cases = {
      "sudo -n -H sh -c 'echo $HOME $USER $SUDO_USER'": "/root root runner",
      "sudo -E sh -c 'echo $HOME'": "/home/runner",
      "sudo --preserve-env=PATH,CI printenv CI": "true",
      "sudo -Eu daemon -- id -un": "daemon",
      "sudo --user=#1 -g 2 sh -c 'id -u; id -g' | xargs": "1 2",
      "sudo A=1 B='two words' sh -c 'echo $A $B'": "1 two words",
      "echo piped | sudo tee /etc/piped": "piped",
      "sudo -i pwd": "/root",
      "sudo -s echo '$USER' 'a;b'": "root a;b",
      "sudo -D /etc pwd": "/etc",
      "sudo -v && sudo -k && echo valid": "valid",
      "sudo sh -c 'exit 7' || echo $?": "7",
      "PATH=/usr/bin:/bin sudo sudo id -u": "0",
      "sudo -u absent true 2>&1": "sudo: unknown user absent",
    };
    const { logs } = await (await sandboxed()).finish(
      Object.keys(cases)
        .map((line) => `echo "> $(${line})"`)
        .join("\n"),
    );
    expect(printed(logs), logs).toEqual(Object.values(cases));
  });

  test("is told what would help when it has no podman or no systemd", async () => {
    const script = `
      sudo rm -f $(type -pa podman) $(type -pa docker | grep -v ^/run/)
      docker build . || sudo systemctl start absent.service`;
    const { logs, state } = await (await sandboxed()).finish(script);
    expect(state).toBe("failed");
    expect(logs).toMatch(/^docker: .*Install podman on the runner.*--isolation host/m);
    expect(logs).toMatch(/^systemctl: .*no \/etc\/init.d\/absent/m);
  });

  test("follows links in its workspace as they lead inside, for hashFiles and local actions", async () => {
    const action = JSON.stringify({ runs: { using: "composite", steps: [{ run: 'echo "> linked"', shell: "bash" }] } });
    const steps = [
      { run: 'ln -s "$PWD/real" tool; ln -s "$PWD/real/action.yml" same' },
      { uses: "./tool" },
      { run: `echo "> \${{ hashFiles('same') != '' && hashFiles('same') == hashFiles('real/*') }}"` },
    ];
    const { logs } = await (await sandboxed()).finish({ steps }, { "real/action.yml": action });
    expect(printed(logs), logs).toEqual(["linked", "true"]);
  });

  const hasMemoryGroup = findLimits({ capacity: 1 }).parents.some(({ controllers }) => controllers.includes("memory"));
  if (!hasMemoryGroup) console.warn("\nSKIPPING the test of a job's memory, which needs a control group.\n");
  test.skipIf(!hasMemoryGroup)("that passes its memory limit loses that process, and is told why", async () => {
    const { finish } = await sandboxed({ job_memory_mib: 256 });
    const steps = [{ run: "head -c 8G /dev/zero | tail" }, { if: "failure()", run: 'echo "> goes on"' }];
    const { logs, state } = await finish({ steps });
    expect([state, printed(logs)], logs).toEqual(["failed", ["goes on"]]);
    expect(logs).toContain("The job may use 256 MiB (the runner's job_memory_mib)");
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

  test.skipIf(lacks("Xvfb"))("has an X display of its own, whatever its number", async () => {
    const { start, finish, prints, repository } = await sandboxed();
    const display = `exec 3< <(Xvfb :99 -displayfd 1 -screen 0 8x8x24); read -r number <&3; echo "> display $number"`;
    const first = await start(`${display}; sleep 600`);
    await prints(first, "display 99");
    expect((await finish(display)).logs).toContain("> display 99");
    await repository.post("/api/repos/workflow-runs/cancel", { number: first.number });
  });

  test("that has stopped the process which runs its steps is still ended", async () => {
    const { start, prints, repository } = await sandboxed();
    const seconds = uniqueSeconds();
    const run = await start(`echo "> up"; kill -STOP $PPID; exec sleep ${seconds}`);
    await prints(run, "up");
    await until("it to stop that process", () => isRunning(seconds));
    await repository.post("/api/repos/workflow-runs/cancel", { number: run.number });
    expect((await repository.reaches(run.number)).state).toBe("cancelled");
    await until("its processes to go", () => !isRunning(seconds));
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

  test("uses the seeded tools, and what it changes in them reaches no other job", async () => {
    const tool_cache = join(shared.instance.root, "seeded");
    const source = join(await canary("bin/greet", '#!/bin/sh\necho "> hello"\n'), "../..");
    await addTool(tool_cache, { name: "greet", version: "1.0.0", arch: "x64" }, source);
    const { finish } = await sandboxed({ tool_cache });
    const script = `
      cd "$RUNNER_TOOL_CACHE"/greet/1.0.0; x64/bin/greet
      rm x64/bin/greet x64.complete; echo 'echo "> changed"' > x64/bin/greet; touch x64.complete; sh x64/bin/greet`;
    for (const time of ["first", "second"]) {
      const { logs } = await finish(script, { time });
      expect(printed(logs), logs).toEqual(["hello", "changed"]);
    }
  });

  test("finds the tools that its branch or the default one downloaded, as they were downloaded", async () => {
    const { repository, on, finishFork } = await sandboxed();
    const setUp = (version) => `
      tool=$RUNNER_TOOL_CACHE/greet/${version}/x64
      if [ -e $tool.complete ]; then echo "> has $(ls $tool | xargs)"; exit; fi
      mkdir -p $tool; touch "$tool/from-\${GITHUB_REF##*/}" $tool.complete; echo "> downloads"`;
    const steps = (version) => [
      { run: setUp(version) },
      { run: `touch $RUNNER_TOOL_CACHE/greet/${version}/x64/later` },
    ];
    const runOn = async (target, branch, version) => {
      const files = { ".github/workflows/ci.yml": workflow({ test: on({ steps: steps(version) }) }) };
      const sha = await target.push(files, { ref: `refs/heads/${branch}` });
      const [{ number }] = await target.runs({ sha });
      return printed(await target.logs(await target.reaches(number))).join();
    };
    const other = await shared.instance.repository();
    expect([
      await runOn(repository, "main", "1.0.0"),
      await runOn(repository, "main", "1.0.0"),
      await runOn(repository, "topic", "1.0.0"),
      await runOn(repository, "topic", "2.0.0"),
      await runOn(repository, "topic", "2.0.0"),
      await runOn(repository, "main", "2.0.0"),
      await runOn(other, "main", "1.0.0"),
    ]).toEqual([
      "downloads",
      "has from-main",
      "has from-main",
      "downloads",
      "has from-topic",
      "downloads",
      "downloads",
    ]);

    if (lacks("ip")) return;
    const { logs } = await finishFork({ steps: steps("3.0.0") });
    expect([printed(logs), logs.includes("is kept in the tool cache")], logs).toEqual([["downloads"], false]);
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
  ["sandbox", "Install bash and util-linux"],
  ["container", "needs podman or docker"],
])("a runner asked for a %s that the machine cannot give refuses to start", async (mode, reason) => {
  await using root = await scratchFolder();
  const bin = join(root.path, "bin");
  mkdirSync(bin);
  const args = ["runner", "--url", shared.instance.url, "--token", "unused", "--work", root.path, "--isolation", mode];
  const { status, stderr } = await reviewos(args, { env: { PATH: bin, XDG_CACHE_HOME: root.path } });
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test("a sandbox's agent ends, and runs nothing, if its runner went before the first step was read", async () => {
  await using root = await scratchFolder();
  const [pipe, marker] = ["pipe", "marker"].map((name) => join(root.path, name));
  await sh(["mkfifo", pipe]);
  const request = { action: "run", pipe, launch: { argv: ["touch", marker], cwd: "/", env: process.env } };
  const agent = Bun.spawn([...REVIEWOS, "inside", "agent"], {
    stdin: new Blob([`${JSON.stringify({ id: 0, request })}\n`]),
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  expect([await agent.exited, existsSync(marker)]).toEqual([0, false]);
});

test("serve goes on when its runner refuses to start, and tries it again", async () => {
  await using root = await scratchFolder();
  await using server = await serve(root.path, ["--runner", "--isolation", "container"]);
  await server.prints(/needs podman or docker.*will be started again.*needs podman or docker/s);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
  expect(await server.stop()).toBe(0);
});

test.skipIf(await lacksSandbox())(
  "serve --runner has a sandbox unasked, and its runner comes back if it is killed",
  async () => {
    await using root = await scratchFolder();
    await using server = await serve(root.path, ["--runner"]);
    await server.prints(/Runner local is connected.*Its isolation is sandbox/);
    expect(server.output).not.toContain("Warning");

    const { pid } = server.child;
    const children = (await Bun.file(`/proc/${pid}/task/${pid}/children`).text()).trim().split(" ");
    process.kill(
      Number(children.find((child) => readFileSync(`/proc/${child}/cmdline`).includes("--name=local"))),
      "SIGKILL",
    );
    await server.prints(/killed by SIGKILL/);
    await server.prints(/Runner local is connected.*Runner local is connected/s);
  },
);
