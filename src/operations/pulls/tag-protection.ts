import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { resolveBypassList } from "../../forge/bypass.ts";
import * as tags from "../../forge/tag-rules.ts";
import { Name, Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { BypassNames, bypassNamer, patternOf, ShownBypass } from "./rule-shapes.ts";

const TagRuleSummary = v.object({ tag: v.string(), restrict_creation: v.boolean(), bypass: ShownBypass });
export type TagRuleSummary = v.InferOutput<typeof TagRuleSummary>;

function summariseRule({ pattern, restrictsCreation }: tags.TagRule, bypass: string[] | undefined): TagRuleSummary {
  return { tag: pattern, restrict_creation: restrictsCreation, bypass };
}

export const listTagRules = repositoryOperation({
  route: "GET /api/repos/tag-protection",
  summary: "List the rules that protect tags",
  ability: "repository:read",
  input: Nothing,
  output: v.object({ rules: v.array(TagRuleSummary) }),
  read: (context) => {
    const name = bypassNamer(context);
    const rules = tags.listTagRules(context.app.db, context.repository.id);
    return { rules: rules.map((rule) => summariseRule(rule, name(rule.bypass))) };
  },
});

export const protectTag = repositoryOperation({
  route: "POST /api/repos/tag-protection",
  summary: "Protect a tag, or those that match a pattern. This replaces the rule of the same name",
  ability: "repository:settings",
  audit: "tag.protected",
  input: v.object({
    tag: patternOf("tag", "v1.0.0", "v*"),
    restrict_creation: v.optional(YesOrNo, true),
    bypass: BypassNames,
  }),
  output: v.object({ rule: TagRuleSummary }),
  commit: (context, input) => {
    const { app, repository } = context;
    const bypass = resolveBypassList(app.db, repository, input.bypass);
    const rule = { pattern: input.tag, restrictsCreation: input.restrict_creation, bypass };
    tags.setTagRule(app.db, repository.id, rule);
    context.addToAudit({ bypass: input.bypass.join(", ") });
    return { rule: summariseRule(rule, bypassNamer(context)(bypass)) };
  },
});

export const unprotectTag = repositoryOperation({
  route: "POST /api/repos/tag-protection/delete",
  summary: "Delete a rule for tags",
  ability: "repository:settings",
  audit: "tag.unprotected",
  input: v.object({ tag: Name }),
  output: Nothing,
  commit: ({ app, repository }, { tag }) => {
    tags.deleteTagRule(app.db, repository.id, tag);
    return {};
  },
});
