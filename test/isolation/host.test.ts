// What a job has to itself even with no isolation.
import { expect, test } from "bun:test";
import { homedir } from "node:os";
import { join } from "node:path";
import { sharedInstance, workflow } from "../support/scene.ts";
import { lacks, until, writeFiles } from "../support/shell.ts";
import { isRunning, printed, runnerScene, uniqueSeconds } from "./support.ts";

const shared = sharedInstance();

test("jobs that run at once each have a home, seeded from the template, and a later job has the same path", async () => {
  const home_template = join(shared.instance.root, "template");
  const meeting = join(shared.instance.root, "meeting");
  await writeFiles(home_template, { ".tool": "seeded\n" });
  const { repository, on } = await runnerScene(shared.instance, { home_template });
  const run = `
    echo \${{ matrix.leg }} >> ~/.tool; echo "$HOME" >> ${meeting}
    until [ "$(wc -l < ${meeting})" -ge 2 ]; do sleep 0.05; done
    echo "> $(xargs < ~/.tool)"`;
  const { logs } = await repository.finish(
    workflow({
      both: on({ strategy: { matrix: { leg: ["one", "two"] } }, steps: [{ run }] }),
      later: on({ needs: "both", steps: [{ run: `grep -qx "$HOME" ${meeting} && echo "> $(cat ~/.tool) again"` }] }),
    }),
  );
  expect(printed(logs), logs).toEqual(["seeded one", "seeded two", "seeded again"]);
});

test("share_home gives a job the runner's own, and is refused where it could not", async () => {
  const { finish } = await runnerScene(shared.instance, { share_home: true });
  expect(printed((await finish('echo "> $HOME"')).logs)).toEqual([homedir()]);
  const isolated = shared.instance.startRunner({ share_home: true, isolation: "auto" });
  await expect(isolated.done).rejects.toThrow("needs --isolation host");
});

test("a job works on a copy of an action, which the next job does not get", async () => {
  const { finish, repository } = await runnerScene(shared.instance);
  const run = 'echo "> $(cat "$GITHUB_ACTION_PATH/note")"; echo changed > "$GITHUB_ACTION_PATH/note"';
  const action = JSON.stringify({ runs: { using: "composite", steps: [{ run, shell: "bash" }] } });
  const { number } = await finish(
    { steps: [{ uses: "$/tool" }] },
    { "tool/action.yml": action, "tool/note": "original\n" },
  );
  await repository.post("/api/repos/workflow-runs/rerun", { number, scope: "all" });
  expect(printed(await repository.logs(await repository.reaches(number)))).toEqual(["original"]);
});

test.skipIf(lacks("setsid", "pkill"))(
  "only a process that has given up RUNNER_TRACKING_ID outlives its job",
  async () => {
    const prefixes = {
      "": false,
      setsid: false,
      "env -i": false,
      "RUNNER_TRACKING_ID=": true,
      "env -u RUNNER_TRACKING_ID": true,
    };
    const cases = Object.keys(prefixes).map((prefix) => ({ prefix, seconds: uniqueSeconds() }));
    const lines = cases.map(({ prefix, seconds }) => {
      return `${prefix} sleep ${seconds} > /dev/null 2>&1 & until pkill -0 -xf "sleep ${seconds}"; do sleep 0.05; done`;
    });
    const { finish } = await runnerScene(shared.instance);
    try {
      expect((await finish(lines.join("\n"))).state).toBe("succeeded");
      await until("the others to end", () =>
        cases.every(({ prefix, seconds }) => prefixes[prefix] || !isRunning(seconds)),
      );
      expect(cases.map(({ seconds }) => isRunning(seconds))).toEqual(Object.values(prefixes));
    } finally {
      for (const { seconds } of cases) await Bun.spawn(["pkill", "-xf", `sleep ${seconds}`]).exited;
    }
  },
);
