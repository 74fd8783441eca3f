import type { VNode } from "preact";
import { type MadeLink, UsersPage } from "../../../../views/people/users.tsx";
import { inviteNewcomer, listNewcomers, uninviteNewcomer } from "../../../operations/people/invitations.ts";
import { clearSecondFactor, listUsers, makeResetLink, updateUser } from "../../../operations/people/users.ts";
import type { Route } from "../../http/route.ts";
import { submits } from "../forms.ts";
import { page } from "../page.tsx";
import type { Visit } from "../visit.ts";

async function renderUsers({ call, query }: Visit, made?: MadeLink): Promise<VNode> {
  return <UsersPage {...(await call(listUsers, query))} {...(await call(listNewcomers))} q={query.q} made={made} />;
}

export const USER_PAGES: Route[] = page({
  path: "/instance/users",
  render: (visit) => renderUsers(visit),
  forms: {
    invite: submits(inviteNewcomer, (made, visit) => renderUsers(visit, made)),
    uninvite: submits(uninviteNewcomer),
    update: submits(updateUser),
    "reset-link": submits(makeResetLink, (made, visit) => renderUsers(visit, made)),
    "clear-factor": submits(clearSecondFactor),
  },
});
