import type { Operation } from "../operation.ts";
import * as testDecisions from "./decisions.ts";
import * as testInsight from "./insight.ts";
import * as testListings from "./listings.ts";
import * as testReports from "./reporting.ts";

export const SUITES_OPERATIONS: Record<string, Record<string, Operation>> = {
  testReports,
  testListings,
  testInsight,
  testDecisions,
};
