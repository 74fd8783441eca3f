import type { VNode } from "preact";
import type { FormField, Template } from "../../src/forge/issues/templates/parse.ts";
import { CheckboxList, Field, Form, Select, Submit, TextArea } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type NewIssueProps = {
  header: RepositoryHeader;
  template?: Template;
  /** What the usual fields start with, and what those of a form do, by their ids. */
  given: Record<string, string>;
  answers: Record<string, string>;
  canManage: boolean;
};

export function NewIssuePage({ header, template, given, answers, canManage }: NewIssueProps): VNode {
  const fields = template?.fields;
  const lists = fields?.filter(({ multiple }) => multiple).map(({ id }) => id);
  const values = { ...(template && { template: template.file }), ...(lists && { lists: lists.join(",") }) };
  return (
    <RepositoryLayout header={header} tab="Issues" title="New issue">
      <h1>{template?.name ?? "New issue"}</h1>
      {template && (
        <p class="muted">
          {template.about} <a href={`${header.path}/issues/new/choose`}>Choose another template</a>
        </p>
      )}
      <Form name="open" values={values} class={fields ? "card fields issue-form" : "card fields"}>
        <Field label="Title" name="title" value={given.title} required />
        {fields?.map((field) => {
          const value = Object.hasOwn(answers, field.id) && answers[field.id];
          return <Question key={field.id} header={header} field={field} value={value || field.value} />;
        })}
        {!fields && <MarkdownArea label="Description" name="body" value={given.body} rows={10} />}
        {canManage && <TriageFields given={given} />}
        <Submit>Open the issue</Submit>
      </Form>
    </RepositoryLayout>
  );
}

function Question({ header, field, value }: { header: RepositoryHeader; field: FormField; value: string }): VNode {
  const { type, id, label, description, placeholder, required, options } = field;
  const prose = (text: string): VNode => <Markdown kind="comment" text={text} repositoryPath={header.path} />;
  if (type === "markdown") return prose(field.value);
  const control = { label, name: `answers.${id}`, hint: description && prose(description), required };
  if (type === "input") return <Field {...control} value={value} placeholder={placeholder} />;
  if (type === "textarea") return <TextArea {...control} value={value} placeholder={placeholder} rows={5} />;
  if (!field.multiple) {
    const blank = { value: "", label: required ? "Choose one" : "None" };
    return <Select {...control} value={value} options={[blank, ...options.map((option) => option.label)]} />;
  }
  const boxes = options.map((option) => {
    const words = type === "checkboxes" ? prose(option.label) : option.label;
    return { value: option.label, label: <div class={option.required ? "is-required" : undefined}>{words}</div> };
  });
  // An address must not agree to anything for the person who follows it.
  const ticked = type === "checkboxes" ? [] : [value, ...value.split(",")];
  return (
    <div class="question">
      <span class={required ? "is-required" : undefined}>{label}</span>
      {control.hint && <small>{control.hint}</small>}
      <CheckboxList label={label} name={control.name} value={ticked} options={boxes} />
    </div>
  );
}

function TriageFields({ given }: Pick<NewIssueProps, "given">): VNode {
  const several = { takesSeveral: true, hint: "With commas between." };
  return (
    <div class="tiles triage-fields">
      <Field label="Labels" name="labels" value={given.labels} suggests="labels" {...several} />
      <Field label="Assignees" name="assignees" value={given.assignees} suggests="people" {...several} />
      <Field label="Milestone" name="milestone" value={given.milestone} suggests="milestones" />
    </div>
  );
}
