import type { VNode } from "preact";
import { ChooseTemplatePage } from "../../../../views/issues/choose-template.tsx";
import { NewIssuePage } from "../../../../views/issues/new-issue.tsx";
import { messageOf } from "../../../common/refusal.ts";
import type { Template } from "../../../forge/issues/templates/parse.ts";
import { templateNamed } from "../../../forge/issues/templates/read.ts";
import { assignable } from "../../../operations/issues/from-template.ts";
import { openIssue } from "../../../operations/issues/issues.ts";
import { listIssueTemplates } from "../../../operations/issues/templates.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import type { Fields } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";

async function renderNewIssue(context: RepositoryPageContext): Promise<VNode | Response> {
  const { header, query, sent, call, can } = context;
  const all = await call(listIssueTemplates);
  const canManage = can("issue:manage");
  if (!query.template && !sent && !all.blank_issues_enabled && !canManage) {
    return redirect(`${header.path}/issues/new/choose${context.url.search}`);
  }
  let template: Template | undefined;
  try {
    template = query.template ? templateNamed(all, query.template) : undefined;
  } catch (error) {
    return <ChooseTemplatePage header={header} {...all} canManage={canManage} refusal={messageOf(error)} />;
  }
  const listOf = (preset: string[] = [], given = ""): string => [...preset, given].filter(Boolean).join(", ");
  const given = {
    title: template?.title ?? "",
    body: template?.body ?? all.blank_body,
    ...query,
    labels: listOf(template?.labels, query.labels),
    assignees: listOf(template && assignable(context, template), query.assignees ?? query.assignee),
  };
  return <NewIssuePage header={header} template={template} given={given} answers={query} canManage={canManage} />;
}

/** A list arrives as `answers.id` beside the object that has the other answers, and not at all if nothing is ticked. */
function withAnswers({ lists, ...fields }: Fields): Fields {
  if (lists === undefined) return fields;
  const ids = String(lists).split(",").filter(Boolean);
  const chosen = Object.fromEntries(ids.map((id) => [id, fields[`answers.${id}`] ?? []]));
  return { ...fields, answers: { ...(fields.answers as object), ...chosen } };
}

export const NEW_ISSUE_PAGES: Page[] = [
  repositoryPage({
    path: "/issues/new/choose",
    ability: "issue:take-part",
    render: async ({ header, url, call, can }) => {
      const all = await call(listIssueTemplates);
      const canManage = can("issue:manage");
      const shown = [all.templates, all.contact_links, canManage ? all.problems : []].flat();
      if (shown.length === 0 && all.blank_issues_enabled) return redirect(`${header.path}/issues/new${url.search}`);
      return <ChooseTemplatePage header={header} {...all} canManage={canManage} />;
    },
  }),

  repositoryPage({
    path: "/issues/new",
    ability: "issue:take-part",
    render: renderNewIssue,
    forms: {
      async open({ header, forward }, fields) {
        const { issue } = await forward(openIssue, withAnswers(fields));
        return `${header.path}/issues/${issue.number}`;
      },
    },
  }),
];
