import type { VNode } from "preact";
import type { DefaultToken } from "../../src/engine/records/run-settings.ts";
import type { RunSettingsInForce } from "../../src/operations/workflows/workflows.ts";
import { Checkbox, Form, Select, Submit, TextArea } from "../components/form.tsx";
import { OwnerSettingsLayout, type SettingsOwner } from "../components/owner-layout.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const TOKEN_LABEL = "The token of a job that has no permissions written";
const TOKEN_HINT = "One that writes lets every action in such a job push. A run that a fork sets off never gets one.";

type Props = RunSettingsInForce & { header: RepositoryHeader };

export function WorkflowSettingsPage({ header, settings, owner_default_token: owners }: Props): VNode {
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
        <TextArea
          label="Reuse these jobs when their inputs have already passed"
          name="reused_jobs"
          value={settings.reused_jobs.join("\n")}
          placeholder={"test\nci.yml/lint-*"}
          hint="One pattern to a line, for a job's id, or for its file and id. Choose jobs that only read the code and report on it."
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
        {owners === "read" ? (
          <p class="muted">{header.owner} keeps the default token read-only in all of its repositories.</p>
        ) : (
          <Select
            label={TOKEN_LABEL}
            name="default_token"
            value={settings.default_token}
            options={[
              {
                value: "unset",
                label: `As ${header.owner} has it: ${owners === "write" ? "writes" : "reads the code"}`,
              },
              { value: "read", label: "Reads the code" },
              { value: "write", label: "Writes" },
            ]}
            hint={TOKEN_HINT}
          />
        )}
        <Submit>Save</Submit>
      </Form>
    </RepositorySettingsLayout>
  );
}

type OwnerProps = { owner: SettingsOwner; settings: { default_token: DefaultToken } };

export function OwnerWorkflowSettingsPage({ owner, settings }: OwnerProps): VNode {
  return (
    <OwnerSettingsLayout owner={owner} section="Workflows">
      <Form name="update" values={{ owner: owner.name }} saved={settings} class="card fields">
        <Select
          label={TOKEN_LABEL}
          name="default_token"
          value={settings.default_token}
          options={[
            { value: "unset", label: "Reads the code, unless a repository chooses otherwise" },
            { value: "read", label: "Reads the code, in every repository" },
            { value: "write", label: "Writes, unless a repository chooses otherwise" },
          ]}
          hint={TOKEN_HINT}
        />
        <Submit>Save</Submit>
      </Form>
    </OwnerSettingsLayout>
  );
}
