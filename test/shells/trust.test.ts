import { beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { printed, runnerScene } from "../isolation/support.ts";
import { sharedInstance, workflow } from "../support/scene.ts";
import { cleanEnv, REVIEWOS, until, writeFiles } from "../support/shell.ts";
import { carryOn, ci, inside, RUNS, rerun, showJob, TerminalUser, variablesFor } from "./support.ts";

const shared = sharedInstance();
let scene, repository, reader, writer, reviewer;
beforeAll(async () => {
  scene = await runnerScene(shared.instance);
  ({ repository } = scene);
  const join = async (user, role) => {
    const caller = shared.instance.user(user);
    await repository.post("/api/repos/collaborators", { user, role });
    return repository.as(caller);
  };
  [reader, writer, reviewer] = [
    await join("reader", "read"),
    await join("writer", "write"),
    await join("reviewer", "write"),
  ];
});

describe("who gets a shell", () => {
  test("a writer whose token has the scope, and nobody else", async () => {
    const { number } = await scene.finish("false");
    const withScopes = (scopes) => writer.as(writer.caller.withToken({ scopes }));
    await expect(inside(reader, number, "true")).rejects.toThrow(/403/);
    await expect(inside(withScopes({ actions: "admin", contents: "write" }), number, "true")).rejects.toThrow(
      /403.*shell:write/,
    );
    expect((await ci(withScopes({ shell: "write" }), ["shell", number, "--", "true"])).status).toBe(0);
  });

  test("for a job with an environment, only its reviewers and administrators", async () => {
    await repository.post("/api/repos/environments", { name: "live", reviewers: ["reviewer"] });
    await repository.post("/api/repos/secrets", { environment: "live", name: "KEY", value: "for-live-alone" });
    const { number } = await scene.start({
      environment: "live",
      steps: [{ run: "false", env: { KEY: "${{ secrets.KEY }}" } }],
    });
    await reviewer.post(`${RUNS}/approve`, { number, job: "test" });
    await repository.reaches(number);
    await expect(inside(writer, number, "true")).rejects.toThrow(/403 .*"live".*"reviewer"/);
    expect((await inside(reviewer, number, 'printf "%s and %s" "$KEY" "$KEY"')).output).toBe("*** and ***");
    expect((await ci(repository, ["shell", number, "--", "printenv", "KEY"])).stdout).toBe("for-live-alone\n");

    await repository.post("/api/repos/environments/delete", { name: "live" });
    await expect(inside(reviewer, number, "true")).rejects.toThrow(/403/);
  });

  test("for a job with an identity, only administrators", async () => {
    const { number } = await scene.finish({ permissions: { "id-token": "write" }, steps: [{ run: "false" }] });
    await expect(inside(writer, number, "true")).rejects.toThrow(/403 .*identity/);
    expect((await inside(repository, number, "true")).status).toBe(0);
  });

  test("on a runner that can read the server's data, only the server's administrators", async () => {
    const own = await runnerScene(shared.instance);
    await own.repository.post("/api/repos/collaborators", { user: "writer", role: "admin" });
    const { number } = await own.finish("false");
    const sql =
      "UPDATE runners SET profile = json_set(profile, '$.administrators_only', json('true')) WHERE name = $name";
    shared.instance.app.db.run(sql, { name: own.runner.name });
    await expect(inside(own.repository.as(writer.caller), number, "true")).rejects.toThrow(/403 .*server's data/);
  });

  test("a shell is its opener's alone, and ends when they lose their access", async () => {
    const leaver = shared.instance.user("leaver");
    await repository.post("/api/repos/collaborators", { user: "leaver", role: "write" });
    const { number } = await scene.finish("exit 2");
    await using person = new TerminalUser(repository.as(leaver), [number]);
    await person.sees(/[$#] /);
    const [shell] = [...shared.instance.app.shells.values()].filter(({ user }) => user.name === "leaver");
    await expect(repository.get(`${RUNS}/shell/output`, { shell: shell.id })).rejects.toThrow(/404/);
    await repository.post("/api/repos/collaborators", { user: "leaver", role: "read" });
    await person.types("echo still$((1 + 1))\r");
    expect(await person.child.exited).toBe(1);
    expect(person.screen).not.toContain("still2");
  });

  test.each([
    ["takes only signed jobs", () => ({ require_signatures: true }), /only signed jobs.*shells = true/],
    ["has a hook that judges jobs", (hooks) => ({ hooks }), /pre-bootstrap hook.*shells = true/],
    ["has them turned off", () => ({ shells: false }), /opens no shells/],
  ])("a runner that %s opens none, keeps nothing, and the job is not marked", async (_, settings, reason) => {
    const hooks = join(shared.instance.root, "hooks");
    await writeFiles(hooks, { "pre-bootstrap": "#!/bin/sh\n" });
    const own = await runnerScene(shared.instance, settings(hooks));
    const signal = join(shared.instance.root, own.label);
    const run = await own.start(`echo "> waiting"; until test -e ${signal}; do sleep 0.05; done; false`);
    await own.prints(run, "waiting");
    expect((await ci(own.repository, ["shell", run.number, "--", "true"])).stderr).toMatch(reason);
    await Bun.write(signal, "");
    const { machine } = await showJob(own.repository, (await own.repository.reaches(run.number)).job("test"));
    expect(machine).toMatchObject({ visits: [], kept_until: null });
  });
});

describe("a job that somebody has been inside", () => {
  const WAIT = { run: 'echo "> waiting"; until test -e go; do sleep 0.05; done' };

  test("never passes, even where failing is allowed, and hands nothing to other jobs", async () => {
    const attempts = [
      "reviewos-meta set version evil",
      `echo 'jobs: {more: {runs-on: x, steps: [run: "true"]}}' | reviewos-upload`,
    ].map((run) => ({ run: `${run} 2>&1 | sed 's/^/> /'` }));
    const steps = [WAIT, ...attempts, { id: "last", run: 'echo "v=1" >> "$GITHUB_OUTPUT"' }];
    const outputs = { v: "${{ steps.last.outputs.v }}" };
    const jobs = {
      test: scene.on({ "continue-on-error": true, outputs, steps, reviewos: { "artifact-paths": ["go"] } }),
      ship: scene.on({ needs: "test" }),
    };
    const run = await repository.start(workflow(jobs));
    await scene.prints(run, "waiting");
    await expect(inside(writer, run.number, "touch go")).rejects.toThrow(/409 .*still running/);
    const { status, stderr } = await ci(writer, ["shell", run.number, "--", "touch", "go"]);
    expect([status, stderr]).toEqual([0, expect.stringContaining("will not count as passing")]);

    const ended = await repository.reaches(run.number);
    expect([ended.state, ended.states, ended.metadata]).toEqual(["failed", { test: "failed", ship: "skipped" }, {}]);
    expect(ended.job("test").outputs).toEqual({});
    expect(ended.job("test").reason).toContain("writer had a shell in this job, so it does not count as passing");
    expect(
      printed(await repository.logs(ended))
        .slice(1)
        .join(),
    ).toMatch(/may not set metadata.*may not add jobs/);
    expect((await repository.get(`${RUNS}/artifacts`, { number: run.number })).artifacts).toEqual([]);

    const { entries } = await repository.get("/api/repos/audit");
    expect(entries.find(({ verb }) => verb === "shell.opened")).toMatchObject({
      actor: "writer",
      detail: { command: "touch go" },
    });
    const visitor = await reader.caller.browse();
    await visitor.open(`${repository.path}/run/${run.number}?job=${ended.job("test").id}`);
    expect(visitor.page.document.querySelector("#visits").textContent).toContain("writer opened a shell");
  });

  test("saves no cache, and waits for the shell before it ends", async () => {
    const files = {
      "save/action.yml": "runs: {using: node20, main: main.js}\n",
      "save/main.js": `
        const { ACTIONS_CACHE_URL, ACTIONS_RUNTIME_TOKEN, GITHUB_RUN_ID } = process.env;
        const headers = { authorization: "Bearer " + ACTIONS_RUNTIME_TOKEN };
        const body = JSON.stringify({ key: crypto.randomUUID(), version: GITHUB_RUN_ID });
        fetch(ACTIONS_CACHE_URL + "_apis/artifactcache/caches", { method: "POST", headers, body })
          .then(({ ok }) => console.log("> may save:", ok));`,
    };
    const run = await scene.start({ steps: [{ uses: "./save" }, WAIT, { uses: "./save" }] }, files);
    await scene.prints(run, "waiting");
    await using person = new TerminalUser(writer, [run.number]);
    await person.sees(/[$#] /);
    await person.types("touch go\r");
    await until("it to wait", async () =>
      (await repository.run(run.number)).job("test").reason?.includes("has closed"),
    );
    await person.types("exit\r");
    const logs = await repository.logs(await repository.reaches(run.number));
    expect(printed(logs)).toEqual(["may save: true", "waiting", "may save: false"]);
  });

  test("cannot merge a pull request by carrying on, and can by being run again whole", async () => {
    const own = await runnerScene(shared.instance);
    const project = own.repository;
    await project.post("/api/repos/branch-protection", { branch: "main", required_checks: ["test"] });
    const text = workflow({ test: own.on({ steps: [{ run: 'test -e fixed || test "$GITHUB_RUN_ATTEMPT" = 3' }] }) });
    const run = await project.finish(text, {}, { ref: "refs/heads/topic" });
    await project.post("/api/repos/pulls", { title: "Topic", head: "topic", base: "main" });
    await inside(project, run.number, "touch fixed");
    const carried = await carryOn(project, run);
    expect(carried.test.steps.at(-1).state).toBe("succeeded");
    expect(carried.test.reason).toStartWith("Its steps passed. acme had a shell");
    await expect(project.post("/api/repos/pulls/merge", { number: 1 })).rejects.toThrow(/409/);
    expect((await rerun(project, run.number, { scope: "failed" })).state).toBe("succeeded");
    await project.post("/api/repos/pulls/merge", { number: 1 });
  });
});

test("a job that somebody has been inside cannot post a passing status with its token", async () => {
  const post = `curl -so /dev/null -w '> %{http_code}\\n' -H "Authorization: Bearer \${{ github.token }}" \\
    -d '{"state":"success"}' $GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$GITHUB_SHA`;
  const steps = [{ run: post }, { run: "test -e fixed" }, { run: post }];
  const run = await scene.finish({ permissions: { contents: "read", statuses: "write" }, steps });
  expect(printed(await repository.logs(run))).toEqual(["201"]);
  await inside(repository, run.number, "touch fixed");
  expect((await carryOn(repository, run)).printed.at(-1)).toBe("403");
});

test("deleting a run ends its shell with a message, and a closed pipe ends one quietly", async () => {
  const { number } = await scene.finish("exit 3");
  const piped = await Bun.$`${REVIEWOS} ci shell ${number} -- yes | head -1`
    .env(cleanEnv(variablesFor(repository)))
    .quiet();
  expect([piped.text(), String(piped.stderr)]).toEqual(["y\n", ""]);

  await using person = new TerminalUser(repository, [number]);
  await person.sees(/[$#] /);
  await repository.post(`${RUNS}/delete`, { number });
  await person.sees(/has been deleted/);
  expect(await person.child.exited).toBe(1);
});
