import * as v from "valibot";
import { Numeric, Positive, Whole, YesOrNo } from "../../common/fields.ts";
import { ISOLATION_CHOICES } from "../../protocol/messages.ts";

export const RUN_SETTINGS = {
  runner: v.optional(YesOrNo, false),
  runner_binaries: v.optional(v.string()),
  isolation: v.optional(v.picklist(ISOLATION_CHOICES)),
  lease_seconds: v.optional(Positive, 60),
  unclaimed_job_hours: v.optional(v.pipe(Numeric, v.gtValue(0)), 24),
  reuse_days: v.optional(Whole, 7),
  keep_failed_minutes: v.optional(v.pipe(Whole, v.maxValue(24 * 60)), 30),
  workflow_call_scope: v.optional(v.picklist(["owner", "instance"]), "owner"),
  log_bytes_per_second: v.optional(v.pipe(Positive, v.minValue(8192))),
  test_flaky_window: v.optional(v.pipe(Positive, v.minValue(2), v.maxValue(500)), 20),
};
