import { expect, test } from "bun:test";
import { join } from "node:path";
import { capture } from "../support/shell.ts";

const SEEDS = 30;
// Beyond those of the slow tests.
const FIRST = 1_000_000 + (Number(process.env.SEED ?? 1) - 1) * SEEDS + 1;

test(`every invariant holds through ${SEEDS} seeds`, async () => {
  const command = [process.execPath, join(import.meta.dir, "main.ts"), String(SEEDS), String(FIRST)];
  expect(await capture(command)).toEqual({
    status: 0,
    stdout: `Seeds ${FIRST} to ${FIRST + SEEDS - 1} hold.\n`,
    stderr: "",
  });
});
