import type { VNode } from "preact";
import type { CoverageSettingsSummary } from "../../src/operations/coverage/settings.ts";
import type { StandInChoice } from "../../src/protocol/messages.ts";
import { Card } from "../components/blocks.tsx";
import { choicesOf, Field, Form, Select, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const STAND_IN_LABELS: Record<StandInChoice, string> = {
  without_token: "When the step has no token",
  always: "Always",
  never: "Never",
};

type SettingsProps = { header: RepositoryHeader; settings: CoverageSettingsSummary };

export function CoverageSettingsPage({ header, settings }: SettingsProps): VNode {
  const minimum = (name: "minimum_patch" | "minimum_project", label: string, hint: string): VNode => (
    <Field name={name} label={label} hint={hint} type="number" value={String(settings[name] ?? "")} />
  );
  return (
    <RepositorySettingsLayout header={header} section="Coverage">
      <Card title="Minimums and Codecov's action">
        <Form name="save" class="fields" saved={settings}>
          <p class="muted">
            With a minimum, each pull request gets a check named <code>coverage</code>. To have it block a merge,{" "}
            <a href={`${header.path}/settings/branches`}>require it on the branch</a>.
          </p>
          {minimum("minimum_patch", "Minimum for changed lines (%)", "Of the measured lines that it adds or alters.")}
          {minimum("minimum_project", "Minimum for the project (%)", "Of all measured lines. Leave it empty for none.")}
          <Select
            name="codecov_stand_in"
            label="Stand in for codecov/codecov-action"
            hint="The step's reports are then recorded here, and nothing is sent to Codecov."
            value={settings.codecov_stand_in}
            options={choicesOf(STAND_IN_LABELS)}
          />
          <Submit>Save</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}
