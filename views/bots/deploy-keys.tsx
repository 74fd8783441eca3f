import type { VNode } from "preact";
import { botPath } from "../../src/common/links.ts";
import type { DeployKeySummary } from "../../src/operations/bots/deploy-keys.ts";
import type { InstallationSummary } from "../../src/operations/bots/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Field, Form, Submit, TextArea } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { InstallationFacts } from "./apps.tsx";

type Props = {
  header: RepositoryHeader;
  keys: DeployKeySummary[];
  installations: InstallationSummary[];
  hasSsh: boolean;
};

export function KeysAndAppsPage({ header, keys, installations, hasSsh }: Props): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Keys and apps">
      {!hasSsh && <p class="notice">SSH is off on this server. An operator can turn it on with ssh_listen.</p>}
      <Card title="Deploy keys">
        {keys.length === 0 && (
          <p class="muted padded">None. Add one to let a machine fetch this repository over SSH.</p>
        )}
        <ul class="rows">
          {keys.map((key) => (
            <KeyRow key={key.id} deployKey={key} />
          ))}
        </ul>
      </Card>
      <Card title="New deploy key">
        <Form name="add" class="fields">
          <TextArea
            label="Public key"
            name="key"
            hint="What is in the file whose name ends in .pub."
            isSecret
            required
          />
          <Field label="Name" name="name" hint="Leave it blank to use the key's comment." />
          <Checkbox label="It can push" name="write" hint="That includes workflow files. Rules still bind it." />
          <Submit>Add the key</Submit>
        </Form>
      </Card>
      <Card title="Apps">
        {installations.length === 0 && (
          <p class="muted padded">None. An owner of {header.owner} can install one, under Apps in its settings.</p>
        )}
        <ul class="rows">
          {installations.map((each) => (
            <li key={each.id}>
              <InstallationFacts installation={each} title={each.app} href={botPath(`${each.app}[bot]`)} />
            </li>
          ))}
        </ul>
      </Card>
    </RepositorySettingsLayout>
  );
}

function KeyRow({
  deployKey: { id, name, fingerprint, write, added_by, last_used_at },
}: {
  deployKey: DeployKeySummary;
}): VNode {
  return (
    <li>
      <div class="grow">
        <span class="title">{name}</span>{" "}
        <span class={write ? "badge warning" : "badge"}>{write ? "can push" : "read-only"}</span>
        <div class="meta">
          <code>{fingerprint}</code>
          <span>added by {added_by}</span>
          <span>last used: {last_used_at ? <When time={last_used_at} /> : "never"}</span>
        </div>
      </div>
      <ActionButton
        name="remove"
        values={{ key_id: id }}
        confirm="Remove this key? It can no longer fetch or push."
        tone="danger"
      >
        Remove
      </ActionButton>
    </li>
  );
}
