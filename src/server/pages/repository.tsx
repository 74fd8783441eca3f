import { EmptyRepositoryPage } from "../../../views/pages/empty-repository.tsx";
import { RepositorySettingsPage } from "../../../views/pages/repository-settings.tsx";
import { showRepository, updateRepository } from "../../operations/repositories.ts";
import { redirect } from "../http/responses.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { repositoryPage } from "./page.tsx";

export const REPOSITORY_PAGES: Route[] = [
  ...repositoryPage({
    path: "",
    ability: "repository:see",
    render: ({ app, repository, header }) => {
      if (repository.pushedAt !== null) return redirect(`${header.path}/runs`);
      return <EmptyRepositoryPage header={header} url={app.url + header.path} />;
    },
  }),

  ...repositoryPage({
    path: "/settings",
    ability: "repository:settings",
    render: async ({ header, call }) => <RepositorySettingsPage header={header} {...(await call(showRepository))} />,
    forms: { update: submits(updateRepository) },
  }),
];
