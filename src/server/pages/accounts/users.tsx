import type { VNode } from "preact";
import { type MadeLink, UsersPage } from "../../../../views/accounts/users.tsx";
import { onlyAdministrator } from "../../../accounts/users.ts";
import { inviteNewcomer, listNewcomers, uninviteNewcomer } from "../../../operations/accounts/invitations.ts";
import { renameUser } from "../../../operations/accounts/renaming.ts";
import { clearSecondFactor, listUsers, makeResetLink, updateUser } from "../../../operations/accounts/users.ts";
import type { PageContext } from "../context.ts";
import { submits } from "../forms.ts";
import { type Page, page } from "../page.ts";

async function renderUsers({ app, call, query }: PageContext, made?: MadeLink): Promise<VNode> {
  return (
    <UsersPage
      {...(await call(listUsers, query))}
      {...(await call(listNewcomers))}
      q={query.q}
      made={made}
      onlyAdmin={onlyAdministrator(app.db)}
    />
  );
}

export const USER_PAGES: Page[] = [
  page({
    path: "/instance/users",
    render: (context) => renderUsers(context),
    forms: {
      invite: submits(inviteNewcomer, (made, context) => renderUsers(context, made)),
      uninvite: submits(uninviteNewcomer),
      update: submits(updateUser),
      rename: submits(renameUser),
      "reset-link": submits(makeResetLink, (made, context) => renderUsers(context, made)),
      "clear-factor": submits(clearSecondFactor),
    },
  }),
];
