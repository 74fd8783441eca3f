import { DeploymentsPage } from "../../../views/environments/deployments.tsx";
import { EnvironmentsPage } from "../../../views/environments/environments.tsx";
import * as environments from "../../operations/environments/environments.ts";
import { creates, edits, submits } from "./forms.ts";
import { type Page, repositoryPage, repositoryTopics } from "./page.ts";

export const ENVIRONMENT_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/environments",
    ability: "repository:settings",
    render: async ({ header, call }) => (
      <EnvironmentsPage header={header} {...(await call(environments.listEnvironments))} />
    ),
    forms: {
      create: creates(environments.saveEnvironment, "name", ({ readNow }) => {
        return readNow(environments.listEnvironments).environments.map(({ name }) => name);
      }),
      save: edits(environments.saveEnvironment, ({ readNow }, { name }) => {
        return readNow(environments.listEnvironments).environments.find((each) => each.name === name);
      }),
      delete: submits(environments.deleteEnvironment),
    },
  }),

  repositoryPage({
    path: "/deployments",
    ability: "workflow:read",
    render: async ({ header, query, call }) => (
      <DeploymentsPage header={header} filter={query} {...(await call(environments.listDeployments, query))} />
    ),
    topics: repositoryTopics,
    isSameForRole: true,
  }),
];
