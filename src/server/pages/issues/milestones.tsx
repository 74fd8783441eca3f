import { MilestonePage, MilestonesPage, savedMilestone } from "../../../../views/issues/milestones.tsx";
import { listIssues } from "../../../operations/issues/issues.ts";
import * as milestones from "../../../operations/issues/milestones.ts";
import { summariseEither } from "../../../operations/issues/shapes.ts";
import { RECORD } from "../../../operations/records.ts";
import { edits, submits } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";

export const MILESTONE_PAGES: Page[] = [
  repositoryPage({
    path: "/milestones",
    ability: "issue:read",
    render: async ({ header, query, call, can }) => {
      const listing = await call(milestones.listMilestones, query);
      return (
        <MilestonesPage header={header} state={query.state ?? "open"} canManage={can("issue:manage")} {...listing} />
      );
    },
    forms: { create: submits(milestones.createMilestone, (_, { header }) => `${header.path}/milestones`) },
  }),

  repositoryPage({
    path: "/milestone/:number",
    ability: "issue:read",
    render: async (context) => {
      const { header, query, call, can } = context;
      const { milestone } = await call(milestones.showMilestone);
      const found = await call(listIssues, { ...query, milestone: milestone.title, with_pulls: true });
      return (
        <MilestonePage
          header={header}
          milestone={milestone}
          state={query.state ?? "open"}
          items={found[RECORD].map((issue) => summariseEither(context, issue))}
          next={found.next}
          canManage={can("issue:manage")}
        />
      );
    },
    forms: {
      edit: edits(milestones.updateMilestone, ({ readNow }) =>
        savedMilestone(readNow(milestones.showMilestone).milestone),
      ),
      state: submits(milestones.updateMilestone),
      delete: submits(milestones.deleteMilestone, (_, { header }) => `${header.path}/milestones`),
    },
  }),
];
