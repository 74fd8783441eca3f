// Preloaded. With REVIEWOS_BIN, a runner in the tests' own process starts that binary in its sandboxes and as its helpers.
// That is how a release runs, and it starts several times sooner than the source.
import { mock } from "bun:test";

const binary = process.env.REVIEWOS_BIN;
if (binary)
  mock.module("../../src/common/own-command.ts", () => ({ ownCommand: () => [binary], ownFiles: () => [binary] }));
