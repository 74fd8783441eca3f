import type { VNode } from "preact";
import type { listOwnOrganisations } from "../../src/operations/accounts/organisations.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { useViewer } from "../viewer.ts";

/** `ownedAlone` are those that would be left with no owner. */
type Props = OutputOf<typeof listOwnOrganisations> & { ownedAlone: string[] };

export function OwnOrganisationsPage({ organisations, invitations, ownedAlone }: Props): VNode {
  const user = useViewer().user?.name ?? "";
  return (
    <AccountSettingsLayout section="Organisations">
      {invitations.length + organisations.length > 0 && (
        <ul class="card rows">
          {invitations.map(({ organisation, inviter, role }) => (
            <li key={organisation}>
              <span class="grow">
                {inviter} has invited you to <span class="title">{organisation}</span> as {role}.
              </span>
              <ActionButton name="answer" values={{ organisation, accept: "true" }} tone="primary">
                Accept
              </ActionButton>
              <ActionButton name="answer" values={{ organisation, accept: "false" }}>
                Decline
              </ActionButton>
            </li>
          ))}
          {organisations.map(({ name, role }) => (
            <li key={name}>
              <a class="title grow" href={`/${name}`}>
                <Avatar name={name} />
                {name}
              </a>
              <span class="badge">{role}</span>
              {!ownedAlone.includes(name) && (
                <ActionButton
                  name="leave"
                  confirm={`Leave ${name}? You lose your access to its repositories, and only an invitation brings you back.`}
                  values={{ organisation: name, user }}
                  tone="danger"
                >
                  Leave
                </ActionButton>
              )}
            </li>
          ))}
        </ul>
      )}
      <Card title="New organisation">
        <Form name="create" class="fields">
          <Field label="Name" name="organisation" hint="It owns repositories, and has members and teams." required />
          <Submit>Create the organisation</Submit>
        </Form>
      </Card>
    </AccountSettingsLayout>
  );
}
