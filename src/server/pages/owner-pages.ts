// Settings that a user has under /settings, and an organisation under /organisations/NAME.
import type { VNode } from "preact";
import type { SettingsOwner } from "../../../views/components/owner-layout.tsx";
import { showUser } from "../../operations/accounts/account.ts";
import { showProfile } from "../../operations/accounts/organisations.ts";
import type { PageContext } from "./context.ts";
import type { FormHandler } from "./forms.ts";
import { type Page, page } from "./page.ts";

type OwnerPage = {
  render: (context: PageContext, owner: SettingsOwner) => Promise<VNode>;
  forms: Record<string, FormHandler>;
};

export async function settingsOwner({ call }: PageContext, owner: string): Promise<SettingsOwner> {
  return (await call(showProfile, { owner })).profile;
}

export function ownerPages(section: string, { render, forms }: OwnerPage): Page[] {
  return [`/settings/${section}`, `/organisations/:organisation/${section}`].map((path) =>
    page({
      path,
      async render(context) {
        const name = context.params.organisation ?? (await context.call(showUser)).user.name;
        return render(context, await settingsOwner(context, name));
      },
      forms,
    }),
  );
}
