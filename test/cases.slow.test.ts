// The cases that have to wait, and every case again in the sandbox.
import { describe } from "bun:test";
import { testCases } from "./support/case-tests.ts";
import { lacksSandbox } from "./support/sandbox.ts";

describe("on the host", () => testCases("host", ["slow"]));

// The slow ones go first, so that their waiting overlaps the others' work.
describe.skipIf(await lacksSandbox())("in the sandbox", () =>
  testCases("sandbox", ["slow", "actions", "extensions", "hooks"]),
);
