// What has to hold after every step. It is judged from the generated workflows and the rows, never by asking the engine.
import { runById } from "../../src/engine/records/runs.ts";
import { activeRuns } from "../../src/engine/settle/active-runs.ts";
import { isFinished } from "../../src/protocol/states.ts";
import { SECRET, treeOf } from "./world.ts";

/** What the checks remember from one step to the next. */
export class Ledger {
  faults = [];
  owners = new Map();
  endings = new Map();
  released = new Set();
  /** By job: how long the server had been awake when it last heard from the runner. */
  heardAt = new Map();
  /** By job, and by the same measure: when its time limit is reached. */
  timeUpAt = new Map();
}

export function holds(invariant, condition, detail) {
  if (!condition) throw new Error(`${invariant}: ${detail}`);
}

const named = (run, job) => `run ${run.number}'s ${job.caller}${job.key}:${job.leg}`;
const isActive = ({ state }) => ["queued", "running", "cancelling"].includes(state);
const pathOf = ({ caller, key, leg }) => `${caller}${key}:${leg}/`;
const callOf = (run, job) => run.jobs.find((each) => pathOf(each) === job.caller);
const lockOf = ({ written }) => written.reviewos?.["concurrency-group"];

export function checkStep(world, ledger, runners) {
  if (ledger.faults.length > 0) throw ledger.faults[0];
  const runs = world.observe();
  checkWaking(runs, runners);
  if (runs === ledger.checked) return runs;
  ledger.checked = runs;
  for (const run of runs) {
    const released = run.jobs.filter((job) => isActive(job) && !ledger.released.has(job.id));
    for (const job of released) {
      checkNeeds(run, job);
      checkOrder(runs, run, job);
      ledger.released.add(job.id);
    }
    checkReasons(run);
    checkMemory(world, run);
  }
  checkLimits(runs);
  checkReuse(runs);
  checkLeases(world, ledger, runs);
  checkEndings(ledger, runs);
  return runs;
}

function checkNeeds(run, job) {
  holds("approval first", !run.awaitsApproval, `${named(run, job)} started in a run that is not approved`);
  const call = callOf(run, job);
  holds("needs respected", !call || isActive(call), `${named(run, job)} started while its call is ${call?.state}`);
  const needs = run.jobs.filter(({ caller, key }) => caller === job.caller && job.written.needs?.includes(key));
  for (const need of needs) {
    holds("needs respected", isFinished(need.state), `${named(run, job)} started while ${need.key} is ${need.state}`);
    const hasFailed = need.state === "failed" && !need.written["continue-on-error"];
    const isInOrder = job.written.if || !(hasFailed || need.state === "cancelled");
    holds("needs respected", isInOrder, `${named(run, job)} started though ${need.key} ${need.state}`);
  }
}

/** A retry keeps its slot, and a re-run or a fork's run that is approved late arrives when it does. */
function checkOrder(runs, run, job) {
  if (job.attempt > 1 || run.attempt > 1 || !run.isTrusted) return;
  const earlier = runs.filter((other) => other.id < run.id && other.attempt === 1 && other.isTrusted);
  const { group } = run.written.concurrency ?? {};
  const ahead =
    group && earlier.find((other) => other.written.concurrency?.group === group && !isFinished(other.state));
  holds("groups in order", !ahead, `${named(run, job)} started ahead of run ${ahead?.number}`);

  // Order gives way inside a call that holds a group, for which the earlier run may be waiting.
  const call = callOf(run, job);
  if (lockOf(job) !== "ordered" || call?.written.concurrency) return;
  // A run that is waiting for its own group has no place in the line yet, and nor has a job that is uploaded later.
  for (const other of earlier.filter(({ written }) => !written.concurrency)) {
    const passed = other.jobs.find(
      (each) => each.source === 0 && each.state === "blocked" && lockOf(each) === "ordered",
    );
    holds("groups in order", !passed, `${named(run, job)} went ahead of ${passed && named(other, passed)}`);
  }
}

function checkReuse(runs) {
  const rows = runs.flatMap((run) => run.rows.map((job) => ({ run, job })));
  const inputsOf = ({ run, job: { key, leg, written } }) => {
    // These decide only whether and when it runs.
    const { if: _if, concurrency: _group, strategy, ...definition } = written;
    return JSON.stringify([
      treeOf(run),
      run.isTrusted || run.pullNumber || `run ${run.id}`,
      key,
      strategy?.matrix.n[leg],
      definition,
    ]);
  };
  for (const reused of rows.filter(({ job }) => job.state === "succeeded" && job.written.steps && !job.credential)) {
    const earlier = rows.find(({ job }) => job.id === JSON.parse(reused.job.reuse)?.jobId);
    const isReal = earlier?.job.state === "succeeded" && earlier.job.credential !== null;
    const isAllowed = reused.job.written.reviewos.reuse && !reused.job.written.environment;
    const isSound = isReal && isAllowed && inputsOf(earlier) === inputsOf(reused);
    holds(
      "a reused result has an equal key and a real run behind it",
      isSound,
      `not so ${named(reused.run, reused.job)}`,
    );
  }
}

function checkLimits(runs) {
  const counts = new Map();
  const count = (what, limit) => {
    counts.set(what, (counts.get(what) ?? 0) + 1);
    holds("limits never exceeded", counts.get(what) <= limit, `${counts.get(what)} at once in ${what}`);
  };
  for (const run of runs) {
    const active = run.jobs.filter(isActive);
    if (run.written.concurrency && active.length > 0) count(run.written.concurrency.group, 1);
    for (const job of run.jobs) count(`the attempts at ${named(run, job)}`, 1);
    for (const job of active) {
      const { strategy, concurrency, reviewos } = job.written;
      count(`run ${run.number}'s matrix ${job.caller}${job.key}`, strategy?.["max-parallel"] ?? Infinity);
      if (concurrency) count(concurrency.group, 1);
      if (lockOf(job)) count(lockOf(job), reviewos.concurrency);
    }
  }
}

/**
 * A healthy runner speaks every third of a lease. Only the time in which the server could have heard it counts as silence,
 * and only that counts towards a job's time limit.
 */
function checkLeases({ app, time }, { heardAt, timeUpAt, endings }, runs) {
  const lease = app.settings.lease_seconds * 1000;
  for (const run of runs) {
    for (const job of run.rows.filter(({ id }) => heardAt.has(id) && !endings.has(id))) {
      const silence = time.awake - heardAt.get(job.id);
      const isWronged = job.failure === "lost" && silence < lease / 2;
      holds("a healthy runner keeps its lease", !isWronged, `${named(run, job)} was lost after ${silence} ms`);
      const isEarly = job.failure === "timeout" && time.awake < timeUpAt.get(job.id);
      holds("a healthy runner keeps its lease", !isEarly, `${named(run, job)} was timed out early`);
    }
  }
}

/** After a sweep. A clock that was set back must not keep a dead runner's job either. */
export function checkSilentRunners(world, { heardAt }, silence) {
  for (const run of world.observe()) {
    const kept = run.jobs.find(({ id, state }) => heardAt.has(id) && !isFinished(state));
    holds("a silent runner loses its lease", !kept, `${kept && named(run, kept)} is kept after ${silence} ms`);
  }
}

function checkEndings({ endings }, runs) {
  const check = (kind, key, state) => {
    const ending = endings.get(key) ?? state;
    if (ending !== state) holds("finished is final", false, `${kind} ${key} was ${ending}, now ${state}`);
    if (isFinished(state)) endings.set(key, state);
  };
  for (const { number, attempt, state, rows } of runs) {
    check("run", `${number}, attempt ${attempt}`, state);
    for (const row of rows) check("job", row.id, row.state);
  }
  for (const run of runs) {
    for (const call of run.jobs.filter(({ written, state }) => written.uses && isFinished(state))) {
      const path = pathOf(call);
      const member = run.jobs.find(({ caller, state }) => caller === path && !isFinished(state));
      holds("finished is final", !member, `${named(run, call)} has ended with ${member?.key} ${member?.state}`);
    }
  }
  for (const run of runs.filter(({ state }) => isFinished(state))) {
    const unfinished = run.jobs.find(({ state }) => !isFinished(state));
    holds("finished is final", !unfinished, `run ${run.number} has ended with ${unfinished?.key} ${unfinished?.state}`);
  }
}

function checkReasons(run) {
  holds("every wait has a reason", run.state !== "waiting" || run.reason, `run ${run.number} has none`);
  for (const job of run.jobs.filter(({ state }) => state === "blocked" || state === "paused")) {
    holds("every wait has a reason", job.reason || run.state === "waiting", `${named(run, job)} has none`);
  }
}

function checkMemory({ app }, run) {
  const active = activeRuns(app.db).find(run.id)?.jobs.all() ?? run.jobs;
  const fields = ["id", "state", "reason", "leaseExpiresAt", "deadline"];
  const isSame = (job, index) => fields.every((field) => job[field] === run.jobs[index][field]);
  const matches = active.length === run.jobs.length && active.every(isSame);
  holds("memory matches the database", matches, `not for run ${run.number}`);
}

function checkWaking(runs, runners) {
  for (const { machine } of runners.filter(({ isWaiting }) => isWaiting)) {
    for (const run of runs.filter(({ isTrusted }) => isTrusted || machine.isolation !== "host")) {
      const left = run.jobs.find(
        ({ state, written }) => state === "queued" && machine.labels.includes(written["runs-on"]),
      );
      holds("nothing stuck", !left, `${machine.name} sleeps while ${left && named(run, left)} is queued`);
    }
  }
}

export function checkAssignment({ app }, { owners }, machine, assignment, nonce) {
  const { id, contexts } = assignment;
  holds("one owner", (owners.get(id) ?? nonce) === nonce, `job ${id} was handed to a second claim`);
  owners.set(id, nonce);

  const { isTrusted } = runById(app.db, Number(contexts.github.run_id));
  const hasSecret = JSON.stringify(assignment).includes(SECRET);
  holds("secrets for trusted jobs alone", hasSecret === Boolean(isTrusted), `not so for job ${id}`);
  holds("untrusted jobs are isolated", isTrusted || machine.isolation !== "host", `job ${id} went to ${machine.name}`);
}

export function checkReport(before, after, outcome, isAcknowledged) {
  const expected = isFinished(before.state) || !isAcknowledged ? before.state : before.failure ? "failed" : outcome;
  holds("acknowledged is kept", after.state === expected, `job ${after.id} is ${after.state}, and not ${expected}`);
}

/** Once the runners have behaved and every question has been answered. */
export function checkEnd({ app }, runs) {
  for (const run of runs.filter(({ state }) => !isFinished(state))) {
    holds("nothing stuck", false, `run ${run.number} never ends. ${run.reason}`);
  }
  for (const table of ["group_members", "tokens"]) {
    holds("nothing left behind", !app.db.get(`SELECT 1 FROM ${table}`), `there are still ${table}`);
  }
}
