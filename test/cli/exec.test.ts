import { describe, expect, test } from "bun:test";
import { javascriptAction, under } from "../support/actions.ts";
import { job, script, workflow } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { cleanEnv, REVIEWOS, scratchFolder, sh, writeFiles } from "../support/shell.ts";

/** A working tree in which the workflow and `files` have not been committed. */
async function tree(text, files = {}) {
  const folder = await scratchFolder();
  const cwd = folder.path;
  await sh(["sh", "-c", "git init -q -b main; echo old > note; git add -A; git commit -q -m Start"], { cwd });
  await writeFiles(cwd, { ".github/workflows/ci.yml": text, ...files });
  return { ...folder, cwd, exec: (args = [], options = {}) => reviewos(["exec", ...args], { cwd, ...options }) };
}

const GRAPH = workflow({
  build: job(),
  test: script("echo said ${{ matrix.n }}", { needs: "build", strategy: { matrix: { n: [1, 2] } } }),
  lint: script("exit 3"),
});

describe.concurrent("exec", () => {
  test("runs what is not committed, and writes nothing into the tree", async () => {
    await using work = await tree(workflow({ show: script("cat note; touch litter") }), { note: "new\n" });
    const state = () => sh(["sh", "-c", "find . -type f | sort | xargs cksum"], { cwd: work.cwd });
    const before = await state();
    expect(await work.exec()).toMatchObject({ status: 0, stdout: expect.stringContaining("[show] new\n") });
    expect(await state()).toBe(before);
  });

  test.each([
    [[], 1, ["build", "test (1)", "test (2)", "lint"]],
    [["--job", "test", "--matrix", "n=2"], 0, ["build", "test (2)"]],
  ])("with %j exits %d after %j", async (args, status, want) => {
    await using work = await tree(GRAPH);
    const result = await work.exec(["--json", ...args]);
    expect([result.status, JSON.parse(result.stdout).runs[0].jobs.map(({ name }) => name)]).toEqual([status, want]);
  });

  test("takes an event, inputs, secrets and variables", async () => {
    const on = { workflow_dispatch: { inputs: { level: { type: "number" } } } };
    const say = "echo said $GITHUB_EVENT_NAME ${{ inputs.level }} ${{ secrets.KEY }} ${{ vars.REGION }}";
    await using work = await tree(workflow({ say: script(say) }, { on }));
    const args = ["--event", "workflow_dispatch", "--input", "level=3", "--secret", "KEY", "--var", "REGION=eu"];
    expect((await work.exec(args, { env: { KEY: "hidden" } })).stdout).toContain("] said workflow_dispatch 3 *** eu\n");
  });

  test("takes its name from the origin, even one that a server reserves", async () => {
    await using work = await tree(workflow({ say: script("echo said $GITHUB_REPOSITORY") }));
    await sh(["git", "remote", "add", "origin", "git@git.example:actions/toolkit.git"], { cwd: work.cwd });
    expect((await work.exec()).stdout).toContain("] said actions/toolkit\n");
  });

  test.each([
    ["a repository with no commit", "git init -q"],
    ["a folder that is in no repository", "true"],
  ])("runs in %s", async (_name, prepare) => {
    await using work = await tree(workflow({ show: script("cat note") }));
    await sh(["sh", "-c", `rm -rf .git; ${prepare}`], { cwd: work.cwd });
    expect((await work.exec()).stdout).toContain("[show] old\n");
  });

  test("leaves out what the user's git settings ignore, when those are under XDG_CONFIG_HOME", async () => {
    await using home = await scratchFolder();
    await writeFiles(home.path, { "git/config": `[core]\nexcludesFile = ${home.path}/ignored\n`, ignored: "*.key\n" });
    await using work = await tree(workflow({ list: script("echo said $(ls)") }), { "own.key": "" });
    const env = { HOME: home.path, XDG_CONFIG_HOME: home.path, GIT_CONFIG_GLOBAL: undefined };
    expect((await work.exec([], { env })).stdout).toContain("] said note\n");
  });

  test("--plan prints the graph and runs nothing", async () => {
    await using work = await tree(GRAPH);
    const { status, stdout } = await work.exec(["--plan"]);
    expect([status, stdout.includes("said")]).toEqual([0, false]);
    expect(stdout).toMatch(/1 +lint\n +2 +test \(1\) +needs build/);
  });

  test("--plan leaves out the legs that --matrix does", async () => {
    await using work = await tree(GRAPH);
    const { stdout } = await work.exec(["--plan", "--matrix", "n=2"]);
    expect(stdout.match(/test \(\d\)/g)).toEqual(["test (2)"]);
  });

  test("refuses a --matrix key that no job has", async () => {
    await using work = await tree(GRAPH);
    const { status, stderr } = await work.exec(["--matrix", "m=2"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('has the key "m". Did you mean "n"?')]);
  });

  test.each([
    ["borrows a whole history", [], /said 3 0$/m],
    ["copies a shallow one", ["--depth=1"], /said 2 [1-9]\d*$/m],
  ])("with no isolation, the checkout of a job that asks for none %s", async (_name, flags, commitsAndObjects) => {
    await using origin = await tree("");
    await sh(["git", "commit", "--allow-empty", "--message", "Second"], { cwd: origin.cwd });
    await using clone = await scratchFolder();
    await sh(["git", "clone", ...flags, `file://${origin.cwd}`, clone.path]);
    const say = "git fsck; echo said $(git rev-list --count HEAD) $(find .git/objects -type f -path '*/??/*' | wc -l)";
    await writeFiles(clone.path, { ".github/workflows/ci.yml": workflow({ say: script(say) }) });
    expect((await reviewos(["exec", "--isolation=host"], { cwd: clone.path })).stdout).toMatch(commitsAndObjects);
  });

  test("--shell-on-failure opens a shell in the step's environment", async () => {
    await using work = await tree(workflow({ bad: script("touch clue; false", { env: { HINT: "here" } }) }));
    const { stdout, status } = await work.exec(["--shell-on-failure"], { input: "echo found $HINT $(ls clue)\n" });
    expect([status, stdout]).toEqual([1, expect.stringContaining("found here clue")]);
  });

  test.each([
    [[], 1],
    [["--approve", "gate"], 0],
  ])("with %j a gate ends the run with status %d", async (args, status) => {
    await using work = await tree(workflow({ gate: { reviewos: { block: "Ship?" } }, ship: job({ needs: "gate" }) }));
    expect((await work.exec(args)).status).toBe(status);
  });

  test.each([
    [[], 'The input "region" is required. Give a field with --answer'],
    [["--answer", "region=eu", "--answer", "other=1"], "] said eu\n"],
  ])("a gate with a required field, and %j", async (args, words) => {
    const gate = { reviewos: { block: { prompt: "Where?", fields: [{ key: "region", required: true }] } } };
    const ship = script("echo said ${{ needs.gate.outputs.region }}", { needs: "gate" });
    await using work = await tree(workflow({ gate, ship }));
    expect((await work.exec(["--approve", "gate", ...args])).stdout).toContain(words);
  });

  test("on a terminal, draws a board and shows only the failure's lines", async () => {
    await using work = await tree(workflow({ good: script("echo quiet"), bad: script("echo loud; false") }));
    const drawn = [];
    await using terminal = new Bun.Terminal({ data: (_, bytes) => void drawn.push(Buffer.from(bytes)) });
    await Bun.spawn([...REVIEWOS, "exec"], { cwd: work.cwd, env: cleanEnv(), terminal }).exited;
    const screen = Buffer.concat(drawn).toString();
    expect(screen).toContain("\u001b[J");
    expect([screen.includes("\nloud"), /(\n|\] )quiet/.test(screen)]).toEqual([true, false]);
  });

  test("with only an old node, runs an action on the embedded Bun, which ignores the workspace's .env", async () => {
    const action = javascriptAction({ main: "console.log(typeof Bun, process.env.LEAKED)" }, { using: "node24" });
    const files = { ...under("act", action), ".env": "LEAKED=yes", "bin/node": "#!/bin/sh\necho 18.0.0; echo $0\n" };
    await using work = await tree(workflow({ use: job({ steps: [{ uses: "./act" }] }) }), files);
    const env = { PATH: `${work.cwd}/bin:${process.env.PATH}`, XDG_CACHE_HOME: `${work.cwd}/cache` };
    expect((await work.exec([], { env })).stdout).toMatch(/embedded Bun.*\] object undefined\n/s);
  });

  test("validate finds the repository's workflows from a folder inside it", async () => {
    await using work = await tree(GRAPH, { "src/deep/file": "" });
    const { stdout } = await reviewos(["validate", "--json"], { cwd: `${work.cwd}/src/deep` });
    expect(JSON.parse(stdout).files).toMatchObject([{ path: "../../.github/workflows/ci.yml" }]);
  });

  test("validate gives each problem a place and a fix", async () => {
    await using work = await tree(GRAPH.replace("needs: build", "needs: biuld"));
    const { status, stdout } = await reviewos(["validate", "--json"], { cwd: work.cwd });
    const problem = { line: 11, column: 12, fix: expect.stringContaining('"build"') };
    expect([status, JSON.parse(stdout).files]).toMatchObject([1, [{ errors: [problem] }]]);
    expect((await work.exec()).stderr).toContain("ci.yml:11:12");
  });
});
