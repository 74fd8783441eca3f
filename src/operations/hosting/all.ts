import type { Operation } from "../operation.ts";

export const HOSTING_OPERATIONS: Record<string, Record<string, Operation>> = {};
