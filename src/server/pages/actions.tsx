import { ActionPolicyPage, MirrorsPage } from "../../../views/actions/action-sources.tsx";
import { requireAccount } from "../../accounts/accounts.ts";
import { can } from "../../forge/access.ts";
import * as sources from "../../operations/actions/action-sources.ts";
import { edits, submits } from "./forms.ts";
import { type Page, page, repositoryPage } from "./page.ts";

export const ACTION_SOURCE_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/actions",
    ability: "repository:settings",
    render: async ({ app, actor, header, call }) => {
      const canEdit = can(app.db, actor, requireAccount(app.db, header.owner), "owner:manage");
      return <ActionPolicyPage header={header} canEdit={canEdit} {...(await call(sources.showActionPolicy))} />;
    },
    forms: { update: edits(sources.updateActionPolicy, ({ readNow }) => readNow(sources.showActionPolicy).owner) },
  }),

  page({
    path: "/instance/actions",
    render: async ({ call }) => <MirrorsPage {...(await call(sources.listActionMirrors))} />,
    forms: { refresh: submits(sources.refreshActionMirrors), accept: submits(sources.acceptMovedTag) },
  }),
];
