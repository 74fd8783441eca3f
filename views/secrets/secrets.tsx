import type { VNode } from "preact";
import type { SecretList, VariableList } from "../../src/operations/secrets/shapes.ts";
import { Card, useAddress } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Form, Submit, TextArea } from "../components/form.tsx";
import { Tabs } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { useViewer } from "../viewer.ts";
import { Overrides } from "./overrides.tsx";

export const SECRETS_SECTION = "Secrets and variables";

const HINTS = {
  secret: "Read as ${{ secrets.NAME }}. It is encrypted, hidden in logs, and never shown again.",
  variable: "Read as ${{ vars.NAME }}. It is not hidden in logs, and a fork's job can read it.",
};

type Entry = SecretList["secrets"][number] & Partial<VariableList["variables"][number]>;

/** `where` is the fields by which a form names the page's own level. With `isFrozen`, nothing can be set. */
type SecretScope = { level: Entry["level"]; where: Record<string, string | undefined>; isFrozen?: boolean };

export function SecretsAndVariables({
  secrets,
  variables,
  ...place
}: SecretScope & SecretList & Partial<VariableList>): VNode {
  return (
    <>
      <Entries title="Secrets" kind="secret" entries={secrets} {...place} />
      {variables && <Entries title="Variables" kind="variable" entries={variables} {...place} />}
    </>
  );
}

/** Tabs between the whole and each of its environments or pools. */
export function Narrowing({ whole, by, names }: { whole: string; by: string; names: string[] }): VNode | null {
  const addressWith = useAddress();
  const chosen = new URLSearchParams(useViewer().address.split("?")[1]).get(by);
  if (names.length === 0) return null;
  const links = names.map((name) => ({ label: `${name} ${by}`, path: addressWith({ [by]: name }) }));
  const all = [{ label: whole, path: addressWith({ [by]: undefined }) }, ...links];
  return <Tabs label="Level" links={all} current={chosen ? `${chosen} ${by}` : whole} />;
}

type EntriesProps = SecretScope & { title: string; kind: keyof typeof HINTS; entries: Entry[] };

function Entries({ title, kind, entries, level, where, isFrozen }: EntriesProps): VNode {
  const values = where as Record<string, string>;
  return (
    <Card title={title}>
      <ul class="rows">
        {entries.map((entry) => (
          <li key={entry.name} class="editable">
            <code>{entry.name}</code>
            <div class="grow">
              <div class="clip">{entry.value}</div>
              <Overrides overrides={entry.overrides ?? []} />
            </div>
            <span class="badge">{entry.level}</span>
            <span class="muted wide-only">
              <When time={entry.updated_at} />
            </span>
            {entry.level === level && kind === "variable" && !isFrozen && (
              <FoldedForm
                summary="Edit"
                name="edit-variable"
                values={{ ...values, level, name: entry.name }}
                saved={{ value: entry.value }}
              >
                <TextArea label={`Value of ${entry.name}`} name="value" value={entry.value} rows={2} />
                <Submit>Save the variable</Submit>
              </FoldedForm>
            )}
            {entry.level === level && kind === "secret" && !isFrozen && (
              <FoldedForm summary="Replace" name="replace-secret" values={{ ...values, level, name: entry.name }}>
                <TextArea label={`New value of ${entry.name}`} name="value" rows={2} isSecret required />
                <Submit>Replace the secret</Submit>
              </FoldedForm>
            )}
            {entry.level === level && (
              <ActionButton
                name={`delete-${kind}`}
                confirm={`Delete the ${kind} ${entry.name}? Its value cannot be brought back, and jobs will no longer get it.`}
                values={{ ...values, name: entry.name }}
                tone="danger"
              >
                Delete
              </ActionButton>
            )}
          </li>
        ))}
      </ul>
      {isFrozen ? (
        <p class="muted figure-note">While the repository is archived, a {kind} can be deleted but not set.</p>
      ) : (
        <Form name={`add-${kind}`} values={{ ...values, level }} class="fields">
          <Field label="Name" name="name" autocomplete="off" required />
          <TextArea
            label="Value"
            name="value"
            rows={2}
            isSecret={kind === "secret"}
            required={kind === "secret"}
            hint={HINTS[kind]}
          />
          <Submit>Set the {kind}</Submit>
        </Form>
      )}
    </Card>
  );
}
