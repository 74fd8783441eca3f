import { HomePage, ProfilePage } from "../../../views/pages/home.tsx";
import { NewMirrorPage, NewRepositoryPage } from "../../../views/pages/new-repository.tsx";
import type { RepositoryListing } from "../../../views/pages/repository-list.tsx";
import { createMirror } from "../../operations/hosting/mirrors.ts";
import { createRepository, listRepositories } from "../../operations/hosting/repositories.ts";
import { listOwnOrganisations, showProfile } from "../../operations/people/organisations.ts";
import { showSecurity } from "../../operations/people/security.ts";
import { listRuns } from "../../operations/runs/runs.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { page } from "./page.tsx";
import { addressOf, possibleOwners } from "./repository.tsx";
import type { Visit } from "./visit.ts";

/** On a profile, the path's `owner` narrows the list. */
async function repositoriesWithRuns({ app, actor, query, call }: Visit): Promise<RepositoryListing> {
  const { repositories, next } = await call(listRepositories, { cursor: query.cursor });
  const entries = repositories.map(async (repository) => {
    const { runs } = await listRuns.call(app, actor, { owner: repository.owner, repo: repository.name, limit: 12 });
    return { repository, runs };
  });
  return { entries: await Promise.all(entries), next };
}

export const HOME_PAGES: Route[] = [
  ...page({
    path: "/",
    render: async (visit) => {
      const { app, actor, call } = visit;
      const listing = await repositoriesWithRuns(visit);
      if (actor.kind !== "user") return <HomePage url={app.url} listing={listing} />;
      const { has_password, has_identity } = await call(showSecurity);
      const { invitations } = await call(listOwnOrganisations);
      const needsPassword = !has_password && !has_identity;
      return <HomePage url={app.url} listing={listing} needsPassword={needsPassword} invitations={invitations} />;
    },
  }),

  ...page({
    path: "/:owner",
    render: async (visit) => {
      const { actor, call } = visit;
      const { profile } = await call(showProfile);
      const { organisations = [] } = actor.kind === "user" ? await call(listOwnOrganisations) : {};
      const isMember = organisations.some(({ name }) => name === profile.name);
      return <ProfilePage profile={profile} listing={await repositoriesWithRuns(visit)} isMember={isMember} />;
    },
  }),

  ...page({
    path: "/new",
    render: async (visit) => <NewRepositoryPage owners={await possibleOwners(visit)} />,
    forms: { create: submits(createRepository, addressOf) },
  }),

  ...page({
    path: "/new/mirror",
    render: async (visit) => <NewMirrorPage owners={await possibleOwners(visit)} />,
    forms: { create: submits(createMirror, addressOf) },
  }),
];
