import type { VNode } from "preact";
import { botPath, installationPath } from "../../src/common/links.ts";
import type { listAppInstallations, listAppKeys } from "../../src/operations/bots/apps.ts";
import type { AppSummary } from "../../src/operations/bots/shapes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Credential, NextPage } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit, SubmitButton } from "../components/form.tsx";
import { OwnerSettingsLayout, type SettingsOwner } from "../components/owner-layout.tsx";
import { When } from "../components/time.tsx";
import type { Saved } from "../form-version.ts";
import { AppFields, InstallationFacts } from "./apps.tsx";
import { permissionFields } from "./permissions.tsx";

type Keys = OutputOf<typeof listAppKeys>;
type Installations = OutputOf<typeof listAppInstallations>;
type Props = Keys & Installations & { owner: SettingsOwner; app: AppSummary; privateKey?: string };

export function savedApp(app: AppSummary): Saved {
  return { description: app.description, public: app.public, ...permissionFields(app.permissions) };
}

export function AppPage({ owner, app, keys, installations, next, privateKey }: Props): VNode {
  const values = { owner: app.owner };
  const rename = `Rename ${app.name}? Workflows that compare an actor with ${app.bot} have to be told the new name.`;
  return (
    <OwnerSettingsLayout owner={owner} section="Apps">
      <div>
        <h2>
          <a href={botPath(app.bot)}>{app.bot}</a>
        </h2>
        <div class="meta">
          <span>
            client id <code>{app.client_id}</code>
          </span>
          <span>
            app id <code>{app.id}</code>
          </span>
        </div>
      </div>
      {privateKey && (
        <div class="notice success">
          Copy the private key now. It is not kept, so it cannot be shown again.
          <Credential>{privateKey}</Credential>
        </div>
      )}
      <PrivateKeys app={app} keys={keys} />
      <Installed app={app} installations={installations} next={next} />
      <Card title="Details">
        <Form name="update" values={values} saved={savedApp(app)} class="fields">
          <AppFields app={app} />
          <p class="muted">An installation loses a permission at once, and gains one when its owner agrees.</p>
          <Submit>Save</Submit>
        </Form>
      </Card>
      <Card title="Name">
        <Form name="rename" values={values} class="fields">
          <Field label="New name" name="name" hint="Its ids and keys stay the same." autocomplete="off" required />
          <div>
            <SubmitButton confirm={rename}>Rename</SubmitButton>
          </div>
        </Form>
      </Card>
      <ActionButton
        name="delete"
        values={values}
        tone="danger"
        confirm={`Delete ${app.name}, with its keys and installations? What it wrote stays, and its name cannot be used again.`}
      >
        Delete the app
      </ActionButton>
    </OwnerSettingsLayout>
  );
}

function PrivateKeys({ app: { owner }, keys }: Keys & { app: AppSummary }): VNode {
  const create = (
    <ActionButton name="create-key" values={{ owner }}>
      Make a key
    </ActionButton>
  );
  return (
    <Card title="Private keys" actions={create}>
      {keys.length === 0 && <p class="muted padded">None. The app needs one to get tokens.</p>}
      <ul class="rows">
        {keys.map(({ id, fingerprint, created_at, last_used_at }) => (
          <li key={id}>
            <div class="grow">
              <code>{fingerprint}</code>
              <div class="meta">
                <span>
                  made <When time={created_at} />
                </span>
                <span>last used: {last_used_at ? <When time={last_used_at} /> : "never"}</span>
              </div>
            </div>
            <ActionButton
              name="delete-key"
              values={{ owner, key_id: id }}
              tone="danger"
              confirm="Delete this key? The tokens that were made with it stop working at once."
            >
              Delete
            </ActionButton>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Installed({ app, installations, next }: Installations & { app: AppSummary }): VNode {
  const isAtHome = installations.some(({ owner }) => owner === app.owner);
  const install = (
    <a class="button" href={installationPath(app.owner, app.name)}>
      {isAtHome ? "Configure" : "Install"} on {app.owner}
    </a>
  );
  return (
    <>
      <Card title="Installations" actions={install}>
        {installations.length === 0 && (
          <p class="muted padded">None. The app reaches no repository until it has one.</p>
        )}
        <ul class="rows">
          {installations.map((each) => (
            <li key={each.id}>
              <InstallationFacts installation={each} title={each.owner} href={`/${each.owner}`} />
              <ActionButton
                name="withdraw"
                values={{ owner: app.owner, from: each.owner }}
                tone="danger"
                confirm={`Withdraw ${app.name} from ${each.owner}? Its tokens there stop working at once.`}
              >
                Withdraw
              </ActionButton>
            </li>
          ))}
        </ul>
      </Card>
      <NextPage cursor={next} />
    </>
  );
}
