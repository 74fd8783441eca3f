import { expect, test } from "bun:test";
import { join } from "node:path";
import { capture } from "../support/shell.ts";

const SEEDS = 300;
const FIRST = (Number(process.env.SEED ?? 1) - 1) * SEEDS + 1;

function simulate(env) {
  const script = ["--preload", join(import.meta.dir, "plant.ts"), join(import.meta.dir, "seeds.ts")];
  return capture([process.execPath, ...script, String(SEEDS), String(FIRST)], { env });
}

test(`every invariant holds through ${SEEDS} seeds`, async () => {
  expect(await simulate()).toEqual({ status: 0, stdout: `Seeds ${FIRST} to ${FIRST + SEEDS - 1} hold.\n`, stderr: "" });
}, 600_000);

test.each([
  [418, "a lost claim is repeated after a restart and its job's time limit"],
  [55006, "one claim sends a dozen jobs back to their environment"],
  ...[706, 920, 1319, 2877].map((seed) => [seed, "an ordered group meets a concurrency group"]),
])("seed %d, where %s, holds", async (seed) => {
  const command = [process.execPath, join(import.meta.dir, "main.ts"), "1", String(seed)];
  expect(await capture(command)).toMatchObject({ status: 0, stderr: "" });
});

test.concurrent.each([
  ["limits never exceeded", "engine/advance/admit.ts", "started + place < limit", "started + place <= limit"],
  ["needs respected", "engine/advance/graph.ts", ".every((leg) => isFinished", ".some((leg) => isFinished"],
  ["groups in order", "engine/advance/locks.ts", "rank < ownRank", "false"],
  ["secrets for trusted jobs alone", "engine/claims/job-secrets.ts", "if (!graph.facts.run.isTrusted)", "if (false)"],
  [
    "nothing stuck",
    "engine/settle/settle.ts",
    "if (isFinished(state)) this.#leave();",
    "if (isFinished(state)) leaveGroups(this.app.db, run);",
  ],
  ["its own checks and approvals decide a merge", "forge/own-checks.ts", "`${pullNumber} ${ref}`", "ref"],
  [
    "its own checks and approvals decide a merge",
    "forge/pulls/proposing.ts",
    "{ isDismissed: true }",
    "{ isDismissed: false }",
  ],
  ["a healthy runner keeps its lease", "server/background/missed-time.ts", "shiftJobTimers(app, lapse);", ""],
  ["a silent runner loses its lease", "store/clock.ts", "this.#makeUpFor?.(", "if (missed > 0) this.#makeUpFor?.("],
  ["an unapproved run has no checks", "engine/settle/job-checks.ts", "if (run.awaitsApproval) return;", ""],
  ...[
    ["engine/reuse/key.ts", "{ ...found, ", "{ "],
    ["engine/reuse/decide.ts", "if (!entry.hasPassed)", "if (false)"],
  ].map((bug) => ["a reused result has an equal key and a real run behind it", ...bug]),
  ["removing a guard opens nothing", "engine/advance/environments.ts", "return whyOrphaned(facts, job)", "return"],
])(
  "a planted bug breaks '%s'",
  async (invariant, file, right, wrong) => {
    const { status, stderr } = await simulate({ PLANT: JSON.stringify({ file: `src/${file}`, right, wrong }) });
    expect([status, stderr]).toEqual([1, expect.stringContaining(`fails. ${invariant}:`)]);
  },
  600_000,
);
