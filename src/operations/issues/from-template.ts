// What a template adds to a new issue.
import * as v from "valibot";
import { findAccount } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { authorise, roleOf } from "../../forge/access.ts";
import type { Triage } from "../../forge/issues/changes.ts";
import { type Answers, bodyFromAnswers } from "../../forge/issues/templates/answers.ts";
import type { Template } from "../../forge/issues/templates/parse.ts";
import { readTemplates, templateNamed } from "../../forge/issues/templates/read.ts";
import { omittable } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";
import { Body } from "./fields.ts";

export const TEMPLATE_FIELDS = {
  template: omittable(v.pipe(v.string(), v.description("The file or the name of an issue template or form."))),
  answers: v.optional(
    v.pipe(
      v.record(v.string(), v.union([v.string(), v.array(v.string())], "must be text or a list")),
      v.description("For a form, by the ids of its fields."),
    ),
  ),
};

export async function chosenTemplate(context: RepositoryContext, name?: string): Promise<Template | undefined> {
  if (name === undefined) return undefined;
  const { app, actor, repository } = context;
  authorise(app.db, actor, repository, "repository:read");
  return templateNamed(await readTemplates(app, repository), name);
}

type Given = Triage & { body?: string; answers?: Answers };

/** Its labels and assignees are a maintainer's choice, so they apply whoever opens the issue. Only a writer can give others. */
export function applyTemplate(
  context: RepositoryContext,
  given: Given,
  template?: Template,
): Triage & { body: string } {
  const { answers, body = template?.body ?? "" } = given;
  if (answers && !template?.fields) refuse("invalid", "answers: only a form takes these. Name one as the template.");
  if (!template) return { body };
  if (template.fields && body) refuse("invalid", `body: ${template.file} is a form. Send answers in its place.`);
  const answered = template.fields && { answers: bodyFromAnswers(template.fields, answers ?? {}) };
  return {
    body: answered ? validate(v.object({ answers: Body }), answered).answers : body,
    labels: given.labels ?? template.labels,
    assignees: given.assignees ?? assignable(context, template),
  };
}

/** Somebody who has left must not keep everybody from opening an issue. */
export function assignable(
  { app, repository }: Pick<RepositoryContext, "app" | "repository">,
  { assignees }: Template,
): string[] {
  return assignees.filter((name) => {
    const user = findAccount(app.db, name);
    return user?.kind === "user" && !user.isDisabled && roleOf(app.db, { kind: "user", user }, repository);
  });
}
