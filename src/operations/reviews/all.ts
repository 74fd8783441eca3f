import type { Operation } from "../operation.ts";

export const REVIEWS_OPERATIONS: Record<string, Record<string, Operation>> = {};
