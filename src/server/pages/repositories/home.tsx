import { HomePage, ProfilePage } from "../../../../views/repositories/home.tsx";
import type { RepositoryListing } from "../../../../views/repositories/list.tsx";
import { NewMirrorPage, NewRepositoryPage } from "../../../../views/repositories/new.tsx";
import { isBotName } from "../../../accounts/bots.ts";
import { listOwnOrganisations, showProfile } from "../../../operations/accounts/organisations.ts";
import { showSecurity } from "../../../operations/accounts/security.ts";
import { showAttention } from "../../../operations/notifications/attention.ts";
import { createMirror } from "../../../operations/repositories/mirrors.ts";
import { createRepository, listRepositories } from "../../../operations/repositories/repositories.ts";
import { renderBot } from "../bots.tsx";
import type { PageContext } from "../context.ts";
import { submits } from "../forms.ts";
import { type Page, page } from "../page.ts";
import { addressOf, possibleOwners } from "./settings.tsx";

/** On a profile, the path's `owner` narrows the list. */
async function repositoriesWithRuns({ query, call }: PageContext): Promise<RepositoryListing> {
  const { repositories, next } = await call(listRepositories, { cursor: query.cursor, runs: 12 });
  return { entries: repositories.map(({ runs = [], ...repository }) => ({ repository, runs })), next };
}

export const HOME_PAGES: Page[] = [
  page({
    path: "/",
    render: async (context) => {
      const { app, actor, call } = context;
      const listing = await repositoriesWithRuns(context);
      if (actor.kind !== "user") return <HomePage url={app.url} listing={listing} />;
      const { has_password, has_identity } = await call(showSecurity);
      const { invitations } = await call(listOwnOrganisations);
      const attention = context.query.cursor ? undefined : await call(showAttention);
      const needsPassword = !has_password && !has_identity;
      return (
        <HomePage
          url={app.url}
          listing={listing}
          needsPassword={needsPassword}
          invitations={invitations}
          attention={attention}
        />
      );
    },
  }),

  page({
    path: "/:owner",
    render: async (context) => {
      const {
        actor,
        call,
        params: { owner = "" },
      } = context;
      if (isBotName(owner)) return renderBot(context, owner);
      const { profile } = await call(showProfile);
      const { organisations = [] } = actor.kind === "user" ? await call(listOwnOrganisations) : {};
      const role = organisations.find(({ name }) => name === profile.name)?.role;
      return <ProfilePage profile={profile} listing={await repositoriesWithRuns(context)} memberRole={role} />;
    },
  }),

  page({
    path: "/new",
    render: async (context) => <NewRepositoryPage owners={await possibleOwners(context)} />,
    forms: { create: submits(createRepository, addressOf) },
  }),

  page({
    path: "/new/mirror",
    render: async (context) => <NewMirrorPage owners={await possibleOwners(context)} />,
    forms: { create: submits(createMirror, addressOf) },
  }),
];
