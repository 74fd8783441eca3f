import { MembersPage, onlyOwner, TeamsPage } from "../../../../views/accounts/organisation.tsx";
import { OwnOrganisationsPage } from "../../../../views/accounts/own-organisations.tsx";
import { OrganisationSettingsPage } from "../../../../views/accounts/rename.tsx";
import { refuse } from "../../../common/refusal.ts";
import { answerInvitation, inviteMember, withdrawInvitation } from "../../../operations/accounts/invitations.ts";
import * as organisations from "../../../operations/accounts/organisations.ts";
import { renameOrganisation } from "../../../operations/accounts/renaming.ts";
import * as teams from "../../../operations/accounts/teams.ts";
import { submits } from "../forms.ts";
import { type Page, page } from "../page.ts";

export const ORGANISATION_PAGES: Page[] = [
  page({
    path: "/settings/organisations",
    render: async ({ call, readNow }) => {
      const own = await call(organisations.listOwnOrganisations);
      const ownedAlone = own.organisations.filter(({ name, role }) => {
        return (
          role === "owner" && onlyOwner(readNow(organisations.showOrganisation, { organisation: name }).organisation)
        );
      });
      return <OwnOrganisationsPage {...own} ownedAlone={ownedAlone.map(({ name }) => name)} />;
    },
    forms: {
      create: submits(
        organisations.createOrganisation,
        ({ organisation }) => `/organisations/${organisation.name}/members`,
      ),
      answer: submits(answerInvitation),
      leave: submits(organisations.removeMember),
    },
  }),

  page({
    path: "/organisations/:organisation/members",
    render: async ({ call }) => <MembersPage {...(await call(organisations.showOrganisation))} />,
    forms: {
      invite: submits(inviteMember),
      withdraw: submits(withdrawInvitation),
      role: submits(organisations.changeMemberRole),
      remove: submits(organisations.removeMember),
    },
  }),

  page({
    path: "/organisations/:organisation/settings",
    render: async ({ call }) => {
      const { name, can_manage } = (await call(organisations.showOrganisation)).organisation;
      if (!can_manage) refuse("forbidden", `Only an owner of ${name} can change its settings.`);
      return <OrganisationSettingsPage name={name} />;
    },
    forms: { rename: submits(renameOrganisation, ({ name }) => `/organisations/${name}/settings`) },
  }),

  page({
    path: "/organisations/:organisation/teams",
    render: async ({ call }) => <TeamsPage {...(await call(organisations.showOrganisation))} />,
    forms: {
      create: submits(teams.createTeam),
      delete: submits(teams.deleteTeam),
      add: submits(teams.addTeamMember),
      remove: submits(teams.removeTeamMember),
    },
  }),
];
