import { OwnerWorkflowSettingsPage, WorkflowSettingsPage } from "../../../../views/workflows/settings.tsx";
import { WorkflowsPage } from "../../../../views/workflows/workflows.tsx";
import { showOwnerRunSettings, updateOwnerRunSettings } from "../../../operations/workflows/owner-settings.ts";
import { applyTemplate, listRepositoryTemplates } from "../../../operations/workflows/templates.ts";
import * as workflows from "../../../operations/workflows/workflows.ts";
import { edits, submits } from "../forms.ts";
import { ownerPages } from "../owner-pages.ts";
import { type Page, repositoryPage } from "../page.ts";
import { chosenRef, dispatch } from "./dispatch.ts";

export const WORKFLOW_PAGES: Page[] = [
  ...ownerPages("workflows", {
    render: async ({ call }, owner) => (
      <OwnerWorkflowSettingsPage owner={owner} {...(await call(showOwnerRunSettings, { owner: owner.name }))} />
    ),
    forms: {
      update: edits(
        updateOwnerRunSettings,
        ({ readNow }, { owner }) => readNow(showOwnerRunSettings, { owner }).settings,
      ),
    },
  }),

  repositoryPage({
    path: "/workflows",
    ability: "workflow:read",
    render: async (context) => {
      const { app, header, repository, call, can } = context;
      return (
        <WorkflowsPage
          url={app.url}
          header={header}
          workflows={(await call(workflows.listWorkflows)).workflows}
          templates={can("repository:push") ? (await call(listRepositoryTemplates)).templates : []}
          defaultBranch={repository.defaultBranch}
          canDispatch={can("workflow:dispatch")}
          canFollow={context.actor.kind === "user" ? can("workflow:follow") : !repository.isArchived}
          chosen={await chosenRef(context)}
        />
      );
    },
    forms: {
      dispatch,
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
    forms: { update: edits(workflows.updateRunSettings, ({ readNow }) => readNow(workflows.showRunSettings).settings) },
  }),
];
