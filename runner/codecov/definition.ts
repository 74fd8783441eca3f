import type { Action } from "../../src/workflow/schema/action.ts";

/** Holds the place of codecov/codecov-action until its step runs, which is when it is known whether it has a token. */
export const CODECOV_ACTION: Action = {
  inputs: {},
  outputs: {},
  runs: { using: "node24", main: "built in", "pre-if": "always()", "post-if": "always()" },
};
