import { MINUTE } from "../../common/time.ts";
import { sweepTestRuns } from "../../test-results/retention.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";

export const TEST_RESULTS: BackgroundWork = {
  sweeps: [{ name: "old test runs", every: 10 * MINUTE, run: byAge(sweepTestRuns) }],
};
