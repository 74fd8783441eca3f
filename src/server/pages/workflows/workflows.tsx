import { WorkflowSettingsPage } from "../../../../views/workflows/settings.tsx";
import { WorkflowsPage } from "../../../../views/workflows/workflows.tsx";
import { applyTemplate, listRepositoryTemplates } from "../../../operations/workflows/templates.ts";
import * as workflows from "../../../operations/workflows/workflows.ts";
import { submits } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";

export const WORKFLOW_PAGES: Page[] = [
  repositoryPage({
    path: "/workflows",
    ability: "workflow:read",
    render: async ({ app, header, repository, call, can }) => (
      <WorkflowsPage
        url={app.url}
        header={header}
        workflows={(await call(workflows.listWorkflows)).workflows}
        templates={can("repository:push") ? (await call(listRepositoryTemplates)).templates : []}
        defaultBranch={repository.defaultBranch}
        canDispatch={can("workflow:dispatch")}
      />
    ),
    forms: {
      dispatch: submits(workflows.dispatchWorkflow, ({ run }, { header }) => `${header.path}/run/${run.number}`),
      "apply-template": submits(applyTemplate, ({ commit }, { header }) => {
        return commit ? `${header.path}/commit/${commit}` : `${header.path}/workflows`;
      }),
      enable: submits(workflows.enableWorkflow),
      disable: submits(workflows.disableWorkflow),
    },
  }),

  repositoryPage({
    path: "/settings/workflows",
    ability: "repository:settings",
    render: async ({ header, call }) => (
      <WorkflowSettingsPage header={header} {...(await call(workflows.showRunSettings))} />
    ),
    forms: { update: submits(workflows.updateRunSettings) },
  }),
];
