import { RepositorySettingsPage } from "../../../views/pages/repository-settings.tsx";
import { showRepository, updateRepository } from "../../operations/repositories.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { repositoryPage } from "./page.tsx";

export const REPOSITORY_PAGES: Route[] = [
  ...repositoryPage({
    path: "/settings",
    ability: "repository:settings",
    render: async ({ header, call }) => <RepositorySettingsPage header={header} {...(await call(showRepository))} />,
    forms: { update: submits(updateRepository) },
  }),
];
