import { mapValues } from "../../src/common/json.ts";
import type { Action } from "../../src/workflow/schema/action.ts";
import { INPUT_DEFAULTS } from "./inputs.ts";

/** Stands in for actions/checkout on a server that has no actions host. Its `runs` only says that it has a post step. */
export const CHECKOUT_ACTION: Action = {
  inputs: mapValues(INPUT_DEFAULTS, (value) => ({ default: value })),
  outputs: {},
  runs: { using: "node24", main: "built in", post: "built in", "pre-if": "always()", "post-if": "always()" },
};
