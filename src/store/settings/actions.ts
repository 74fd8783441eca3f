import * as v from "valibot";
import { Pairs, Words, YesOrNo } from "../../common/fields.ts";
import { CONTAINER_ACTIONS } from "../../protocol/messages.ts";
import { ActionPatterns } from "../../workflow/action-patterns.ts";
import { CAPABILITIES } from "../../workflow/schema/plugin.ts";

export const ACTION_SETTINGS = {
  actions_host: v.optional(v.pipe(v.string(), v.regex(/^\w[\w.-]*(:\d+)?$/, "must be a host name, like github.com"))),
  actions_host_owners: v.optional(Words, []),
  actions_origin: v.optional(Pairs, {}),
  actions_allow: v.optional(ActionPatterns, ["*"]),
  actions_require_pinning: v.optional(YesOrNo, false),
  actions_containers: v.optional(v.picklist(CONTAINER_ACTIONS), "none"),
  actions_mirrors_public: v.optional(YesOrNo, true),
  github_com_token: v.optional(v.pipe(v.string(), v.trim(), v.regex(/^[!-~]+$/, "must be a token, with no blank"))),
  plugins_allow: v.optional(Words, ["*"]),
  plugins_require_pinning: v.optional(YesOrNo, false),
  plugins_capabilities: v.optional(v.pipe(Words, v.array(v.picklist(CAPABILITIES))), [...CAPABILITIES]),
};
