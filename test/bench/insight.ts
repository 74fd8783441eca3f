// bun test/bench/insight.ts: 100,000 runs of three jobs, over 50 workflows and 90 days, and then the Insight pages.
// Their rows are written directly, and counted by the code that counts real runs.
import { DAY, MINUTE, SECOND } from "../../src/common/time.ts";
import { recordRun } from "../../src/insight/record.ts";
import { Instance } from "../support/instance.ts";
import { measureBesideClaims, pageReader } from "./measure.ts";

const RUNS = 100_000;
const WORKFLOWS = 50;
const DAYS = 90;

await using instance = await Instance.start();
const repository = await instance.repository();
const runner = await instance.stubRunner();
const { app } = instance;
const { db } = app;
const around = (typical) => Math.round(typical * Math.exp(Math.random() * 2 - 1));

function storeRun(number, workflowId) {
  const queuedAt = app.now() - Math.floor(((RUNS - number) / RUNS) * (DAYS - 1) * DAY) - 30 * MINUTE;
  const state = Math.random() < 0.15 ? "failed" : "succeeded";
  const times = (wait) => ({
    createdAt: queuedAt,
    queuedAt,
    startedAt: queuedAt + wait,
    finishedAt: queuedAt + wait + around(5 * MINUTE),
  });
  const about = {
    workflowName: "CI",
    event: "push",
    ref: "refs/heads/main",
    sha: `${number}`,
    title: "Change",
    actor: "acme",
  };
  const standing = { attemptActor: "acme", isTrusted: true, awaitsApproval: false, state };
  const runId = db.insert("runs", { repositoryId: 1, number, workflowId, ...about, ...standing, ...times(0) });
  for (const [index, key] of ["lint", "test", "build"].entries()) {
    const ending = index === number % 3 ? state : "succeeded";
    const identity = { runId, repositoryId: 1, caller: "", key, source: 0, kind: "steps", name: key, runAttempt: 1 };
    const place = { credential: `${runId} ${key}`, pool: "linux", queue: index === 2 ? "large" : "small" };
    const jobId = db.insert("jobs", { ...identity, ...place, state: ending, ...times(around(8 * SECOND)) });
    db.insert("steps", { jobId, number: 1, name: `Run npm run ${key}`, state: ending });
  }
  recordRun(app, { runId, attempt: 1, to: state });
}

db.transaction(() => {
  const workflowIds = Array.from({ length: WORKFLOWS }, (_, index) => {
    return db.insert("workflows", {
      repositoryId: 1,
      path: `.github/workflows/${index}.yml`,
      name: `Workflow ${index}`,
    });
  });
  for (let number = 1; number <= RUNS; number++) storeRun(number, workflowIds[number % WORKFLOWS]);
});

const read = await pageReader(instance.admin);
for (const page of ["/instance/insight", `${repository.path}/insight`]) {
  await measureBesideClaims(page, runner, 20, () => read(`${page}?days=${DAYS + 1}`, "100,000"));
}
