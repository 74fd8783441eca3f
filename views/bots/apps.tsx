import type { VNode } from "preact";
import { formatPermissions } from "../../src/accounts/apps/permissions.ts";
import { installationPath } from "../../src/common/links.ts";
import type { AppSummary, InstallationSummary } from "../../src/operations/bots/shapes.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card } from "../components/blocks.tsx";
import { Checkbox, Field, Form, Submit } from "../components/form.tsx";
import { OwnerSettingsLayout, type SettingsOwner } from "../components/owner-layout.tsx";
import { PermissionChoices } from "./permissions.tsx";

type Props = { owner: SettingsOwner; apps: AppSummary[]; installations: InstallationSummary[] };

export function AppsPage({ owner, apps, installations }: Props): VNode {
  return (
    <OwnerSettingsLayout owner={owner} section="Apps">
      <p class="muted">
        An app is a bot with its own name and permissions. Unlike a job's token, what it pushes starts runs.
      </p>
      <Card title="Installed">
        {installations.length === 0 && <p class="muted padded">None. To install an app, open its page.</p>}
        <ul class="rows">
          {installations.map((each) => (
            <li key={each.id}>
              <InstallationFacts installation={each} title={each.app} href={installationPath(each.owner, each.app)} />
            </li>
          ))}
        </ul>
      </Card>
      <Card title={`Owned by ${owner.name}`}>
        {apps.length === 0 && <p class="muted padded">None. Create one below.</p>}
        <ul class="rows">
          {apps.map((app) => (
            <li key={app.id}>
              <Avatar name={app.bot} />
              <div class="grow">
                <a class="title" href={`/settings/apps/${app.name}`}>
                  {app.name}
                </a>
                <div class="meta">
                  <span>{app.public ? "public" : "private"}</span>
                  {app.description && <span>{app.description}</span>}
                </div>
              </div>
            </li>
          ))}
        </ul>
      </Card>
      <Card title="New app">
        <Form name="create" values={{ owner: owner.name }} class="fields">
          <Field label="Name" name="name" hint="It acts as name[bot]." placeholder="releaser" required />
          <AppFields />
          <Submit>Create the app</Submit>
        </Form>
      </Card>
    </OwnerSettingsLayout>
  );
}

export function AppFields({ app }: { app?: AppSummary }): VNode {
  return (
    <>
      <Field label="Description" name="description" value={app?.description} />
      <Checkbox label="Other users and organisations can install it" name="public" checked={app?.public} />
      <PermissionChoices held={app?.permissions ?? {}} />
    </>
  );
}

type FactsProps = { installation: InstallationSummary; title: string; href?: string };

export function InstallationFacts({ installation, title, href }: FactsProps): VNode {
  const { all_repositories, permissions, requested, suspended_by } = installation;
  return (
    <div class="grow">
      {href ? (
        <a class="title" href={href}>
          {title}
        </a>
      ) : (
        <span class="title">{title}</span>
      )}{" "}
      {suspended_by.length > 0 && <span class="badge warning">suspended</span>}{" "}
      {Object.keys(requested).length > 0 && <span class="badge warning">asks for more</span>}
      <div class="meta">
        <span>{all_repositories ? "all repositories" : "chosen repositories"}</span>
        <span>{formatPermissions(permissions).join(", ")}</span>
      </div>
    </div>
  );
}
