import type { VNode } from "preact";
import { formatPermissions } from "../../src/accounts/apps/permissions.ts";
import { botPath } from "../../src/common/links.ts";
import type { AppSummary, OwnInstallation } from "../../src/operations/bots/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Form, Submit, TextArea } from "../components/form.tsx";
import { OwnerSettingsLayout, type SettingsOwner } from "../components/owner-layout.tsx";
import type { Saved } from "../form-version.ts";
import { PermissionList } from "./permissions.tsx";

type Props = { owner: SettingsOwner; app: AppSummary; installation?: OwnInstallation };

export function savedInstallation({ all_repositories, repositories }: OwnInstallation): Saved {
  return { all_repositories, repositories };
}

export function InstallationPage({ owner, app, installation }: Props): VNode {
  // The form sends what was read here, so the app cannot ask for more in between.
  const agreed = { owner: owner.name, permissions: formatPermissions(app.permissions).join(",") };
  return (
    <OwnerSettingsLayout owner={owner} section="Apps">
      <div>
        <h2>
          <a href={botPath(app.bot)}>{app.bot}</a> on {owner.name}
        </h2>
        <p class="muted">
          It belongs to <a href={`/${app.owner}`}>{app.owner}</a>, and whoever has one of its keys can act as it.
        </p>
      </div>
      {installation ? (
        <Installed installation={installation} agreed={agreed} />
      ) : (
        <>
          <Card title="It asks for">
            <PermissionList permissions={app.permissions} />
          </Card>
          <Form name="install" values={agreed} class="card fields">
            <RepositoryFields />
            <Submit>Install</Submit>
          </Form>
        </>
      )}
    </OwnerSettingsLayout>
  );
}

function RepositoryFields({ installation }: { installation?: OwnInstallation }): VNode {
  return (
    <>
      <Checkbox
        label="All repositories, future ones too"
        name="all_repositories"
        checked={installation?.all_repositories}
      />
      <TextArea
        label="Or only these"
        name="repositories"
        value={installation?.repositories.join("\n")}
        hint="One name to a line."
      />
    </>
  );
}

function Installed({ installation, agreed }: { installation: OwnInstallation; agreed: Record<string, string> }): VNode {
  const { app, owner, permissions, requested, suspended_by } = installation;
  const isSuspended = suspended_by.includes("owner");
  const agree = (
    <ActionButton name="agree" values={agreed} tone="primary" confirm={`Give ${app} these permissions too?`}>
      Agree
    </ActionButton>
  );
  return (
    <>
      {isSuspended && <p class="notice warning">It is suspended, and can get no tokens.</p>}
      {suspended_by.includes("app") && <p class="notice warning">The app has suspended itself here.</p>}
      {Object.keys(requested).length > 0 && (
        <Card title="It asks for more" actions={agree}>
          <PermissionList permissions={requested} />
        </Card>
      )}
      <Card title="It has">
        <PermissionList permissions={permissions} />
      </Card>
      <Card title="Repositories">
        <Form name="repositories" values={{ owner }} saved={savedInstallation(installation)} class="fields">
          <RepositoryFields installation={installation} />
          <Submit>Save</Submit>
        </Form>
      </Card>
      <div class="actions">
        <ActionButton
          name="suspend"
          values={{ owner, suspended: String(!isSuspended) }}
          confirm={isSuspended ? undefined : `Suspend ${app}? Its tokens stop working at once.`}
        >
          {isSuspended ? "Lift the suspension" : "Suspend"}
        </ActionButton>
        <ActionButton
          name="uninstall"
          values={{ owner }}
          tone="danger"
          confirm={`Uninstall ${app}? Its tokens stop working at once, and it leaves the rules' bypass lists.`}
        >
          Uninstall
        </ActionButton>
      </div>
    </>
  );
}
