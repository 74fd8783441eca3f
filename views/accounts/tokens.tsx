import type { VNode } from "preact";
import { LEVELS, SCOPES } from "../../src/accounts/scopes.ts";
import type { listTokens } from "../../src/operations/accounts/account.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Code } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select, Submit } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";

type Token = OutputOf<typeof listTokens>["tokens"][number];

export function TokensPage({ tokens, created }: { tokens: Token[]; created?: string }): VNode {
  return (
    <AccountSettingsLayout section="Tokens">
      {created && (
        <div class="notice success">
          Copy your token now. It is not shown again.
          <Code>{created}</Code>
        </div>
      )}
      {tokens.length > 0 && (
        <ul class="card rows">
          {tokens.map((token) => (
            <TokenRow key={token.id} token={token} />
          ))}
        </ul>
      )}
      <NewToken />
    </AccountSettingsLayout>
  );
}

function TokenRow({ token }: { token: Token }): VNode {
  return (
    <li>
      <div class="grow">
        <span class="title">{token.name}</span>
        <div class="meta">
          <span>{token.repository ?? "every repository"}</span>
          <span>
            {token.expires_at ? (
              <>
                expires <When time={token.expires_at} />
              </>
            ) : (
              "never expires"
            )}
          </span>
          <span>{token.scopes.join(", ")}</span>
        </div>
      </div>
      <ActionButton
        name="revoke"
        confirm={`Revoke ${token.name}? Whatever uses it stops working at once.`}
        values={{ token_id: token.id }}
        tone="danger"
      >
        Revoke
      </ActionButton>
    </li>
  );
}

function NewToken(): VNode {
  return (
    <Card title="New token">
      <Form name="create" class="fields">
        <Field label="What it is for" name="name" required />
        <Field label="Days until it expires" name="days" type="number" value="90" hint="Leave it blank for never." />
        <Field label="Only this repository" name="repository" placeholder="owner/name" />
        <fieldset class="field-grid">
          <legend>Scopes. Pushing needs contents: write.</legend>
          {SCOPES.map((scope) => (
            <Select
              key={scope}
              label={scope}
              name={`scopes.${scope}`}
              value={scope === "contents" ? "write" : ""}
              options={[{ value: "", label: "none" }, ...LEVELS]}
            />
          ))}
        </fieldset>
        <Submit>Create the token</Submit>
      </Form>
    </Card>
  );
}
