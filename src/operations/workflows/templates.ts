import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import * as templates from "../../forge/templates.ts";
import type { Db } from "../../store/database.ts";
import { managedOwner } from "../accounts/membership.ts";
import { Name, Nothing, omittable, Time } from "../fields.ts";
import { acting } from "../issues/access.ts";
import { repositoryOperation, userOperation } from "../operation.ts";
import { Description } from "../repositories/repository-shapes.ts";

const TemplateName = v.pipe(
  Name,
  v.toLowerCase(),
  v.regex(/^[a-z\d][\w-]{0,99}$/, "must be up to 100 letters, digits, - and _, since it names the file"),
);

const TemplateList = v.object({
  templates: v.array(v.object({ name: v.string(), description: v.string(), text: v.string(), updated_at: Time })),
});
export type TemplateList = v.InferOutput<typeof TemplateList>;

function templateList(db: Db, ownerId: number): TemplateList {
  const summaries = templates.listTemplates(db, ownerId).map(({ name, description, text, updatedAt }) => {
    return { name, description, text, updated_at: isoTime(updatedAt) };
  });
  return { templates: summaries };
}

export const listOwnerTemplates = userOperation({
  route: "GET /api/templates",
  summary: "List the workflow templates of a user or an organisation",
  scope: "administration:read",
  input: v.object({ owner: Name }),
  output: TemplateList,
  perform: (context, { owner }) => templateList(context.app.db, managedOwner(context, owner).id),
});

export const publishTemplate = userOperation({
  route: "POST /api/templates",
  summary: "Offer a workflow to all of an owner's repositories. One with errors is refused",
  scope: "administration:write",
  audit: "template.published",
  input: v.object({ owner: Name, name: TemplateName, description: v.optional(Description, ""), text: v.string() }),
  output: v.object({ warnings: v.array(v.string()) }),
  perform: (context, { owner, ...template }) => ({
    warnings: templates.publishTemplate(context.app, managedOwner(context, owner).id, template),
  }),
});

export const deleteTemplate = userOperation({
  route: "POST /api/templates/delete",
  summary: "Withdraw a template. Repositories keep their copies",
  scope: "administration:write",
  audit: "template.deleted",
  input: v.object({ owner: Name, name: TemplateName }),
  output: Nothing,
  perform: (context, { owner, name }) => {
    const { db } = context.app;
    const ownerId = managedOwner(context, owner).id;
    templates.deleteTemplate(db, ownerId, templates.findTemplate(db, ownerId, name));
    return {};
  },
});

export const listRepositoryTemplates = repositoryOperation({
  route: "GET /api/repos/templates",
  summary: "List the workflow templates that can be applied to a repository",
  // A repository may be public, and its owner's templates are not.
  ability: "repository:push",
  input: Nothing,
  output: TemplateList,
  perform: ({ app, repository }) => templateList(app.db, repository.ownerId),
});

export const applyTemplate = repositoryOperation({
  route: "POST /api/repos/templates/apply",
  summary: "Commit one of the owner's templates to a branch, which is created if need be",
  ability: "repository:push",
  audit: "template.applied",
  input: v.object({ name: TemplateName, branch: omittable(Name), overwrite: v.optional(YesOrNo, false) }),
  output: v.object({
    path: v.string(),
    commit: v.pipe(v.nullable(v.string()), v.description("Null if the file was already the same.")),
  }),
  perform: (context, { name, branch = context.repository.defaultBranch, overwrite }) => {
    const template = templates.findTemplate(context.app.db, context.repository.ownerId, name);
    return acting(context, (act) => templates.applyTemplate(act, template, branch, overwrite));
  },
});
