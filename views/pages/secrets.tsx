import type { VNode } from "preact";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit, TextArea } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type Entry = { name: string; value?: string; updated_at: string };

const HINTS = {
  secret: "Read as ${{ secrets.NAME }}. It is encrypted, hidden in logs, and never shown again.",
  variable: "Read as ${{ vars.NAME }}. It is not hidden in logs.",
};

export function SecretsPage({
  header,
  secrets,
  variables,
}: {
  header: RepositoryHeader;
  secrets: Entry[];
  variables: Entry[];
}): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Secrets and variables">
      <Entries title="Secrets" kind="secret" entries={secrets} />
      <Entries title="Variables" kind="variable" entries={variables} />
    </RepositorySettingsLayout>
  );
}

function Entries({ title, kind, entries }: { title: string; kind: keyof typeof HINTS; entries: Entry[] }): VNode {
  return (
    <Card title={title}>
      <ul class="rows">
        {entries.map(({ name, value, updated_at }) => (
          <li key={name}>
            <code>{name}</code>
            <span class="grow clip muted">{value}</span>
            <span class="muted wide-only">
              <When time={updated_at} />
            </span>
            <ActionButton name={`delete-${kind}`} values={{ name }} tone="danger">
              Delete
            </ActionButton>
          </li>
        ))}
      </ul>
      <Form name={`set-${kind}`} class="fields">
        <Field label="Name" name="name" autocomplete="off" required />
        <TextArea label="Value" name="value" rows={2} isSecret={kind === "secret"} hint={HINTS[kind]} />
        <Submit>Set the {kind}</Submit>
      </Form>
    </Card>
  );
}
