import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { GIB } from "../../common/sizes.ts";
import { ActionPatterns } from "../../workflow/action-patterns.ts";

export const MARKETPLACE_SETTINGS = {
  artifact_bytes: v.optional(Positive, 10 * GIB),
  artifact_retention_days: v.optional(v.pipe(Positive, v.maxValue(36_500)), 90),
  cache_bytes_per_repository: v.optional(Positive, 10 * GIB),
  cache_idle_days: v.optional(Positive, 7),
  release_asset_bytes: v.optional(Positive, 2 * GIB),
  actions_allow: v.optional(ActionPatterns, ["*"]),
  actions_require_pinning: v.optional(YesOrNo, false),
  actions_mirrors_public: v.optional(YesOrNo, true),
};
