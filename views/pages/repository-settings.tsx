import type { VNode } from "preact";
import type { RepositorySummary } from "../../src/operations/hosting/repository-shapes.ts";
import { Checkbox, Field, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

export function RepositorySettingsPage({
  header,
  repository,
}: {
  header: RepositoryHeader;
  repository: RepositorySummary;
}): VNode {
  return (
    <RepositorySettingsLayout header={header} section="General">
      <Form name="update" class="card fields">
        <Field label="Description" name="description" value={repository.description} />
        <Checkbox
          label="Private"
          name="private"
          checked={repository.private}
          hint="Anybody can read a public repository and its runs."
        />
        <Submit>Save</Submit>
      </Form>
    </RepositorySettingsLayout>
  );
}
