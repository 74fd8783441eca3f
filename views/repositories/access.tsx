import type { VNode } from "preact";
import { LEVELS } from "../../src/accounts/scopes.ts";
import type { RoleHolder } from "../../src/forge/grants.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type AccessProps = {
  header: RepositoryHeader;
  hasTeams: boolean;
  collaborators: RoleHolder[];
  teams: RoleHolder[] /** Imported authors who have no account. */;
  unmatched: string[];
};

export function RepositoryAccessPage({ header, hasTeams, collaborators, teams, unmatched }: AccessProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Access">
      <p class="muted">
        <b>read</b> can clone and comment. <b>write</b> can also push, merge and control runs. <b>admin</b> can also
        change these settings, as {hasTeams ? `the owners of ${header.owner}` : header.owner} always can.
      </p>
      <Holders title="Collaborators" kind="user" holders={collaborators} />
      {hasTeams && <Holders title="Teams" kind="team" holders={teams} />}
      {unmatched.length > 0 && <ImportedAuthors names={unmatched} />}
    </RepositorySettingsLayout>
  );
}

function ImportedAuthors({ names }: { names: string[] }): VNode {
  return (
    <Card title="Imported authors without an account">
      <p class="muted padded">
        The user becomes the author of all that was imported under the name, and gets no role by it. Only the server's
        administrators can name anybody but themselves. It cannot be undone.
      </p>
      <Form name="match-author" class="filters padded">
        <Select label="Author" name="author" value={names[0]} options={names} />
        <Field label="User here" name="user" autocomplete="off" suggests="users" required />
        <button type="submit">Match the author</button>
      </Form>
    </Card>
  );
}

function Holders({ title, kind, holders }: { title: string; kind: "user" | "team"; holders: RoleHolder[] }): VNode {
  return (
    <Card title={title}>
      <ul class="rows">
        {holders.map(({ name, role }) => (
          <li key={name}>
            <span class="title grow">
              {kind === "user" && <Avatar name={name} />}
              {name}
            </span>
            <span class="badge">{role}</span>
            <ActionButton
              name={`remove-${kind}`}
              confirm={`Remove ${name}? They lose the access that this gives, also to forks if the repository is private.`}
              values={{ [kind]: name }}
              tone="danger"
            >
              Remove
            </ActionButton>
          </li>
        ))}
      </ul>
      <Form name={`set-${kind}`} class="filters padded">
        <Field label={`Name of the ${kind}`} name={kind} autocomplete="off" suggests={`${kind}s`} required />
        <Select label="Role" name="role" value="write" options={[...LEVELS]} />
        <button type="submit">Set the {kind}'s role</button>
      </Form>
    </Card>
  );
}
