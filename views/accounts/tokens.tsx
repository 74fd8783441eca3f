import type { VNode } from "preact";
import { LEVELS, SCOPES, type Scope } from "../../src/accounts/scopes.ts";
import type { listTokens } from "../../src/operations/accounts/account.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Credential } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select, Submit } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";

type Token = OutputOf<typeof listTokens>["tokens"][number];

const SCOPE_MEANINGS: Record<Scope, string> = {
  contents: "Read clones. Write pushes, merges, publishes releases and creates repositories.",
  issues: "Read lists issues. Write opens, edits, labels and comments on them.",
  pull_requests: "Read lists pull requests. Write opens, edits and reviews them.",
  checks: "Read lists a commit's checks. Write reports them.",
  actions: "Read lists runs and artifacts. Write starts and cancels runs. Admin opens gates and turns workflows off.",
  actions_logs: "Read shows logs, which may hold more than a run's outcome does.",
  shell: "Write opens a shell in a job, and so can read whatever secrets the job has.",
  security_events: "Read lists what scanners have found. Write reports findings, and dismisses them.",
  deployments: "Read lists deployments and environments. Write asks for a deployment, and reports on it.",
  secrets: "Read lists secrets' names and variables. Write sets a repository's. Admin sets shared ones.",
  administration: "Read shows who has access. Write changes settings. Admin deletes repositories and manages users.",
  fleet: "Read lists pools, queues and runners. Write changes them.",
  account: "Read lists your inbox, keys and tokens. Write removes them. Admin adds them and sets your password.",
};

export function TokensPage({ tokens, created }: { tokens: Token[]; created?: string }): VNode {
  return (
    <AccountSettingsLayout section="Tokens">
      {created && (
        <div class="notice success">
          Copy your token now. It is not shown again.
          <Credential>{created}</Credential>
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
        <fieldset class="field-grid scopes">
          <legend>Scopes. Each level includes those before it, and a token can never do more than you can.</legend>
          {SCOPES.map((scope) => (
            <Select
              key={scope}
              label={scope}
              hint={SCOPE_MEANINGS[scope]}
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
