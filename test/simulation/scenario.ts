// One seed: a spell of pushes, people and misbehaving runners, and then a calm in which everything has to end.

import { DAY, HOUR, MINUTE, SECOND } from "../../src/common/time.ts";
import { decideForkRun } from "../../src/engine/control/approval.ts";
import { cancelJobs, cancelRun } from "../../src/engine/control/cancellation.ts";
import { decideGate, sendEvent } from "../../src/engine/control/gates.ts";
import { rerun } from "../../src/engine/control/rerun.ts";
import { jobById } from "../../src/engine/records/jobs.ts";
import { isFinished } from "../../src/protocol/states.ts";
import { Dice } from "./dice.ts";
import { checkEnd, checkSilentRunners, checkStep, Ledger } from "./invariants.ts";
import { checkPulls } from "./pull-invariants.ts";
import { Pulls } from "./pulls.ts";
import { SimulatedRunner, unlessRefused } from "./runners.ts";
import { generateCalled, generateUpload, generateWorkflow, markForReuse } from "./workflows.ts";
import { REVIEWER } from "./world.ts";

const ROUGH_STEPS = 60;
const MOST_RUNS = 4;
// In the calm, a round in which no runner has anything to do passes a day.
const MOST_IDLE_ROUNDS = 200;

/** How often each is tried, and what it does. One that has nothing to act on does nothing. */
const EVENTS = {
  push: [10, ({ push }) => push()],
  claim: [28, ({ runner }) => runner.claim()],
  "claim whose reply is lost": [2, ({ runner }) => runner.claim({ losesReply: true })],
  "hang up": [2, ({ runner }) => runner.hangUp()],
  succeed: [18, ({ runner, held }) => held && runner.finish(held, "succeeded")],
  fail: [6, ({ runner, held }) => held && runner.finish(held, "failed")],
  "late report": [3, ({ runner, dice }) => runner.strays.length > 0 && runner.report(dice.pick(runner.strays))],
  upload: [3, ({ runner, held, dice, step }) => held && runner.upload(held, generateUpload(dice, `added${step}-`))],
  crash: [2, ({ runner }) => runner.crash()],
  "time passes": [8, passTimeWithHeartbeats],
  "runners stall": [2, stall],
  restart: [0.5, restart],
  cancel: [2, ({ app, run, dice }) => cancelRun(app, run, "Cancelled.", dice.chance(20))],
  "cancel a job": [1, ({ app, run, job }) => job && cancelJobs(app, run, [job], "Cancelled.")],
  "re-run": [
    5,
    ({ app, run, job, dice }) => rerun(app, run, dice.pick(["all", "failed", job ? [job] : "all"]), "acme"),
  ],
  answer: [8, ({ app, run, dice }) => answer(app, run, dice.chance(80))],
  event: [2, ({ app, run }) => sendEvent(app, run, { name: "ready", payload: {}, sender: "acme" })],
};

const DECK = Object.entries(EVENTS).flatMap(([name, [weight]]) => Array(weight * 2).fill(name));

async function passTimeWithHeartbeats({ world, runners }) {
  for (let beat = 0; beat < 2; beat++) {
    world.passTime(25 * SECOND);
    for (const runner of runners) await runner.heartbeat();
  }
}

function stall({ world, ledger }) {
  world.passTime(2 * MINUTE);
  checkSilentRunners(world, ledger, 2 * MINUTE);
}

const LAPSES = [2 * SECOND, 50 * SECOND, 10 * MINUTE, 7 * HOUR, 400 * DAY];

/** Half of the time a sweep is the first to meet it, and otherwise whatever the next step does. */
function loseTime(world, dice) {
  const length = dice.pick(LAPSES);
  const kind = dice.pick(["pause", "forward", "back"]);
  if (kind === "pause") world.pause(length);
  else world.stepClock(kind === "forward" ? length : -length);
  if (dice.chance(50)) world.passTime(0);
}

async function restart({ world, ledger, runners, dice }) {
  // A job goes on while its server is down, and that time counts towards its limit.
  for (const id of ledger.timeUpAt.keys()) ledger.timeUpAt.set(id, world.time.awake);
  for (const runner of runners) await runner.hangUp();
  world.restart(dice.pick([SECOND, 10 * MINUTE]));
}

function answer(app, run, isApproved) {
  const gate = run.jobs.find(({ state, deadline }) => state === "paused" && deadline === null);
  if (run.awaitsApproval) decideForkRun(app, run, isApproved, REVIEWER);
  else if (gate) decideGate(app, run, [jobById(app.db, gate.id)], { by: REVIEWER, inputs: {}, isApproved });
}

/** Throws if an invariant is broken. `trace` is told of each step and the runs as it left them. */
export async function simulate(world, seed, trace = () => {}) {
  world.reset();
  const dice = new Dice(seed);
  const ledger = new Ledger();
  const runners = world.machines.map((machine) => new SimulatedRunner(world, machine, ledger));
  const workflows = [generateWorkflow(dice), generateWorkflow(dice)];
  const called = generateCalled(dice);
  // A fifth of the seeds reuse jobs, again with dice of their own.
  const reuseDice = seed % 5 === 3 ? new Dice(`${seed}/reuse`) : undefined;
  if (reuseDice) markForReuse(reuseDice, [...workflows, called]);
  let runs = [];
  // A third of the seeds have pull requests. Those have dice of their own, which leaves the other seeds as they are.
  const pulls = seed % 6 < 2 ? new Pulls(world, new Dice(`${seed}/pulls`)) : undefined;
  const clockDice = new Dice(`${seed}/clock`);
  const push = () => runs.length < MOST_RUNS && (pulls ?? world).push(dice.pick(workflows), called, dice.chance(15));
  const take = async (name, action) => {
    await unlessRefused(action);
    await world.quiet();
    trace(name, world);
    runs = checkStep(world, ledger, runners);
    if (pulls) checkPulls(world, ledger, pulls, runs);
  };

  try {
    await take("push", push);
    for (let step = 0; step < ROUGH_STEPS; step++) {
      const name = dice.pick(DECK);
      const run = dice.pick(runs);
      const busy = runners.filter(({ held }) => held.length > 0);
      const runner = dice.pick(name === "claim" || busy.length === 0 ? runners : busy);
      const chosen = { runner, held: dice.pick(runner.held), run, job: dice.pick(run.jobs) };
      const act = () => EVENTS[name][1]({ world, app: world.app, dice, ledger, runners, push, step, ...chosen });
      await take(`${name} (${runner.machine.name}, run ${run.number})`, act);
      if (clockDice.chance(8)) await take("the server pauses, or its clock steps", () => loseTime(world, clockDice));
      // An answer may come late, or never.
      if (reuseDice?.chance(70)) await take("look for reuse", () => world.answerReuse(reuseDice.pick(runs)));
      const deed = pulls?.draw();
      if (deed) await take(deed, () => pulls[deed]());
    }
    for (const pull of pulls?.all ?? []) await take("approve", () => pulls.approve(pull));
    for (let idle = 0; idle < MOST_IDLE_ROUNDS && !runs.every(({ state }) => isFinished(state)); ) {
      await take("calm", async () => {
        if (!(await behave(world, runners, runs))) idle += 1;
      });
    }
    checkEnd(world, runs);
  } finally {
    for (const runner of runners) await runner.hangUp();
  }
}

/** Returns whether any runner had something to do. */
async function behave(world, runners, runs) {
  for (const run of runs) await unlessRefused(() => answer(world.app, run, true));
  for (const run of runs.filter(({ jobs }) => jobs.some(({ reuse }) => reuse?.includes("asked"))))
    world.answerReuse(run);
  for (const runner of runners) runner.claim();
  await world.quiet();
  const busy = runners.filter(({ held }) => held.length > 0);
  for (const runner of busy) await runner.finish(runner.held[0], "succeeded");
  if (busy.length === 0) world.passTime(24 * HOUR);
  return busy.length > 0;
}
