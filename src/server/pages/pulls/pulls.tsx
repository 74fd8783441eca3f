// The pages about all of a repository's pull requests: their list, their queue, and the rules that they have to meet.

import { BranchRulesPage } from "../../../../views/pulls/branch-rules.tsx";
import { QueuePage } from "../../../../views/pulls/queue.tsx";
import * as branches from "../../../operations/pulls/protection.ts";
import { creates, edits, submits } from "../forms.ts";
import { renderList } from "../issues/lists.tsx";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";

export const PULLS_PAGES: Page[] = [
  repositoryPage({ path: "/pulls", ability: "pull:read", render: (context) => renderList(context, "pull") }),

  repositoryPage({
    path: "/queue",
    ability: "pull:read",
    render: async ({ header, call, can }) => (
      <QueuePage header={header} canManage={can("pull:manage")} {...(await call(branches.showMergeQueue))} />
    ),
    topics: repositoryTopics,
    isSameForRole: true,
    forms: { dequeue: submits(branches.removeFromMergeQueue) },
  }),

  repositoryPage({
    path: "/settings/branches",
    ability: "repository:settings",
    render: async ({ header, repository, call }) => {
      const listing = await call(branches.listBranchRules);
      return <BranchRulesPage header={header} defaultBranch={repository.defaultBranch} {...listing} />;
    },
    forms: {
      protect: creates(branches.protectBranch, "branch", ({ readNow }) => {
        return readNow(branches.listBranchRules).rules.map(({ branch }) => branch);
      }),
      edit: edits(branches.protectBranch, ({ readNow }, { branch }) => {
        return readNow(branches.listBranchRules).rules.find((rule) => rule.branch === branch);
      }),
      unprotect: submits(branches.unprotectBranch),
    },
  }),
];
