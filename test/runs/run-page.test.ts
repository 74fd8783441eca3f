import { expect, test } from "bun:test";
import { ScriptedJob } from "../support/live.ts";
import { FOLDER, job, scene, script, sharedInstance, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";

const shared = sharedInstance({}, (instance) => instance.startRunner({ labels: ["real"] }));
const RUNS = "/api/repos/workflow-runs";
const real = (steps, keys) => job({ "runs-on": "real", steps, ...keys });
const textsOf = ({ document }, selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);

async function pageOf(jobs, files) {
  const { instance, repository } = await scene(shared);
  await repository.finish(workflow(jobs), files);
  const visitor = await instance.admin.browse();
  return { repository, visitor, page: await visitor.open(`${repository.path}/run/1`) };
}

test("a long log opens as a window on its failure, and search leads to any other line", async () => {
  const steps = [
    { run: "seq -f 'early %.0f' 10000" },
    { run: "echo the cause; false" },
    { run: "seq -f 'late %.0f' 10000", if: "always()" },
  ];
  const { visitor, page } = await pageOf({ long: real(steps) });
  expect(textsOf(page, ".excerpt .line > span")).toContain("the cause");
  expect(textsOf(page, ".steps .line > span")).toContain("the cause");
  expect(page.html.match(/id="L\d+"/g).length).toBeLessThanOrEqual(3000);

  const found = await visitor.press("Search", { q: "EARLY 4321" });
  const link = new URL(found.document.querySelector(".matches .line a").href, visitor.origin);
  const { document } = await visitor.open(link);
  expect(document.querySelector(`details.step[open] ${link.hash} > span`).textContent).toBe("early 4321");
});

test("search finds text through its colours, while the job is still running", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ build: job() }));
  const { id, credential } = await runner.claim();
  const blocks = [{ step: 0, at: 0, kind: "output", text: "one\nred \u001b[31m(a+)\u001b[0m here\n" }];
  await runner.send("logs", credential, { chunk: 0, blocks });
  const { matches } = await repository.get(`${RUNS}/search`, { number: 1, q: "red (a+)" });
  expect(matches).toEqual([{ job: id, line: 2, text: "red (a+) here" }]);
});

test("a log has colours as classes, the last state of a progress bar, and links that say where they go", async () => {
  const print = String.raw`printf '\033[1;32mok\033[0m\n10%%\r100%%\nsee https://example.com/a?b=1. javascript:x https://good.example@evil.example\n'`;
  const { page } = await pageOf({ print: real([{ run: print }]) });
  expect(textsOf(page, ".ansi-bold.ansi-2")).toEqual(["ok"]);
  expect(textsOf(page, ".line.output > span")).toContain("100%");
  const links = [...page.document.querySelectorAll(".line.output > span a")].map(({ href, textContent }) => [
    href,
    textContent,
  ]);
  expect(links).toEqual([["https://example.com/a?b=1", "https://example.com/a?b=1"]]);
});

test("an image is an artifact of the same run, judged by its bytes", async () => {
  const files = { "real.txt": Buffer.from("89504e470d0a1a0a0000", "hex"), "fake.png": "<svg onload='alert(1)'/>" };
  const steps = [{ run: "echo ::image::real.txt; echo ::image::fake.png; echo ::image::https://example.com/a.png" }];
  const { visitor, page } = await pageOf(
    { draw: real(steps, { reviewos: { "artifact-paths": Object.keys(files) } }) },
    files,
  );
  const answers = [];
  for (const { src } of page.document.querySelectorAll(".log img")) {
    const { status, headers } = await visitor.open(src);
    answers.push(status === 200 ? headers.get("content-type") : status);
  }
  expect(answers).toEqual(["image/png", 422, 404]);
});

test("the graph goes through calls, and the critical path splits waiting from running", async () => {
  const { instance, repository, runner } = await scene(shared);
  using _ = instance.holdClock();
  const called = workflow({ compile: job(), link: job({ needs: "compile" }) }, { on: "workflow_call" });
  const jobs = { lint: job(), build: { uses: `./${FOLDER}/called.yml` }, ship: job({ needs: ["lint", "build"] }) };
  await repository.start(workflow(jobs), { [`${FOLDER}/called.yml`]: called });
  for (let round = 0; round < 3; round++) {
    instance.skipTime(10_000);
    for (const claimed of await runner.claimAll()) {
      if (claimed.name !== "lint") instance.skipTime(20_000);
      await runner.report(claimed);
    }
  }

  const run = await repository.run(1);
  const graph = await repository.get(`${RUNS}/graph`, { number: 1 });
  const nameOf = (id) => run.jobs.find((one) => one.id === id).name;
  expect(graph.critical_path.map(nameOf)).toEqual(["build / compile", "build / link", "ship"]);
  expect(graph.nodes.find(({ id }) => id === "ship").needs).toEqual(["lint", "build:0/link"]);
  const { waited_ms, ran_ms } = graph.timings.find((timing) => nameOf(timing.job) === "ship");
  expect([waited_ms, ran_ms].map((part) => Math.floor(part / 10_000))).toEqual([1, 2]);
  const page = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  expect([textsOf(page, "[open] .graph a.critical").length, textsOf(page, ".edge").length]).toEqual([3, 3]);
});

test("200 jobs fold, except where one has failed", async () => {
  const { instance, repository, runner } = await scene(shared);
  const shards = (group) => job({ reviewos: { parallelism: 100, group } });
  await repository.start(workflow({ unit: shards("Unit tests"), browser: shards() }));
  await runner.report(await runner.claim(), "failed");
  const page = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  expect(textsOf(page, ".job-rail [open] > summary > span")).toEqual(["Unit tests", "1 of 100 failed"]);
  expect(textsOf(page, ".job-rail :not([open]) > summary > span")).toEqual(["browser", "100 queued"]);
});

test("provenance names the definition, the token, the runner and the pool", async () => {
  const { instance, repository, runner } = await scene(shared);
  const scripted = repository.as(instance.admin.withToken({ name: "release bot", scopes: { contents: "write" } }));
  const sha = await scripted.push({ [`${FOLDER}/ci.yml`]: workflow({ build: job() }) });
  await runner.drain();
  const { text } = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  for (const fact of [
    `ci.yml at ${sha}`,
    'with the token "release bot"',
    `${runner.name}, of the pool ${repository.name}`,
  ]) {
    expect(text).toContain(fact);
  }
});

test("the summary has every job's summaries, warnings and artifacts, and says once what several report", async () => {
  const run = `echo "::warning::Old API"; echo "::notice::On $N"; echo "# Leg $N" >> "$GITHUB_STEP_SUMMARY"; touch "out-$N"`;
  const keys = {
    strategy: { matrix: { n: [1, 2] } },
    env: { N: "${{ matrix.n }}" },
    reviewos: { "artifact-paths": "out-*" },
  };
  const { visitor, page } = await pageOf({ test: real([{ run }], keys) });
  const summary = await visitor.open(page.document.querySelector(".job-rail a").href);
  expect(textsOf(summary, ".markdown h1").map((text) => text.trim())).toEqual(["Leg 1", "Leg 2"]);
  expect(textsOf(summary, ".annotations .grow")).toEqual(["Old API", "On 1", "On 2"]);
  expect(textsOf(summary, ".annotations li:first-child a")).toEqual(["test (1)", "test (2)"]);
  expect(textsOf(summary, ".file-rows a").sort()).toEqual(["out-1", "out-2"]);
});

test("summaries past 2 MiB are listed without their text", async () => {
  const { repository, runner } = await scene(shared);
  await repository.start(workflow({ build: job() }));
  const build = await ScriptedJob.claim(runner);
  for (const step of [1, 2, 3]) await build.step(step, "succeeded", { summary: "x".repeat(900_000) });
  const { summaries } = await repository.get(`${RUNS}/summary`, { number: 1 });
  expect(summaries.map(({ step, text }) => [step, text?.length])).toEqual([
    [1, 900_000],
    [2, 900_000],
    [3, undefined],
  ]);
});

test("whoever opens a gate sees the run's inputs first, and can follow its commit and branch", async () => {
  const { instance, repository } = await scene(shared);
  const on = { workflow_dispatch: { inputs: { version: {} } } };
  const files = { [`${FOLDER}/ci.yml`]: workflow({ ask: { reviewos: { block: "Ship?" } } }, { on }) };
  const sha = await repository.push(files, { ref: "refs/heads/release/1#2" });
  await repository.post("/api/repos/workflows/dispatch", {
    workflow: "ci.yml",
    ref: "release/1#2",
    inputs: { version: "1.10" },
  });
  const visitor = await instance.admin.browse();
  const page = await visitor.open(`${repository.path}/run/1`);
  expect(page.text).toMatch(/version1\.10.*Open the gate/s);
  const links = [...page.document.querySelectorAll(".run-heading .meta a")].map((link) => link.getAttribute("href"));
  expect(links).toEqual([`${repository.path}/tree/release/1%232`, `${repository.path}/commit/${sha}`]);
  for (const link of links) expect((await visitor.open(link)).status).toBe(200);
});

test("markup stays text in every field that a job controls", async () => {
  const markup = (field) => `"'><evil onclick=x>${field}`;
  const variables = (...fields) => Object.fromEntries(fields.map((field) => [field, markup(field)]));
  const commands = `
    echo "$LINE"; echo "::group::$GROUP"; echo "::endgroup::"; echo "::image::$IMAGE"
    echo "::error file=$FILE,line=1,title=$TITLE::$MESSAGE"
    echo "$SUMMARY [a](javascript:alert(1))" >> "$GITHUB_STEP_SUMMARY"; echo "a=$OUTPUT" >> "$GITHUB_OUTPUT"
    reviewos-meta set "$KEY" "$VALUE"; echo kept > "$ARTIFACT.txt"`;
  const env = variables(
    "LINE",
    "GROUP",
    "FILE",
    "TITLE",
    "MESSAGE",
    "SUMMARY",
    "OUTPUT",
    "KEY",
    "VALUE",
    "IMAGE",
    "ARTIFACT",
  );
  const work = real([{ id: "s", name: markup("STEP"), env, run: commands }], {
    name: markup("JOB"),
    env: variables("ENV"),
    outputs: { a: "${{ steps.s.outputs.a }}" },
    environment: { name: markup("ENVIRONMENT"), url: `https://example.com/${markup("URL").replace(" ", "")}` },
    reviewos: { group: markup("HEADING"), "artifact-paths": "*.txt" },
  });
  const fields = [{ key: "a", label: markup("LABEL"), default: markup("DEFAULT") }];
  const gate = { needs: "work", reviewos: { block: { prompt: markup("PROMPT"), fields } } };
  const { instance, repository } = await scene(shared);
  await repository.start(
    workflow(
      { work, gate, waits: script("true", { "runs-on": markup("RUNS-ON") }) },
      { name: markup("WORKFLOW"), "run-name": markup("RUN") },
    ),
  );
  const { jobs, sha } = await until("the gate", async () => {
    const run = await repository.run(1);
    return run.states.gate !== "blocked" && run;
  });

  const visitor = await instance.admin.browse();
  const paths = [
    ...jobs.map(({ id }) => `/run/1?job=${id}`),
    "/run/1?q=evil",
    "/run/1?view=summary",
    "/run/1/artifacts",
    "/runs",
    "/workflows",
    "/deployments",
    `/commit/${sha}`,
  ];
  let shown = "";
  for (const path of paths) {
    const { status, document, text } = await visitor.open(repository.path + path);
    expect([path, status, document.querySelector('evil, [onclick], [href^="javascript"]')]).toEqual([path, 200, null]);
    shown += text;
  }
  const asText = [
    ...Object.keys(env).slice(0, -2),
    "STEP",
    "JOB",
    "ENV",
    "ENVIRONMENT",
    "HEADING",
    "LABEL",
    "PROMPT",
    "WORKFLOW",
    "RUN",
  ];
  expect(asText.filter((field) => !shown.includes(markup(field)))).toBeEmpty();
});
