import type { ComponentChildren, VNode } from "preact";
import { MEMBER_ROLES } from "../../src/accounts/organisations.ts";
import type { OrganisationSummary } from "../../src/operations/accounts/organisations.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card, Empty } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select } from "../components/form.tsx";
import { Layout, Tabs } from "../components/layout.tsx";
import { When } from "../components/time.tsx";

type Props = { organisation: OrganisationSummary };
type LayoutProps = { name: string; tab: string; isOwner?: boolean; children: ComponentChildren };

export function OrganisationLayout({ name, tab, isOwner = true, children }: LayoutProps): VNode {
  const links = [
    { label: "Repositories", path: `/${name}` },
    { label: "Members", path: `/organisations/${name}/members` },
    { label: "Teams", path: `/organisations/${name}/teams` },
  ];
  const forOwners = [
    { label: "Secrets and variables", path: `/organisations/${name}/secrets` },
    { label: "Apps", path: `/organisations/${name}/apps` },
    { label: "Workflows", path: `/organisations/${name}/workflows` },
    { label: "Templates", path: `/organisations/${name}/templates` },
    { label: "Audit log", path: `/organisations/${name}/audit` },
    { label: "Settings", path: `/organisations/${name}/settings` },
  ];
  const trail = (
    <span class="trail">
      <a href={`/${name}`}>{name}</a>
    </span>
  );
  return (
    <Layout
      title={`${tab} · ${name}`}
      trail={trail}
      navigation={<Tabs label={name} links={isOwner ? [...links, ...forOwners] : links} current={tab} />}
    >
      {children}
    </Layout>
  );
}

export function MembersPage({ organisation }: Props): VNode {
  return (
    <OrganisationLayout name={organisation.name} tab="Members" isOwner={organisation.can_manage}>
      <h1>Members</h1>
      <p class="muted">Owners administer every repository. Members get their roles from teams.</p>
      <ul class="card rows">
        {organisation.members.map(({ name, role }) => (
          <li key={name}>
            <a class="title grow" href={`/${name}`}>
              <Avatar name={name} />
              {name}
            </a>
            <span class="badge">{role}</span>
            {organisation.can_manage && name !== onlyOwner(organisation) && (
              <MemberActions user={name} other={role === "owner" ? "member" : "owner"} />
            )}
          </li>
        ))}
      </ul>
      {organisation.can_manage && <Invitations organisation={organisation} />}
    </OrganisationLayout>
  );
}

/** An organisation cannot lose its last owner. */
export function onlyOwner({ members }: OrganisationSummary): string | undefined {
  const owners = members.filter(({ role }) => role === "owner");
  return owners.length === 1 ? owners[0]?.name : undefined;
}

function MemberActions({ user, other }: { user: string; other: string }): VNode {
  return (
    <>
      <ActionButton name="role" values={{ user, role: other }}>
        Make {other}
      </ActionButton>
      <ActionButton
        name="remove"
        values={{ user }}
        confirm={`Remove ${user}? They leave its teams, and lose their access to its repositories.`}
        tone="danger"
      >
        Remove
      </ActionButton>
    </>
  );
}

function Invitations({ organisation }: Props): VNode {
  return (
    <Card title="Invitations">
      <ul class="rows">
        {organisation.invitations.map(({ user, role, expires_at }) => (
          <li key={user}>
            <span class="title grow">{user}</span>
            <span class="muted wide-only">
              as {role}, expires <When time={expires_at} />
            </span>
            <ActionButton name="withdraw" values={{ user }}>
              Withdraw
            </ActionButton>
          </li>
        ))}
      </ul>
      <Form name="invite" class="filters padded">
        <Field label="User" name="user" autocomplete="off" suggests="users" required />
        <Select label="Role" name="role" options={[...MEMBER_ROLES]} />
        <button type="submit">Invite</button>
      </Form>
    </Card>
  );
}

export function TeamsPage({ organisation }: Props): VNode {
  return (
    <OrganisationLayout name={organisation.name} tab="Teams" isOwner={organisation.can_manage}>
      <h1>Teams</h1>
      {organisation.teams.length === 0 && (
        <Empty title="No teams yet" guide="accounts">
          <p>An owner creates a team here, and gives it a role in each repository's settings, under Access.</p>
        </Empty>
      )}
      {organisation.teams.map((team) => (
        <Team key={team.name} organisation={organisation} {...team} />
      ))}
      {organisation.can_manage && (
        <Form name="create" class="card filters padded">
          <Field label="New team" name="team" autocomplete="off" required />
          <button type="submit">Create the team</button>
        </Form>
      )}
    </OrganisationLayout>
  );
}

function Team({ organisation, name: team, members }: Props & OrganisationSummary["teams"][number]): VNode {
  const canManage = organisation.can_manage;
  const others = organisation.members.map(({ name }) => name).filter((name) => !members.includes(name));
  const deletion = (
    <ActionButton
      name="delete"
      values={{ team }}
      confirm={`Delete the team ${team}? Its members lose the access that it gives.`}
      tone="danger"
    >
      Delete the team
    </ActionButton>
  );
  return (
    <Card title={team} actions={canManage && deletion}>
      <ul class="rows">
        {members.map((user) => (
          <li key={user}>
            <span class="grow">{user}</span>
            {canManage && (
              <ActionButton
                name="remove"
                values={{ team, user }}
                confirm={`Remove ${user} from ${team}? They lose the access that it gives.`}
              >
                Remove
              </ActionButton>
            )}
          </li>
        ))}
      </ul>
      {canManage && others.length > 0 && (
        <Form name="add" values={{ team }} class="filters padded">
          <Select label="Member" name="user" options={others} />
          <button type="submit">Add</button>
        </Form>
      )}
    </Card>
  );
}
