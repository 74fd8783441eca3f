// Generated workflows. A name is used for groups at one level only: two runs that take the same two groups in opposite
// orders wait for each other on GitHub too.

export const CALLED = "./.github/workflows/called.yml";

export function generateWorkflow(dice) {
  return {
    on: "push",
    concurrency: dice.maybe(30, group(dice, ["run-a", "run-b"])),
    jobs: generateJobs(dice, "job", 1 + dice.below(5), [stepsJob, stepsJob, stepsJob, stepsJob, callJob, controlJob]),
  };
}

export function generateCalled(dice) {
  return {
    on: "workflow_call",
    jobs: generateJobs(dice, "inner", 1 + dice.below(2), [stepsJob, stepsJob, controlJob]),
  };
}

export function generateUpload(dice, prefix) {
  return { jobs: generateJobs(dice, prefix, 1 + dice.below(2), [stepsJob]) };
}

export function markForReuse(dice, workflows) {
  for (const job of workflows.flatMap(({ jobs }) => Object.values(jobs))) {
    if (job.steps && dice.chance(80)) job.reviewos.reuse = true;
  }
}

function generateJobs(dice, prefix, count, kinds) {
  const jobs = {};
  for (let index = 0; index < count; index++) {
    const needs = Object.keys(jobs).filter(() => dice.chance(45));
    jobs[`${prefix}${index}`] = {
      needs: needs.length > 0 ? needs : undefined,
      if: dice.maybe(20, "always()", "failure()", "!cancelled()", "false"),
      ...dice.pick(kinds)(dice),
    };
  }
  return jobs;
}

function group(dice, names) {
  return { group: dice.pick(names), ...dice.maybe(50, { "cancel-in-progress": true }, { queue: "single" }) };
}

function strategy(dice) {
  const matrix = { n: [1, 2, 3].slice(dice.below(2)) };
  return { matrix, "max-parallel": dice.maybe(60, 1, 2), "fail-fast": dice.chance(50) };
}

const LOCKS = [
  { "concurrency-group": "ordered", concurrency: 1 },
  { "concurrency-group": "ordered", concurrency: 1 },
  { "concurrency-group": "eager", concurrency: 2, "concurrency-method": "eager" },
];

function stepsJob(dice) {
  const reviewos = {
    retry: dice.maybe(25, 1, { attempts: 2, backoff: "linear" }),
    priority: dice.maybe(10, 5),
    "cancel-on-build-failing": dice.maybe(10, true),
    ...dice.maybe(30, ...LOCKS),
  };
  return {
    "runs-on": dice.maybe(25, "large", "large", "large", "absent") ?? "linux",
    strategy: dice.maybe(30, strategy(dice)),
    concurrency: dice.maybe(20, group(dice, ["job-a", "job-b"])),
    environment: dice.maybe(10, "reviewed", "timed"),
    "continue-on-error": dice.maybe(10, true),
    "timeout-minutes": dice.maybe(15, 1),
    reviewos,
    steps: [{ run: "true" }],
  };
}

function callJob(dice) {
  const concurrency = dice.maybe(25, group(dice, ["call"]));
  return { uses: CALLED, secrets: "inherit", strategy: dice.maybe(25, strategy(dice)), concurrency };
}

function controlJob(dice) {
  return { reviewos: dice.pick([{ block: "Go on?" }, { await: "2m" }, { await: { event: "ready", timeout: "1h" } }]) };
}
