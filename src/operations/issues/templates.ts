import * as v from "valibot";
import { FIELD_TYPES } from "../../forge/issues/templates/parse.ts";
import { readTemplates } from "../../forge/issues/templates/read.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const FormField = v.object({
  type: v.picklist(FIELD_TYPES),
  id: v.pipe(v.string(), v.description("Its key among the answers.")),
  label: v.string(),
  description: v.string(),
  placeholder: v.string(),
  value: v.string(),
  render: v.nullable(v.string()),
  multiple: v.boolean(),
  required: v.boolean(),
  options: v.array(v.object({ label: v.string(), required: v.boolean() })),
});

const Template = v.object({
  file: v.string(),
  name: v.string(),
  about: v.string(),
  title: v.string(),
  labels: v.array(v.string()),
  assignees: v.array(v.string()),
  body: v.string(),
  fields: v.pipe(v.nullable(v.array(FormField)), v.description("Null unless it is a form.")),
});

export const listIssueTemplates = repositoryOperation({
  route: "GET /api/repos/issues/templates",
  summary: "List the default branch's issue templates and forms, and what is wrong with any",
  ability: "repository:read",
  input: Nothing,
  output: v.object({
    templates: v.array(Template),
    blank_issues_enabled: v.boolean(),
    blank_body: v.string(),
    contact_links: v.array(v.object({ name: v.string(), url: v.string(), about: v.string() })),
    problems: v.array(v.object({ file: v.string(), message: v.string() })),
  }),
  read: ({ app, repository }) => readTemplates(app, repository),
});
