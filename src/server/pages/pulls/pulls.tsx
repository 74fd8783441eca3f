// The pages about all of a repository's pull requests: their list, their queue, and the rules that they have to meet.

import { ListPage } from "../../../../views/issues/list.tsx";
import { BranchRulesPage } from "../../../../views/pulls/branch-rules.tsx";
import { NewPullPage } from "../../../../views/pulls/new-pull.tsx";
import { QueuePage } from "../../../../views/pulls/queue.tsx";
import { listLabels } from "../../../operations/issues/issues.ts";
import * as branches from "../../../operations/pulls/protection.ts";
import { listPulls, openPull, prepareProposal } from "../../../operations/pulls/pulls.ts";
import { creates, submits } from "../forms.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";

export const PULLS_PAGES: Page[] = [
  repositoryPage({
    path: "/pulls",
    ability: "pull:read",
    render: async ({ header, query, call }) => {
      const [{ pulls, next }, { labels }] = await Promise.all([call(listPulls, query), call(listLabels)]);
      return <ListPage header={header} kind="pull" items={pulls} next={next} filter={query} labels={labels} />;
    },
  }),

  repositoryPage({
    path: "/pulls/new",
    ability: "pull:take-part",
    render: async ({ header, repository, query, call }) => {
      const { head, base = repository.defaultBranch } = query;
      return <NewPullPage header={header} head={head} base={base} {...(await call(prepareProposal, { head }))} />;
    },
    forms: { open: submits(openPull, ({ pull }, { header }) => `${header.path}/pull/${pull.number}`) },
  }),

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
      protect: creates(branches.protectBranch, "branch", async ({ call }) => {
        return (await call(branches.listBranchRules)).rules.map(({ branch }) => branch);
      }),
      edit: submits(branches.protectBranch),
      unprotect: submits(branches.unprotectBranch),
    },
  }),
];
