// Test intelligence.
import { MINUTE } from "../../common/time.ts";
import { sweepTestRuns } from "../../suites/retention.ts";
import { TEST_PAGES } from "../pages/tests.tsx";
import { TEST_HELPER_ROUTES } from "../runners/tests.ts";
import { type Area, byAge } from "./area.ts";

export const SUITES: Area = {
  routes: [...TEST_HELPER_ROUTES, ...TEST_PAGES],
  sweeps: [{ name: "old test runs", every: 10 * MINUTE, run: byAge(sweepTestRuns) }],
};
