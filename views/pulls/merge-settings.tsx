import type { VNode } from "preact";
import type { MergeSettings } from "../../src/operations/pulls/merge-settings-shapes.ts";
import { Card } from "../components/blocks.tsx";
import { Checkbox, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

export function MergeSettingsPage({ header, settings }: { header: RepositoryHeader; settings: MergeSettings }): VNode {
  const box = (name: keyof MergeSettings, label: string, hint: string): VNode => (
    <Checkbox name={name} label={label} hint={hint} checked={settings[name]} />
  );
  return (
    <RepositorySettingsLayout header={header} section="Merging">
      <Card title="How pull requests land">
        <Form name="save" class="fields" saved={settings}>
          {box("allow_merge_commit", "Allow merge commits", "Every commit lands, with one more that joins them.")}
          {box("allow_squash_merge", "Allow squashing", "The whole change lands as one commit.")}
          {box("allow_rebase_merge", "Allow rebasing", "Each commit is copied on top of the base.")}
          {box(
            "delete_branch_on_merge",
            "Delete a branch once it is merged",
            "Its pull request can restore it. A protected branch, a fork's, and one that is still in use all stay.",
          )}
          <Submit>Save</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}
