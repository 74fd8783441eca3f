import type { VNode } from "preact";
import type { TemplateList } from "../../src/operations/workflows/templates.ts";
import { Card, Code } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Field, Form, Submit, TextArea, useRefusedForm } from "../components/form.tsx";

export const TEMPLATES_SECTION = "Templates";

type Template = TemplateList["templates"][number];

export function OwnerTemplates({ owner, templates }: TemplateList & { owner: string }): VNode {
  return (
    <>
      <p class="muted">Each repository of {owner} is offered these on its Workflows tab.</p>
      {templates.map(({ name, description, text }) => (
        <Card key={name} title={name} actions={<Withdraw owner={owner} name={name} />}>
          <Form name="publish" values={{ owner, name }} saved={{ description, text }} class="fields">
            <Field label="Description" name="description" value={description} />
            <TextArea label="Workflow" name="text" value={text} rows={12} required />
            <Submit>Save</Submit>
          </Form>
        </Card>
      ))}
      <Card title="New template">
        <Form name="add" values={{ owner }} class="fields">
          <Field label="Name" name="name" hint="A template named ci becomes ci.yml." required />
          <Field label="Description" name="description" />
          <TextArea label="Workflow" name="text" rows={12} required />
          <Submit>Publish</Submit>
        </Form>
      </Card>
    </>
  );
}

function Withdraw(values: { owner: string; name: string }): VNode {
  return (
    <ActionButton
      name="delete"
      confirm={`Withdraw this template? Its text is deleted. Workflows that were made from it stay.`}
      values={values}
      tone="danger"
    >
      Withdraw
    </ActionButton>
  );
}

export function OfferedTemplates({
  owner,
  branch,
  templates,
}: TemplateList & { owner: string; branch: string }): VNode | null {
  if (templates.length === 0) return null;
  return (
    <section class="card folds">
      <header>
        <h2>Templates from {owner}</h2>
      </header>
      {templates.map((template) => (
        <Offer key={template.name} template={template} branch={branch} />
      ))}
    </section>
  );
}

function Offer({ template: { name, description, text }, branch }: { template: Template; branch: string }): VNode {
  return (
    <details open={useRefusedForm("apply-template", { name }) !== undefined}>
      <summary>
        <code>{name}</code> <span class="muted">{description}</span>
      </summary>
      <Code>{text}</Code>
      <Form name="apply-template" values={{ name }} class="fields">
        <Field
          label="Branch"
          name="branch"
          value={branch}
          suggests="branches"
          hint="A new name makes a branch to propose."
          required
        />
        <Checkbox label={`Overwrite ${name}.yml if it is there`} name="overwrite" />
        <Submit>Commit it</Submit>
      </Form>
    </details>
  );
}
