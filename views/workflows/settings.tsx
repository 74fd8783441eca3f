import type { VNode } from "preact";
import type { RunSettings } from "../../src/engine/records/run-settings.ts";
import { Checkbox, Form, Select, Submit, TextArea } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

export function WorkflowSettingsPage({ header, settings }: { header: RepositoryHeader; settings: RunSettings }): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Workflows">
      <Form name="update" saved={settings} class="card fields">
        <TextArea
          label="Skip jobs that run on these labels"
          name="skipped_labels"
          value={settings.skipped_labels.join("\n")}
          placeholder={"windows-*\nmacos-*"}
          hint="One pattern to a line, for machines that this instance does not have. Otherwise such a job waits, and then fails."
        />
        <Select
          label="A fork's pull request waits for approval"
          name="fork_run_approval"
          value={settings.fork_run_approval}
          options={[
            { value: "first-time", label: "Until its author has had one merged" },
            { value: "always", label: "Always" },
            { value: "never", label: "Never" },
          ]}
          hint="Approved or not, it gets no secrets and runs only on isolated runners."
        />
        <Checkbox label="Draft pull requests start runs" name="run_drafts" checked={settings.run_drafts} />
        <Submit>Save</Submit>
      </Form>
    </RepositorySettingsLayout>
  );
}
