import type { Operation } from "../operation.ts";
import * as access from "./access.ts";
import * as contents from "./contents.ts";
import * as history from "./history.ts";

export const HOSTING_OPERATIONS: Record<string, Record<string, Operation>> = { access, contents, history };
