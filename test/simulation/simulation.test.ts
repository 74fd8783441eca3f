import { expect, test } from "bun:test";
import { join } from "node:path";
import { capture } from "../support/shell.ts";

const SEEDS = 60;
// Beyond those of the slow tests.
const FIRST = 1_000_000 + (Number(process.env.SEED ?? 1) - 1) * SEEDS + 1;

function simulate(count, first) {
  return capture([process.execPath, join(import.meta.dir, "main.ts"), String(count), String(first)]);
}

test(`every invariant holds through ${SEEDS} seeds`, async () => {
  expect(await simulate(SEEDS, FIRST)).toEqual({
    status: 0,
    stdout: `Seeds ${FIRST} to ${FIRST + SEEDS - 1} hold.\n`,
    stderr: "",
  });
});

test.each([
  [418, "a lost claim is repeated after a restart and its job's time limit"],
  ...[706, 920, 1319, 2877].map((seed) => [seed, "an ordered group meets a concurrency group"]),
])("seed %d, where %s, holds", async (seed) => {
  expect(await simulate(1, seed)).toMatchObject({ status: 0, stderr: "" });
});
