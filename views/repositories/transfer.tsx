import type { VNode } from "preact";
import { Card } from "../components/blocks.tsx";
import { Field, Form, Select, SubmitButton } from "../components/form.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";

/** `ownOwners` are the viewer, and the organisations that they own. */
type Props = { header: RepositoryHeader; ownOwners: string[] };

export function TransferCard({ header, ownOwners }: Props): VNode {
  const isAdmin = useViewer().user?.isAdmin;
  const others = ownOwners.filter((owner) => owner !== header.owner);
  if (isAdmin) return <TransferForm header={header} />;
  const isOwn = ownOwners.includes(header.owner);
  if (isOwn && others.length > 0) return <TransferForm header={header} choices={others} />;
  return (
    <Card title="Transfer">
      <p class="muted padded">
        {isOwn ? (
          <>
            To move it to an organisation, <a href="/settings/organisations">create one</a> first. An administrator can
            give it to another user.
          </>
        ) : (
          `Only ${header.owner}, as its owner, can transfer it.`
        )}
      </p>
    </Card>
  );
}

/** With no `choices`, any owner can be typed. */
function TransferForm({ header: { owner, name }, choices }: { header: RepositoryHeader; choices?: string[] }): VNode {
  const question = [
    `Transfer ${owner}/${name}? Its runs in progress are cancelled, and auto-merge is turned off.`,
    `It loses the teams, secrets and variables of ${owner}, and gets the new owner's secrets and variables.`,
    "Its collaborators, webhooks and own secrets stay.",
  ].join(" ");
  return (
    <Card title="Transfer">
      <Form name="transfer" class="fields">
        <p class="muted">
          Its code, issues, pull requests, releases and runs go with it. The old address keeps working.
        </p>
        {choices ? (
          <Select label="New owner" name="to" options={choices} />
        ) : (
          <Field label="New owner" name="to" hint="A user or an organisation." autocomplete="off" required />
        )}
        <Field label="New name" name="name" hint={`Leave it empty to keep ${name}.`} autocomplete="off" />
        <div>
          <SubmitButton tone="danger" confirm={question}>
            Transfer
          </SubmitButton>
        </div>
      </Form>
    </Card>
  );
}
