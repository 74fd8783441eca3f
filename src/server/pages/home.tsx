import { HomePage } from "../../../views/pages/home.tsx";
import { NewRepositoryPage } from "../../../views/pages/new-repository.tsx";
import { showUser } from "../../operations/account.ts";
import { createRepository, listRepositories } from "../../operations/repositories.ts";
import { listRuns } from "../../operations/runs.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { page } from "./page.tsx";

export const HOME_PAGES: Route[] = [
  ...page({
    path: "/",
    render: async ({ app, actor, call }) => {
      const { repositories } = await call(listRepositories);
      const entries = repositories.map(async (repository) => {
        const { runs } = await call(listRuns, { owner: repository.owner, repo: repository.name, limit: 12 });
        return { repository, runs };
      });
      const needsPassword = actor.kind === "user" && !(await call(showUser)).user.has_password;
      return <HomePage url={app.url} entries={await Promise.all(entries)} needsPassword={needsPassword} />;
    },
  }),

  ...page({
    path: "/new",
    render: async ({ call }) => <NewRepositoryPage owner={(await call(showUser)).user.name} />,
    forms: { create: submits(createRepository, ({ repository }) => `/${repository.owner}/${repository.name}`) },
  }),
];
