import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { job, script, sharedInstance, workflow } from "../support/scene.ts";
import { lacks, until } from "../support/shell.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner());
const RUNS = "/api/repos/workflow-runs";

/** Runs one job, and returns its run with the job's `steps` and `annotations`. */
async function run(steps, files, prepare = () => {}) {
  const repository = await shared.instance.repository();
  await prepare(repository);
  const result = await repository.finish(workflow({ only: job({ steps }) }), files);
  const { job: detail } = await repository.get(`${RUNS}/job`, { job: result.jobs[0].id });
  return { ...result, steps: detail.steps, annotations: detail.annotations, said: result.logs.match(/^said .*/gm) };
}

describe.concurrent("a step", () => {
  test.skipIf(lacks("python3"))("runs in the shell that it names", async () => {
    const { said } = await run([
      { shell: "sh", run: "echo said ${BASH_VERSION:+not }sh" },
      { shell: "python3 {0}", run: "print('said', 6 * 7)" },
      { shell: "bash {0}", run: "false; echo said on" },
    ]);
    expect(said.slice(1)).toEqual(["said 42", "said on"]);
  });

  test("sees the commit, the event and a token that works, and nothing of the runner's own environment", async () => {
    process.env.RUNNER_OWN_PASSWORD = "hunter2";
    using _ = { [Symbol.dispose]: () => delete process.env.RUNNER_OWN_PASSWORD };
    const check = `
      test "$(git rev-parse HEAD)" = "$GITHUB_SHA" -a "$REVIEWOS_SHA" = "$GITHUB_SHA" -a "$PWD" = "$GITHUB_WORKSPACE"
      test -z "$RUNNER_OWN_PASSWORD$(git status --porcelain)"
      grep -q "\\"after\\": \\"$GITHUB_SHA\\"" "$GITHUB_EVENT_PATH"
      git ls-remote "\${GITHUB_SERVER_URL/:\\/\\//://x:\${{ github.token }}@}/$GITHUB_REPOSITORY" | grep -q "$GITHUB_SHA"`;
    const { state, logs } = await run([{ run: check }]);
    expect(state, logs).toBe("succeeded");
  });

  test("reads secrets and variables, and a secret that is written in pieces stays hidden", async () => {
    const print = 'printf "said ${KEY:0:5}"; sleep 0.3; echo "${KEY:5} ${{ vars.REGION }}"';
    const { said } = await run([{ run: print, env: { KEY: "${{ secrets.KEY }}" } }], {}, async (repository) => {
      await repository.post("/api/repos/secrets", { name: "key", value: "correct-horse" });
      await repository.post("/api/repos/variables", { name: "REGION", value: "eu" });
    });
    expect(said).toEqual(["said *** eu"]);
  });

  test("makes annotations by commands and by problem matchers, and writes a summary", async () => {
    const pattern = [{ regexp: "^(.+):(\\d+): (warning|error): (.+)$", file: 1, line: 2, severity: 3, message: 4 }];
    const print = `
      echo "::error file=a.c,line=3,title=Bad::one%0Atwo"
      echo "::add-matcher::matcher.json"; echo "a.c:9: warning: unused"
      echo "::remove-matcher owner=cc::"; echo "a.c:10: warning: unseen"
      echo "# Result" >> "$GITHUB_STEP_SUMMARY"`;
    const files = { "matcher.json": JSON.stringify({ problemMatcher: [{ owner: "cc", pattern }] }), "a.c": "" };
    const { annotations, steps } = await run([{ run: print }], files);
    expect(annotations).toMatchObject([
      { level: "error", path: "a.c", line: 3, title: "Bad", message: "one\ntwo" },
      { level: "warning", path: "a.c", line: 9, message: "unused" },
    ]);
    expect(steps[1].summary).toBe("# Result\n");
  });

  test("in parallel runs beside the others", async () => {
    const meet = (own, other) => ({ run: `touch ${own}; until test -e ${other}; do sleep 0.02; done` });
    expect((await run([{ parallel: [meet("a", "b"), meet("b", "a")] }])).state).toBe("succeeded");
  });

  test("in parallel with another can hand the job's token to gh", async () => {
    const step = { run: 'test -s "$GH_CONFIG_DIR/config.yml"', env: { GH_TOKEN: "${{ github.token }}" } };
    const { state, logs } = await run([{ parallel: [step, step] }, step]);
    expect(state, logs).toBe("succeeded");
  });

  test("hashes files beside a link that leads round in a circle", async () => {
    const { said } = await run([{ run: "ln -s loop loop" }, { run: "echo said ${{ hashFiles('**/*.md') != '' }}" }]);
    expect(said).toEqual(["said true"]);
  });

  test("that downloads an artifact to where it cannot be written fails at once, and says why", async () => {
    const repository = await shared.instance.repository();
    const { state, logs } = await repository.finish(
      workflow({
        make: script("touch site", { reviewos: { "artifact-paths": "site" } }),
        take: script("mkdir site; reviewos-download site", { needs: "make", "timeout-minutes": 3 }),
      }),
    );
    expect([state, logs]).toEqual(["failed", expect.stringMatching(/^reviewos: EISDIR.*site/m)]);
  });

  test("in the background counts once it is waited for, and can be cancelled", async () => {
    const { said, state } = await run([
      { id: "server", background: true, run: "sleep 600" },
      { id: "slow", background: true, run: 'until test -e go; do sleep 0.02; done; echo n=1 >> "$GITHUB_OUTPUT"' },
      { run: "echo said before ${{ steps.slow.outputs.n }}; touch go" },
      { wait: "slow" },
      { run: "echo said after ${{ steps.slow.outputs.n }}" },
      { cancel: "server" },
    ]);
    expect([state, said]).toEqual(["succeeded", ["said before", "said after 1"]]);
  });

  test("leaves no process and no workspace behind", async () => {
    const { said } = await run([{ run: "setsid sleep 600 > /dev/null 2>&1 & echo said $! $PWD" }]);
    const [, pid, workspace] = said[0].split(" ");
    const isRunning = async () =>
      /\) [^Z]/.test(
        await Bun.file(`/proc/${pid}/stat`)
          .text()
          .catch(() => ""),
      );
    expect(
      await until("the clean-up", async () => !(await isRunning()) && !existsSync(join(workspace, ".git"))),
    ).toBeTrue();
  });

  test("is interrupted by a cancellation, and the steps that ask to still run", async () => {
    const repository = await shared.instance.repository();
    const steps = [
      { run: "trap 'echo said interrupted; exit 1' INT; echo said waiting; sleep 600" },
      { run: "echo said never" },
      { run: "echo said ${{ job.status }}", if: "always()" },
    ];
    const started = await repository.start(workflow({ only: job({ steps }) }));
    await until("the step to start", async () => /^said waiting/m.test(await repository.logs(started)));
    await repository.post(`${RUNS}/cancel`, { number: 1 });
    const ended = await repository.reaches(1, ["cancelled"]);
    expect((await repository.logs(ended)).match(/^said .*/gm)).toEqual([
      "said waiting",
      "said interrupted",
      "said cancelled",
    ]);
  });

  test("that outlasts its job's timeout fails the job, by name", async () => {
    const repository = await shared.instance.repository();
    const result = await repository.finish(workflow({ slow: script("sleep 600", { "timeout-minutes": 0.02 }) }));
    expect(result.job("slow")).toMatchObject({ state: "failed", reason: expect.stringContaining("timeout-minutes") });
  });
});
