import * as v from "valibot";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { GIB } from "../../common/sizes.ts";
import { CONTAINER_ACTIONS } from "../../protocol/messages.ts";
import { ActionPatterns } from "../../workflow/action-patterns.ts";
import { CAPABILITIES } from "../../workflow/schema/plugin.ts";

export const MARKETPLACE_SETTINGS = {
  artifact_bytes: v.optional(Positive, 10 * GIB),
  artifact_retention_days: v.optional(v.pipe(Positive, v.maxValue(36_500)), 90),
  cache_bytes_per_repository: v.optional(Positive, 10 * GIB),
  cache_idle_days: v.optional(Positive, 7),
  release_asset_bytes: v.optional(Positive, 2 * GIB),
  actions_allow: v.optional(ActionPatterns, ["*"]),
  actions_require_pinning: v.optional(YesOrNo, false),
  actions_containers: v.optional(v.picklist(CONTAINER_ACTIONS), "none"),
  actions_mirrors_public: v.optional(YesOrNo, true),
  plugins_allow: v.optional(Words, ["*"]),
  plugins_require_pinning: v.optional(YesOrNo, false),
  plugins_capabilities: v.optional(v.pipe(Words, v.array(v.picklist(CAPABILITIES))), [...CAPABILITIES]),
};
