import type { VNode } from "preact";
import { Card } from "../components/blocks.tsx";
import { Field, Form, SubmitButton } from "../components/form.tsx";
import { useViewer } from "../viewer.ts";
import { OrganisationLayout } from "./organisation.tsx";

export function RenameFields({ name }: { name: string }): VNode {
  const question = [
    `Rename ${name}? The addresses of its repositories change, and so do the names in their jobs' identity tokens.`,
    "A cloud or a secret store that trusts the old name has to be told the new one.",
  ].join(" ");
  const hint = `Links, clones and mentions of ${name} keep working, and nobody else can take that name.`;
  return (
    <>
      <Field label="New name" name="name" hint={hint} autocomplete="off" required />
      <div>
        <SubmitButton confirm={question}>Rename</SubmitButton>
      </div>
    </>
  );
}

export function OwnNameCard(): VNode {
  const { name = "", isAdmin } = useViewer().user ?? {};
  return (
    <Card title="Name">
      {isAdmin ? (
        <Form name="rename" values={{ user: name }} class="fields">
          <RenameFields name={name} />
        </Form>
      ) : (
        <p class="muted padded">You are {name}. An administrator can rename you.</p>
      )}
    </Card>
  );
}

export function OrganisationSettingsPage({ name }: { name: string }): VNode {
  return (
    <OrganisationLayout name={name} tab="Settings">
      <h1>Settings</h1>
      <Card title="Name">
        <Form name="rename" class="fields">
          <RenameFields name={name} />
        </Form>
      </Card>
    </OrganisationLayout>
  );
}
