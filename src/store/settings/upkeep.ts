import * as v from "valibot";
import { Positive, Whole } from "../../common/fields.ts";
import { LOG_LEVELS } from "../../common/log.ts";

export const UPKEEP_SETTINGS = {
  log_level: v.optional(v.picklist(LOG_LEVELS), "info"),
  /** For these two, zero keeps everything. */
  run_retention_days: v.optional(Whole, 400),
  log_retention_days: v.optional(Whole, 90),
  delivery_retention_days: v.optional(Positive, 30),
};
