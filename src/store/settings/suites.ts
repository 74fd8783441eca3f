import * as v from "valibot";
import { Positive, Whole } from "../../common/fields.ts";

export const SUITES_SETTINGS = {
  /** Zero keeps everything. */
  test_retention_days: v.optional(Whole, 90),
  test_flaky_window: v.optional(v.pipe(Positive, v.minValue(2), v.maxValue(500)), 20),
};
