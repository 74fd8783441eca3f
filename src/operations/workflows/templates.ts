import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import * as templates from "../../forge/templates.ts";
import type { Db } from "../../store/database.ts";
import { Name, Nothing, omittable, Time } from "../fields.ts";
import { ownerOperation, repositoryOperation } from "../operation.ts";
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

export const listOwnerTemplates = ownerOperation({
  route: "GET /api/templates",
  summary: "List the workflow templates of a user or an organisation",
  ability: "owner:read",
  input: v.object({ owner: Name }),
  output: TemplateList,
  read: ({ app, owner }) => templateList(app.db, owner.id),
});

export const publishTemplate = ownerOperation({
  route: "POST /api/templates",
  summary: "Offer a workflow to all of an owner's repositories. One with errors is refused",
  ability: "owner:manage",
  audit: "template.published",
  input: v.object({ owner: Name, name: TemplateName, description: v.optional(Description, ""), text: v.string() }),
  output: v.object({ warnings: v.array(v.string()) }),
  commit: ({ app, owner }, { owner: _, ...template }) => ({
    warnings: templates.publishTemplate(app, owner.id, template),
  }),
});

export const deleteTemplate = ownerOperation({
  route: "POST /api/templates/delete",
  summary: "Withdraw a template. Repositories keep their copies",
  ability: "owner:manage",
  audit: "template.deleted",
  input: v.object({ owner: Name, name: TemplateName }),
  output: Nothing,
  commit: ({ app: { db }, owner }, { name }) => {
    templates.deleteTemplate(db, owner.id, templates.findTemplate(db, owner.id, name));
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
  read: ({ app, repository }) => templateList(app.db, repository.ownerId),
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
  prepare: (context, { name, branch = context.repository.defaultBranch, overwrite }) => {
    const template = templates.findTemplate(context.app.db, context.repository.ownerId, name);
    return templates.prepareTemplate(context, template, branch, overwrite);
  },
  commit: (_context, _input, apply) => apply(),
});
