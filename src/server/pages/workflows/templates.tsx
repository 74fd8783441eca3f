import type { VNode } from "preact";
import { OrganisationLayout } from "../../../../views/accounts/organisation.tsx";
import { AccountSettingsLayout } from "../../../../views/components/settings-layout.tsx";
import { OwnerTemplates, TEMPLATES_SECTION } from "../../../../views/workflows/templates.tsx";
import { showUser } from "../../../operations/accounts/account.ts";
import { deleteTemplate, listOwnerTemplates, publishTemplate } from "../../../operations/workflows/templates.ts";
import type { PageContext } from "../context.ts";
import { creates, edits, submits } from "../forms.ts";
import { type Page, page } from "../page.ts";

const FORMS = {
  add: creates(publishTemplate, "name", ({ readNow }, { owner }) => {
    return readNow(listOwnerTemplates, { owner }).templates.map(({ name }) => name);
  }),
  publish: edits(publishTemplate, ({ readNow }, { owner, name }) => {
    return readNow(listOwnerTemplates, { owner }).templates.find((template) => template.name === name);
  }),
  delete: submits(deleteTemplate),
};

async function templatesOf({ call }: PageContext, owner: string): Promise<VNode> {
  return <OwnerTemplates owner={owner} {...(await call(listOwnerTemplates, { owner }))} />;
}

export const TEMPLATE_PAGES: Page[] = [
  page({
    path: "/settings/templates",
    async render(context) {
      const templates = await templatesOf(context, (await context.call(showUser)).user.name);
      return <AccountSettingsLayout section={TEMPLATES_SECTION}>{templates}</AccountSettingsLayout>;
    },
    forms: FORMS,
  }),

  page({
    path: "/organisations/:organisation/templates",
    async render(context) {
      const owner = context.params.organisation ?? "";
      return (
        <OrganisationLayout name={owner} tab={TEMPLATES_SECTION}>
          <h1>{TEMPLATES_SECTION}</h1>
          {await templatesOf(context, owner)}
        </OrganisationLayout>
      );
    },
    forms: FORMS,
  }),
];
