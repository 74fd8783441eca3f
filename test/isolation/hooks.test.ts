import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { JOB_STAGES, SHARED_STAGES } from "../../src/workflow/hooks.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { sharedInstance } from "../support/scene.ts";
import { writeFiles } from "../support/shell.ts";
import { printed, runnerScene } from "./support.ts";

const shared = sharedInstance();
const sh = (script) => `#!/bin/sh\n${script}\n`;
const says = (owner) => sh(`echo "> ${owner} $REVIEWOS_HOOK"`);
const each = (stages, folder, script) => Object.fromEntries(stages.map((stage) => [folder + stage, script]));

async function withHooks(files, settings) {
  const hooks = join(shared.instance.root, shared.instance.uniqueName("hooks"));
  await writeFiles(hooks, { README: "Not a hook.", ...files });
  return runnerScene(shared.instance, { hooks, ...settings });
}

const MODES = ["host", ...((await lacksSandbox()) ? [] : ["sandbox"])];

test.each(MODES)("stages run in order: the machine's, a plugin's, then the repository's (%s)", async (isolation) => {
  const { finish } = await withHooks(each(["pre-bootstrap", ...SHARED_STAGES], "", says("machine")), { isolation });
  const { logs, state } = await finish(
    { steps: [{ run: 'echo "> step"' }], reviewos: { plugins: ["./plugin"] } },
    {
      "plugin/plugin.yml": JSON.stringify({ name: "own", hooks: SHARED_STAGES }),
      ...each(SHARED_STAGES, "plugin/hooks/", says("plugin")),
      ...each(JOB_STAGES, ".reviewos/hooks/", says("repository")),
    },
  );
  const by = (stages, ...owners) => stages.flatMap((stage) => owners.map((owner) => `${owner} ${stage}`));
  expect(printed(logs), logs).toEqual([
    "machine pre-bootstrap",
    ...by(["environment", "pre-checkout"], "machine", "plugin"),
    ...by(["post-checkout", "pre-command"], "machine", "plugin", "repository"),
    "step",
    ...by(["post-command", "pre-artifact", "post-artifact", "pre-exit"], "machine", "plugin", "repository"),
  ]);
  expect([state, logs]).toEqual(["succeeded", expect.stringContaining(".reviewos/hooks/command is not run")]);
});

test("pre-bootstrap refuses a job before anything is fetched, and nothing follows it", async () => {
  const { finish, runner } = await withHooks({
    "pre-bootstrap": sh('grep -q forbidden "$REVIEWOS_JOB_PATH" && echo "> no: [$OWN]" && exit 3'),
    "pre-exit": says("machine"),
  });
  const { logs, reason } = await finish({
    env: { OWN: "workflow" },
    steps: [{ if: "always()", run: "echo '> forbidden'" }],
  });
  expect(printed(logs), logs).toEqual(["no: []"]);
  expect(reason).toBe("The pre-bootstrap hook of the machine refused the job. The process ended with exit status 3.");
  expect(existsSync(join(runner.settings.work, "mirrors"))).toBe(false);
});

test.each(JOB_STAGES.slice(1))("a failing %s hook fails the job, and pre-exit still runs", async (stage) => {
  const teardown = sh('echo "> teardown"');
  const { finish } = await withHooks({
    "pre-exit": teardown,
    [stage]: `${stage === "pre-exit" ? teardown : sh("")}exit 1`,
  });
  const { logs, state, reason } = await finish({ steps: [{ if: "always()", run: 'echo "> step"' }] });
  const stepsRan = JOB_STAGES.indexOf(stage) > JOB_STAGES.indexOf("command");
  expect([state, printed(logs)], logs).toEqual(["failed", stepsRan ? ["step", "teardown"] : ["teardown"]]);
  expect(reason).toStartWith(`The ${stage} hook of the machine failed.`);
});

test("the machine's checkout and command replace the runner's", async () => {
  const { finish } = await withHooks({ checkout: sh("touch own.txt"), command: sh('echo "> $(ls -A)"') });
  const { logs, state } = await finish('echo "> step"');
  expect([state, printed(logs)], logs).toEqual(["succeeded", ["own.txt"]]);
});

test("values go forward, a file written before the checkout stays, and the runner's own variables stay out", async () => {
  process.env.RUNNER_ONLY = "kept-from-jobs";
  const { finish, repository } = await withHooks({
    environment: sh('echo "FIRST=one" >> "$REVIEWOS_ENV"; touch early.txt; echo "> [$RUNNER_ONLY] $REVIEWOS_JOB $KEY"'),
    "pre-command": sh('echo "SECOND=$FIRST two" >> "$REVIEWOS_ENV"'),
    "pre-exit": sh('echo "> $THIRD $REVIEWOS_JOB_STATUS"'),
  });
  await repository.post("/api/repos/secrets", { name: "KEY", value: "a-secret-value" });
  const run = 'echo "> $SECOND $(ls | xargs)"; echo THIRD=three >> "$GITHUB_ENV"; exit 1';
  const { logs } = await finish({ env: { KEY: "${{ secrets.KEY }}" }, steps: [{ run }] }, { "late.txt": "" });
  delete process.env.RUNNER_ONLY;
  expect(printed(logs), logs).toEqual([
    "[] test ***",
    expect.stringMatching(/^one two .*early.txt late.txt$/),
    "three failure",
  ]);
});

test("teardown hooks run after a cancellation", async () => {
  const { start, prints, repository } = await withHooks({ "pre-exit": sh('echo "> $REVIEWOS_JOB_STATUS"') });
  const started = await start('echo "> up"; sleep 600');
  await prints(started, "up");
  await repository.post("/api/repos/workflow-runs/cancel", { number: started.number });
  expect(printed(await repository.logs(await repository.reaches(started.number)))).toEqual(["up", "cancelled"]);
});

describe("a repository's hooks", () => {
  const HOOKS = each(["pre-command", "pre-exit"], ".reviewos/hooks/", says("repository"));

  test("begin once actions/checkout has run, and are the ones that it brought", async () => {
    const { finish } = await withHooks({ "post-checkout": says("machine") });
    const steps = [{ run: 'echo "> before"' }, { uses: "actions/checkout@v4" }, { run: "rm -r .reviewos/hooks" }];
    const { logs } = await finish({ steps }, HOOKS);
    expect(printed(logs), logs).toEqual([
      "before",
      "machine post-checkout",
      "repository pre-command",
      "repository pre-exit",
    ]);
  });

  test("are not taken from a checkout of another commit", async () => {
    const { finish, repository } = await withHooks({});
    await repository.push(HOOKS, { ref: "refs/heads/other" });
    const steps = [
      { uses: "actions/checkout@v4", with: { ref: "other" } },
      { run: 'echo "> $(ls .reviewos/hooks | xargs)"' },
    ];
    expect(printed((await finish({ steps })).logs)).toEqual(["pre-command pre-exit"]);
  });

  test.each([
    ["with no execute bit is passed over", "exit 1\n", "succeeded", "it is not executable"],
    ["saved with CRLF says so", "#!/bin/sh\r\ntrue\r\n", "failed", "Windows line endings"],
  ])("one %s", async (_name, text, wanted, words) => {
    const { logs, state } = await (await withHooks({})).finish("true", { ".reviewos/hooks/pre-command": text });
    expect([state, logs]).toEqual([wanted, expect.stringContaining(words)]);
  });
});

test("runner-startup sets tags that a job selects by, and runner-shutdown runs last", async () => {
  const { finish, runner } = await withHooks(
    {
      "runner-startup": sh('echo gpu=a100 >> "$REVIEWOS_TAGS_FILE"'),
      "runner-shutdown": sh("echo $REVIEWOS_RUNNER_NAME > gone"),
    },
    { tags: "zone=a" },
  );
  expect((await finish({ reviewos: { agents: { gpu: "a100", zone: "a" } } })).state).toBe("succeeded");
  await runner.stop();
  expect(readFileSync(join(runner.settings.work, "gone"), "utf8")).toBe(`${runner.name}\n`);
});

test("a runner whose runner-startup fails takes work all the same", async () => {
  expect((await (await withHooks({ "runner-startup": sh("exit 1") })).finish("true")).state).toBe("succeeded");
});

test("no hook runs for a job whose signature cannot be checked", async () => {
  const step_keys = join(shared.instance.root, "no-keys.json");
  await Bun.write(step_keys, '{"keys": []}');
  const { logs, reason } = await (await withHooks({ "pre-bootstrap": says("machine") }, { step_keys })).finish("true");
  expect([printed(logs), reason]).toEqual([[], expect.stringContaining("takes only signed jobs")]);
});
