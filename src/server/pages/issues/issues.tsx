import type { VNode } from "preact";
import { IssuePage } from "../../../../views/issues/issue.tsx";
import { LabelsPage } from "../../../../views/issues/labels.tsx";
import { readConversation } from "../../../operations/issues/comments.ts";
import * as operations from "../../../operations/issues/issues.ts";
import { redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { creates, edits, submits } from "../forms.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";
import { DISCUSSION_FORMS, discussionOf } from "./discussion.ts";
import { renderList } from "./lists.tsx";

async function renderIssue(context: RepositoryPageContext): Promise<VNode | Response> {
  const { header, call } = context;
  const { issue } = await call(operations.showIssue);
  // `#12` always links here, since the text does not say which of the two it is.
  if (issue.kind === "pull") return redirect(`${header.path}/pull/${issue.number}`);
  const [conversation, { labels }] = await Promise.all([call(readConversation), call(operations.listLabels)]);
  return <IssuePage scene={discussionOf(context, issue)} issue={issue} conversation={conversation} labels={labels} />;
}

export const ISSUE_PAGES: Page[] = [
  repositoryPage({ path: "/issues", ability: "issue:read", render: (context) => renderList(context, "issue") }),

  repositoryPage({
    path: "/issues/:number",
    ability: "issue:read",
    render: renderIssue,
    topics: repositoryTopics,
    forms: DISCUSSION_FORMS,
  }),

  repositoryPage({
    path: "/labels",
    ability: "issue:read",
    render: async ({ header, call, can }) => (
      <LabelsPage header={header} canManage={can("issue:manage")} {...(await call(operations.listLabels))} />
    ),
    forms: {
      create: creates(operations.saveLabel, "name", ({ readNow }) => {
        return readNow(operations.listLabels).labels.map(({ name }) => name);
      }),
      save: edits(operations.saveLabel, ({ readNow }, { name }) => {
        const label = readNow(operations.listLabels).labels.find((each) => each.name === name);
        return label && { ...label, new_name: label.name };
      }),
      delete: submits(operations.deleteLabel),
    },
  }),
];
