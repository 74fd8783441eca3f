import type { VNode } from "preact";
import type { listSshKeys } from "../../src/operations/accounts/ssh-keys.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit, TextArea } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";

export function SshKeysPage({ keys, hostKey }: OutputOf<typeof listSshKeys> & { hostKey?: string }): VNode {
  return (
    <AccountSettingsLayout section="SSH keys">
      {hostKey ? (
        <p class="muted">
          This server's own key is <code>{hostKey}</code>
        </p>
      ) : (
        <p class="notice">SSH is off on this server. An operator can turn it on with ssh_listen.</p>
      )}
      {keys.length > 0 && (
        <ul class="card rows">
          {keys.map(({ id, name, fingerprint, last_used_at }) => (
            <li key={id}>
              <div class="grow">
                <span class="title">{name}</span>
                <div class="meta">
                  <code>{fingerprint}</code>
                  <span>last used: {last_used_at ? <When time={last_used_at} /> : "never"}</span>
                </div>
              </div>
              <ActionButton
                name="remove"
                values={{ key_id: id }}
                confirm={`Remove this key? It can no longer fetch or push.`}
                tone="danger"
              >
                Remove
              </ActionButton>
            </li>
          ))}
        </ul>
      )}
      <Card title="New key">
        <Form name="add" class="fields">
          <TextArea label="Public key" name="key" hint="What is in ~/.ssh/id_ed25519.pub." isSecret required />
          <Field label="Name" name="name" hint="Leave it blank to use the key's comment." />
          <Submit>Add the key</Submit>
        </Form>
      </Card>
    </AccountSettingsLayout>
  );
}
