import type { Operation } from "../operation.ts";
import * as branchProtection from "./branches.ts";
import * as checks from "./checks.ts";
import * as comments from "./comments.ts";
import * as issues from "./issues.ts";
import * as pulls from "./pulls.ts";
import * as reactions from "./reactions.ts";
import * as reviewing from "./reviewing.ts";

export const REVIEWS_OPERATIONS: Record<string, Record<string, Operation>> = {
  branchProtection,
  checks,
  comments,
  issues,
  pulls,
  reactions,
  reviewing,
};
