import { beforeAll, expect, test } from "bun:test";
import { printed, runnerScene } from "../isolation/support.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";
import { carryOn, ci, RUNS } from "./support.ts";

const shared = sharedInstance();
let scene, repository;
beforeAll(async () => {
  scene = await runnerScene(shared.instance);
  ({ repository } = scene);
});

const FLAKY = { name: "Test", run: 'echo "> testing"; test "$GITHUB_RUN_ATTEMPT" != 1' };

const ACTIONS = {
  "tool/action.yml": "runs: {using: node20, main: main.js, post: post.js}\n",
  "tool/main.js": 'console.log("> main"); require("fs").appendFileSync(process.env.GITHUB_STATE, "key=saved\\n");',
  "tool/post.js": 'console.log("> post", process.env.STATE_key);',
  "group/action.yml": JSON.stringify({
    runs: { using: "composite", steps: [{ uses: "./tool" }, { ...FLAKY, shell: "bash" }] },
  }),
};

test("an earlier action keeps its state and has one post step, and a failed composite action starts afresh", async () => {
  const run = await scene.finish({ steps: [{ uses: "./tool" }, { uses: "./group" }] }, ACTIONS);
  expect(printed(run.logs)).toEqual(["main", "main", "testing", "post saved", "post saved"]);
  const again = await carryOn(repository, run);
  expect([again.state, again.printed]).toEqual(["succeeded", ["main", "testing", "post saved", "post saved"]]);
});

test("the attempt has the secrets of its own time, a token that works, and all that was masked before", async () => {
  await repository.post("/api/repos/secrets", { name: "KEY", value: "first-value" });
  const steps = [
    { uses: "actions/checkout@v4" },
    { run: 'echo "::add-mask::made-$((6 * 7))"; echo "PASSED_ON=${{ github.token }}" >> "$GITHUB_ENV"' },
    { run: 'test "$KEY" = "second-"value' },
    {
      run: 'echo "> made-$((6 * 7))"; git fetch --quiet; test "$PASSED_ON" = "${{ github.token }}"; reviewos-meta set a b',
    },
  ];
  const run = await scene.finish({ env: { KEY: "${{ secrets.KEY }}" }, steps });
  await repository.post("/api/repos/secrets", { name: "KEY", value: "second-value" });
  const again = await carryOn(repository, run);
  expect([again.state, again.printed], again.logs).toEqual(["succeeded", ["***"]]);
});

test("what the earlier steps reported comes along, and the jobs that need this one get its outputs", async () => {
  const build = {
    id: "build",
    run: 'echo "::warning::old"; echo "# Built" >> "$GITHUB_STEP_SUMMARY"; echo "v=7" >> "$GITHUB_OUTPUT"',
  };
  const jobs = {
    test: scene.on({ outputs: { v: "${{ steps.build.outputs.v }}" }, steps: [build, FLAKY] }),
    ship: scene.on({ needs: "test", steps: [{ run: 'echo "> ${{ needs.test.outputs.v }}"' }] }),
  };
  const run = await repository.finish(workflow(jobs));
  const asked = await ci(repository, ["rerun", run.number, "--from-failed-step"]);
  expect(asked.status, asked.stderr).toBe(0);
  const again = await repository.reaches(run.number);
  expect([again.state, printed(await repository.logs(again))]).toEqual(["succeeded", ["testing", "7"]]);
  const { job } = await repository.get(`${RUNS}/job`, { job: again.job("test").id });
  expect(job.annotations).toEqual([{ level: "warning", message: "old" }]);
  expect(job.steps[1]).toMatchObject({ state: "succeeded", summary: "# Built\n", carried_from: run.job("test").id });

  const visitor = await repository.caller.browse();
  await visitor.open(`${repository.path}/run/${run.number}?job=${job.id}`);
  expect(visitor.page.document.querySelector("#step-1").textContent).toContain("carried over");
});

test("the earlier steps' coverage and artifacts are the new attempt's too", async () => {
  const report = {
    run: String.raw`printf 'SF:README.md\nDA:1,1\nend_of_record\n' > lcov.info; reviewos coverage report`,
  };
  const upload = { uses: "./upload" };
  const files = {
    "upload/action.yml": "runs: {using: node20, main: main.mjs}\n",
    "upload/main.mjs": `import client from "${import.meta.resolve("@actions/artifact")}";
      await client.uploadArtifact("site", ["README.md"], ".");`,
  };
  const run = await scene.finish({ steps: [report, upload, FLAKY] }, files);
  const again = await carryOn(repository, run);
  expect(again.state, run.logs).toBe("succeeded");
  expect((await repository.get("/api/repos/coverage", { sha: run.sha })).project).toMatchObject({
    covered: 1,
    total: 1,
  });
  expect((await repository.get(`${RUNS}/artifacts`, { number: run.number })).artifacts).toMatchObject([
    { name: "site" },
  ]);
});

test("a job that ran out of time can carry on from the step that it was in", async () => {
  const run = await scene.finish({ "timeout-minutes": 0.05, steps: [{ name: "Hang", run: "sleep 600" }] });
  expect(run.reason).toContain("timeout-minutes");
  const { job } = await repository.get(`${RUNS}/job`, { job: run.job("test").id });
  // A slow machine can run out of time in the set-up.
  expect(job.machine.failed_step).toBe(job.steps[1]?.started_at ? "Hang" : null);
});

test("what the failed step itself left running is no obstacle", async () => {
  const steps = [{ run: "true" }, { run: `sleep 600 > /dev/null 2>&1 & ${FLAKY.run}` }];
  expect((await carryOn(repository, await scene.finish({ steps }))).state).toBe("succeeded");
});

const UPLOAD = `echo 'jobs: {more: {runs-on: x, if: false, steps: [run: "true"]}}' | reviewos-upload`;

test.each([
  [
    "a background step was running",
    { steps: [{ run: "sleep 1", background: true }, FLAKY] },
    /running in the background/,
  ],
  ["it failed in its set-up", { steps: [{ uses: "no/such@v1" }] }, /outside the order of its own steps/],
  ["it added jobs", { steps: [{ run: UPLOAD }, FLAKY] }, /added jobs to the run/],
  ...(lacks("redis-server")
    ? []
    : [["it had a service", { services: { cache: { image: "redis:7" } }, steps: [FLAKY] }, /"cache".*data is lost/]]),
])("it is refused, with the reason and no new attempt, where %s", async (_, keys, reason) => {
  const run = await scene.finish(keys);
  const { status, stderr } = await ci(repository, ["rerun", run.number, "--from-failed-step"]);
  expect(stderr).toMatch(reason);
  expect(stderr).toContain(`Re-run the whole job instead: reviewos ci rerun ${run.number} --job`);
  expect([status, (await repository.run(run.number)).attempt]).toEqual([1, 1]);
});

test("a run that passed has no step to start from, and a whole re-run after carrying on starts on a clean machine", async () => {
  const run = await scene.finish({ steps: [{ run: 'echo x >> seen; echo "> $(wc -l < seen)"' }, FLAKY] });
  await carryOn(repository, run);
  const fields = { number: run.number, job: "test" };
  await expect(repository.post(`${RUNS}/rerun`, { ...fields, from_failed_step: true })).rejects.toThrow(
    /409 None of those/,
  );
  await repository.post(`${RUNS}/rerun`, fields);
  expect(printed(await repository.logs(await repository.reaches(run.number)))).toEqual(["1", "testing"]);
});

test("only the runner that has the machine is given the attempt, which fails with the reason if that runner stops", async () => {
  const own = await runnerScene(shared.instance, { capacity: 1 });
  const run = await own.finish({ steps: [FLAKY] });
  const busy = await own.start("sleep 600");
  await own.repository.reaches(busy.number, ["running"]);
  const other = await shared.instance.stubRunner({ labels: [own.label] });
  await own.repository.post(`${RUNS}/rerun`, { number: run.number, from_failed_step: true });
  expect(await other.claim()).toBeNull();
  await own.runner.stop();
  const { jobs } = await own.repository.reaches(run.number);
  expect(jobs[0].reason).toBe(
    "The machine that it was to carry on with has gone: its runner was stopped. Re-run the whole job.",
  );
});
