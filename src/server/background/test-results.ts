// Test intelligence.
import { MINUTE } from "../../common/time.ts";
import { sweepTestRuns } from "../../test-results/retention.ts";
import { TEST_PAGES } from "../pages/test-results.tsx";
import { TEST_HELPER_ROUTES } from "../runners/test-results.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";

export const SUITES: BackgroundWork = {
  routes: [...TEST_HELPER_ROUTES, ...TEST_PAGES],
  sweeps: [{ name: "old test runs", every: 10 * MINUTE, run: byAge(sweepTestRuns) }],
};
