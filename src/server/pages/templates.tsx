import type { VNode } from "preact";
import { OwnerTemplates, TEMPLATES_SECTION } from "../../../views/clients/templates.tsx";
import { AccountSettingsLayout } from "../../../views/components/settings-layout.tsx";
import { OrganisationLayout } from "../../../views/people/organisation.tsx";
import { showUser } from "../../operations/people/account.ts";
import { deleteTemplate, listOwnerTemplates, publishTemplate } from "../../operations/workflows/templates.ts";
import type { Route } from "../http/route.ts";
import { creates, submits } from "./forms.ts";
import { page } from "./page.tsx";
import type { Visit } from "./visit.ts";

const FORMS = {
  add: creates(publishTemplate, "name", async ({ call }, { owner }) => {
    return (await call(listOwnerTemplates, { owner })).templates.map(({ name }) => name);
  }),
  publish: submits(publishTemplate),
  delete: submits(deleteTemplate),
};

async function templatesOf({ call }: Visit, owner: string): Promise<VNode> {
  return <OwnerTemplates owner={owner} {...(await call(listOwnerTemplates, { owner }))} />;
}

export const TEMPLATE_PAGES: Route[] = [
  ...page({
    path: "/settings/templates",
    async render(visit) {
      const templates = await templatesOf(visit, (await visit.call(showUser)).user.name);
      return <AccountSettingsLayout section={TEMPLATES_SECTION}>{templates}</AccountSettingsLayout>;
    },
    forms: FORMS,
  }),

  ...page({
    path: "/organisations/:organisation/templates",
    async render(visit) {
      const owner = visit.params.organisation ?? "";
      return (
        <OrganisationLayout name={owner} tab={TEMPLATES_SECTION}>
          <h1>{TEMPLATES_SECTION}</h1>
          {await templatesOf(visit, owner)}
        </OrganisationLayout>
      );
    },
    forms: FORMS,
  }),
];
