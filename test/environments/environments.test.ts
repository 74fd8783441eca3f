import { describe, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { FOLDER, job, names, scene, script, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance({}, (instance) => {
  instance.startRunner({ labels: ["real"] });
  instance.reviewer = instance.user("reviewer", { isAdmin: true });
  instance.bystander = instance.user("bystander", { isAdmin: true });
});
const RUNS = "/api/repos/workflow-runs";
const MINUTE = 60_000;
const DEPLOY = workflow({ deploy: job({ environment: "Live" }) });

async function guarded(rules) {
  const context = await scene(shared);
  const { repository, instance } = context;
  await repository.post("/api/repos/environments", { name: "live", ...rules });
  await repository.post("/api/repos/secrets", { environment: "live", name: "PUBLISH", value: "the publish key" });
  const decide = (who, decision) => {
    return repository.as(instance[who]).post(`${RUNS}/approve`, { number: 1, job: "deploy", decision });
  };
  return { ...context, decide };
}

describe("an environment with reviewers", () => {
  test("releases its secrets after approval, and only to its own job", async () => {
    const { repository, runner, decide } = await guarded({ reviewers: ["reviewer"] });
    const jobs = { build: job({ reviewos: { secrets: ["PUBLISH"] } }), deploy: job({ environment: "live" }) };
    expect((await repository.start(workflow(jobs))).job("deploy").reason).toContain('Waiting for "reviewer"');
    const before = await runner.claimAll();
    expect(names(before)).toEqual(["build"]);
    expect(JSON.stringify(before)).not.toContain("the publish key");

    await decide("reviewer");
    expect((await runner.claim()).contexts.secrets.PUBLISH).toBe("the publish key");
    expect((await repository.run(1)).job("deploy").opened_by).toBe("reviewer");
  });

  test("is not approved by whoever started the run, nor by anybody off the list", async () => {
    const { repository, runner, decide } = await guarded({ reviewers: ["acme", "reviewer"] });
    await repository.start(DEPLOY);
    await expect(decide("admin")).rejects.toThrow("403 You started this run");
    await expect(decide("bystander")).rejects.toThrow("403 Only");
    expect(await runner.claim()).toBeNull();
  });

  test.each([
    ["workflow_dispatch", "/api/repos/workflows/dispatch", { workflow: "deploy.yml" }],
    ["repository_dispatch", "/api/repos/dispatches", { event_type: "ship" }],
  ])("is not approved by whoever started the run whose job sent its %s", async (on, route, fields) => {
    const { repository, runner } = await guarded({ reviewers: ["acme", "reviewer"] });
    await repository.commit({
      ".github/workflows/deploy.yml": workflow({ deploy: job({ environment: "live" }) }, { on }),
    });
    await repository.start(workflow({ kick: job({ permissions: { actions: "write", contents: "write" } }) }));
    const { token } = (await runner.claim()).contexts.github;
    await repository.as(new Caller(repository.instance, undefined, token)).post(route, fields);
    expect((await repository.run(2)).actor).toBe("github-actions[bot]");
    await expect(repository.post(`${RUNS}/approve`, { number: 2, job: "deploy" })).rejects.toThrow("403 You started");
  });

  test("asks again if whoever approved a queued job is no longer a reviewer", async () => {
    const { repository, runner, decide } = await guarded({ reviewers: ["reviewer"] });
    await repository.start(DEPLOY);
    await decide("reviewer");
    await repository.post("/api/repos/environments", { name: "live", reviewers: ["bystander"] });
    expect(await runner.claim()).toBeNull();
    await decide("bystander");
    expect(await runner.claim()).not.toBeNull();
  });

  test("is rejected from the run's page, and asks again on a re-run but not on a retry", async () => {
    const { instance, repository, runner, decide } = await guarded({ reviewers: ["reviewer"] });
    await repository.start(workflow({ deploy: job({ environment: "live", reviewos: { retry: 1 } }) }));
    const visitor = await instance.reviewer.browse();
    await visitor.open(`${repository.path}/run/1`);
    expect((await visitor.press("Reject")).text).toContain("reviewer rejected the deployment");

    await repository.post(`${RUNS}/rerun`, { number: 1, scope: "failed" });
    expect(await runner.claim()).toBeNull();
    await decide("reviewer");
    expect(await runner.drain({ deploy: "failed" })).toEqual(["deploy", "deploy"]);
  });

  test("holds a job that was queued before it had rules, and frees it when they go", async () => {
    const { repository, runner } = await scene(shared);
    expect((await repository.start(DEPLOY)).state).toBe("queued");
    await repository.post("/api/repos/environments", { name: "live", reviewers: ["reviewer"] });
    expect([await runner.claim(), (await repository.run(1)).state]).toEqual([null, "waiting"]);
    await repository.post("/api/repos/environments", { name: "live", reviewers: [] });
    expect(await runner.drain()).toEqual(["deploy"]);
  });

  test("frees a retry that it holds, when its rules go", async () => {
    const { repository, runner } = await scene(shared);
    await repository.start(workflow({ deploy: job({ environment: "Live", reviewos: { retry: 1 } }) }));
    const first = await runner.claim();
    await repository.post("/api/repos/environments", { name: "live", reviewers: ["reviewer"] });
    await runner.report(first, "failed");
    expect((await repository.run(1)).state).toBe("waiting");
    await repository.post("/api/repos/environments", { name: "live", reviewers: [] });
    expect(await runner.drain()).toEqual(["deploy"]);
  });
});

test("a wait timer counts from when the job was first held", async () => {
  const { instance, repository, runner, decide } = await guarded({ reviewers: ["reviewer"], wait_minutes: 30 });
  await repository.start(DEPLOY);
  await instance.passTime(20 * MINUTE);
  await decide("reviewer");
  await instance.passTime(9 * MINUTE);
  expect(await runner.claim()).toBeNull();
  await instance.passTime(MINUTE);
  expect(await runner.drain()).toEqual(["deploy"]);
});

describe("a branch policy", () => {
  test.each([
    ["refs/heads/release/1", "queued"],
    ["refs/tags/v1", "queued"],
    ["refs/heads/feature", "failed"],
    ["refs/tags/release/1", "failed"],
    ["refs/heads/release/old", "failed"],
  ])("%s is %s", async (ref, want) => {
    const { repository } = await guarded({ branches: ["release/*", "!release/old", "refs/tags/v*"] });
    expect((await repository.start(DEPLOY, {}, { ref })).state).toBe(want);
  });

  test.each([
    [undefined, "queued"],
    [{ BASH_ENV: "$(env)" }, "failed"],
  ])("another branch that triggers main with the env %j is %s", async (env, want) => {
    const { instance, repository } = await guarded({ branches: ["main"] });
    await repository.push({ [`${FOLDER}/deploy.yml`]: DEPLOY.replace("push", "workflow_dispatch") });
    const start = { reviewos: { trigger: { workflow: "deploy.yml", ref: "main", env } } };
    await repository.start(workflow({ start }), {}, { ref: "refs/heads/feature" });
    await instance.quiet();
    expect((await repository.run(2)).state).toBe(want);
  });
});

describe("deployments", () => {
  const history = async (repository) => {
    return (await repository.get("/api/repos/deployments")).deployments.map(({ state, url }) => [state, url]);
  };
  const deploying = (url, keys) => {
    const deploy = script("true", { "runs-on": "real", environment: { name: "site", url } });
    return workflow({ deploy }, keys);
  };

  test("record the commit and the address, unless that is not one for a browser", async () => {
    const { instance, repository } = await scene(shared);
    const { sha } = await repository.finish(deploying("https://example.com/${{ job.status }}"));
    await repository.finish(deploying("javascript:alert(1)"));
    expect(await history(repository)).toEqual([
      ["active", null],
      ["replaced", "https://example.com/success"],
    ]);
    expect((await (await instance.admin.browse()).open(`${repository.path}/deployments`)).html).toContain(sha);
  });

  test.each([
    ["merged", "/api/repos/pulls/merge", {}],
    ["closed", "/api/repos/issues/update", { state: "closed" }],
  ])(
    "a preview is replaced by the next push, and expires once its pull request is %s",
    async (ending, path, fields) => {
      const { instance, repository } = await scene(shared);
      const file = {
        [`${FOLDER}/ci.yml`]: deploying("https://example.com/${{ github.run_number }}", { on: "pull_request" }),
      };
      await repository.push(file, { ref: "refs/heads/feature" });
      await repository.post("/api/repos/pulls", { title: "Feature", head: "feature", base: "main" });
      await instance.quiet();
      await repository.reaches(1);
      await repository.push({ more: "" }, { ref: "refs/heads/feature" });
      await repository.reaches(2);
      const { document } = await (await instance.admin.browse()).open(`${repository.path}/pull/1`);
      expect([...document.querySelectorAll('aside a[href^="https"]')].map(({ href }) => href)).toEqual([
        "https://example.com/2",
      ]);

      await repository.post(path, { number: 1, ...fields });
      await instance.quiet();
      await repository.post("/api/repos/deployments", { environment: "late", ref: "feature", pull: 1 });
      expect((await history(repository)).map(([state]) => state)).toEqual([ending, ending, "replaced"]);
    },
  );
});

test("an input of the type environment has to name one of the repository's", async () => {
  const { repository } = await guarded({});
  const on = { workflow_dispatch: { inputs: { target: { type: "environment" } } } };
  await repository.push({ [`${FOLDER}/ci.yml`]: workflow({ deploy: job() }, { on }) });
  const dispatch = (target) =>
    repository.post("/api/repos/workflows/dispatch", { workflow: "ci.yml", inputs: { target } });
  await dispatch("Live");
  await expect(dispatch("lvie")).rejects.toThrow('There is no environment "lvie". Did you mean "live"');
});
