import type { Operation } from "../operation.ts";

export const MARKETPLACE_OPERATIONS: Record<string, Record<string, Operation>> = {};
