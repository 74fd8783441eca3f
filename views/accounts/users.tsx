import type { VNode } from "preact";
import type { listNewcomers } from "../../src/operations/accounts/invitations.ts";
import type { listUsers } from "../../src/operations/accounts/users.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card, Credential, Empty, NextPage } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Field, Form } from "../components/form.tsx";
import { InstanceSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import { RenameFields } from "./rename.tsx";

export type MadeLink = { link: string; mailed?: boolean };

type Users = OutputOf<typeof listUsers>;
type Newcomers = OutputOf<typeof listNewcomers>;
type UsersProps = Users & Newcomers & { q?: string; made?: MadeLink; onlyAdmin?: string };

export function UsersPage({ users, next, invitations, q, made, onlyAdmin }: UsersProps): VNode {
  return (
    <InstanceSettingsLayout section="Users">
      {made && (
        <div class="notice success">
          {made.mailed ? "This link has been mailed." : "Pass this link on yourself."} It works once.
          <Credential>{made.link}</Credential>
        </div>
      )}
      <form method="get" class="filters">
        <Field label="Name or mail address" name="q" value={q} suggests="users" />
        <button type="submit">Search</button>
      </form>
      {users.length > 0 ? (
        <ul class="card rows">
          {users.map((user) => (
            <UserRow key={user.name} {...user} isOnlyAdmin={user.name === onlyAdmin} />
          ))}
        </ul>
      ) : (
        <Empty title="Nobody matches">
          <p>Search for less, or invite them below.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
      <Invitations invitations={invitations} />
    </InstanceSettingsLayout>
  );
}

type RowProps = Users["users"][number] & { isOnlyAdmin: boolean };

function UserRow({ name: user, email, admin, disabled, has_second_factor, created_at, isOnlyAdmin }: RowProps): VNode {
  return (
    <li class="wraps">
      <div class="grow">
        <a class="title" href={`/${user}`}>
          <Avatar name={user} />
          {user}
        </a>
        <div class="meta">
          {admin && <span class="badge active">administrator</span>}
          {disabled && <span class="badge disabled">disabled</span>}
          {email && <span>{email}</span>}
          <span>
            joined <When time={created_at} />
          </span>
        </div>
        <FoldedForm summary="Rename" name="rename" values={{ user }}>
          <RenameFields name={user} />
        </FoldedForm>
      </div>
      <div class="actions">
        {has_second_factor && (
          <ActionButton
            name="clear-factor"
            values={{ user }}
            confirm={`Remove the second factor of ${user}? Their password alone then signs them in.`}
          >
            Remove second factor
          </ActionButton>
        )}
        <ActionButton name="reset-link" values={{ user }}>
          Reset link
        </ActionButton>
        {!isOnlyAdmin && <StandingButtons user={user} admin={admin} disabled={disabled} />}
      </div>
    </li>
  );
}

function StandingButtons({ user, admin, disabled }: { user: string; admin: boolean; disabled: boolean }): VNode {
  return (
    <>
      <ActionButton
        name="update"
        values={{ user, admin: String(!admin) }}
        confirm={
          admin
            ? `Demote ${user}? They keep only the roles that they have been given.`
            : `Make ${user} an administrator? They can then read and change everything.`
        }
      >
        {admin ? "Demote" : "Promote"}
      </ActionButton>
      <ActionButton
        name="update"
        values={{ user, disabled: String(!disabled) }}
        confirm={
          disabled ? undefined : `Disable ${user}? They can no longer sign in, and their tokens and keys stop working.`
        }
        tone="danger"
      >
        {disabled ? "Enable" : "Disable"}
      </ActionButton>
    </>
  );
}

function Invitations({ invitations }: Newcomers): VNode {
  return (
    <Card title="Invitations">
      <ul class="rows">
        {invitations.map(({ id, email, expires_at }) => (
          <li key={id}>
            <span class="grow">{email}</span>
            <span class="muted wide-only">
              expires <When time={expires_at} />
            </span>
            <ActionButton name="uninvite" values={{ invitation: id }}>
              Withdraw
            </ActionButton>
          </li>
        ))}
      </ul>
      <Form name="invite" class="filters padded">
        <Field label="Mail address" name="email" type="email" required />
        <button type="submit">Invite</button>
      </Form>
    </Card>
  );
}
