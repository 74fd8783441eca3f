import type { Operation } from "../operation.ts";
import * as access from "./access.ts";

export const HOSTING_OPERATIONS: Record<string, Record<string, Operation>> = { access };
