import { InstanceInsightPage, RepositoryInsightPage } from "../../../views/insight/insight.tsx";
import { showInstanceInsight, showRepositoryInsight } from "../../operations/insight/insight.ts";
import { listWorkflows } from "../../operations/workflows/workflows.ts";
import { type Page, page, repositoryPage } from "./page.ts";

export const INSIGHT_PAGES: Page[] = [
  repositoryPage({
    path: "/insight",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const [report, { workflows }] = await Promise.all([call(showRepositoryInsight, query), call(listWorkflows)]);
      return <RepositoryInsightPage header={header} report={report} workflows={workflows} chosen={query.workflow} />;
    },
  }),

  page({
    path: "/instance/insight",
    render: async ({ query, call }) => <InstanceInsightPage report={await call(showInstanceInsight, query)} />,
  }),
];
