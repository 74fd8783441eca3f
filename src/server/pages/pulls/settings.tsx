// The settings for merging, and the rules for tags.
import { MergeSettingsPage } from "../../../../views/pulls/merge-settings.tsx";
import { TagRulesPage } from "../../../../views/pulls/tag-rules.tsx";
import { showMergeSettings, updateMergeSettings } from "../../../operations/pulls/merge-settings.ts";
import { listTagRules, protectTag, unprotectTag } from "../../../operations/pulls/tag-protection.ts";
import { creates, edits, submits } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";

export const MERGE_SETTINGS_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/merging",
    ability: "repository:settings",
    render: async ({ header, call }) => <MergeSettingsPage header={header} {...(await call(showMergeSettings))} />,
    forms: { save: edits(updateMergeSettings, ({ readNow }) => readNow(showMergeSettings).settings) },
  }),

  repositoryPage({
    path: "/settings/tags",
    ability: "repository:settings",
    render: async ({ header, call }) => <TagRulesPage header={header} {...(await call(listTagRules))} />,
    forms: {
      protect: creates(protectTag, "tag", ({ readNow }) => readNow(listTagRules).rules.map(({ tag }) => tag)),
      edit: edits(protectTag, ({ readNow }, { tag }) => readNow(listTagRules).rules.find((rule) => rule.tag === tag)),
      unprotect: submits(unprotectTag),
    },
  }),
];
