import type { VNode } from "preact";
import type { TagRuleSummary } from "../../src/operations/pulls/tag-protection.ts";
import { Card } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Checkbox, Field, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { BypassField } from "./branch-rules.tsx";

export function TagRulesPage({ header, rules }: { header: RepositoryHeader; rules: TagRuleSummary[] }): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Tags">
      <p class="muted">
        Only those whom a rule lists can create, move or delete the tags that it covers. That binds administrators too.
      </p>
      {rules.map(({ tag, ...rule }) => (
        <Card
          key={tag}
          title={<code class="ref">{tag}</code>}
          actions={
            <ActionButton
              name="unprotect"
              confirm={`Delete the rule for ${tag}? Anybody who can write may then create, move and delete those tags.`}
              values={{ tag }}
              tone="danger"
            >
              Delete the rule
            </ActionButton>
          }
        >
          <div class="remark">
            <p>{describe(rule)}</p>
            <FoldedForm summary="Edit" name="edit" values={{ tag }} saved={rule}>
              <Restrictions {...rule} />
              <Submit>Save the rule</Submit>
            </FoldedForm>
          </div>
        </Card>
      ))}
      <Card title="Protect tags">
        <Form name="protect" class="fields">
          <Field label="Tag" name="tag" suggests="tags" hint="A name, or a pattern such as v*." required />
          <Restrictions restrict_creation />
          <Submit>Protect</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}

function describe({ restrict_creation, bypass = [] }: Omit<TagRuleSummary, "tag">): string {
  const who = bypass.length > 0 ? `Only ${bypass.join(", ")}` : "Nobody";
  return `${who} can ${restrict_creation ? "create, move or delete" : "move or delete"} them.`;
}

function Restrictions({ restrict_creation, bypass }: Omit<TagRuleSummary, "tag">): VNode {
  return (
    <>
      <BypassField names={bypass} effect="They can create, move and delete these tags." />
      <Checkbox
        label="Only they can create them"
        name="restrict_creation"
        checked={restrict_creation}
        hint="Otherwise any writer or job can create one, which then stays as it is."
      />
    </>
  );
}
