// What runs leave behind, and what they were given.

import type { VNode } from "preact";
import { ArtifactsCard, ArtifactsPage } from "../../../views/artifacts/artifacts.tsx";
import { CachesPage } from "../../../views/caches/caches.tsx";
import { ResolvedActions, TokenPermissions } from "../../../views/runs/trust.tsx";
import * as artifacts from "../../operations/artifacts/artifacts.ts";
import * as caches from "../../operations/caches/caches.ts";
import { listRunActions, showJobPermissions } from "../../operations/runs/trust.ts";
import { downloadResponse } from "../http/responses.ts";
import type { RepositoryPageContext } from "./context.ts";
import { submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

/** For the run's page: its artifacts, the token of the job that is shown, and the commits of its actions. */
export async function runResources(
  { call, header, query }: RepositoryPageContext,
  { number, attempt }: { number: number; attempt: number },
  job?: { id: number; kind: string },
): Promise<VNode> {
  const listing = await call(artifacts.listRunArtifacts, { number, attempt });
  return (
    <>
      <ArtifactsCard listing={listing} runPath={`${header.path}/run/${number}`} attempt={query.attempt} />
      {job?.kind === "steps" && <TokenPermissions {...(await call(showJobPermissions, { job: job.id }))} />}
      <ResolvedActions {...(await call(listRunActions, { number }))} />
    </>
  );
}

export const RUN_RESOURCE_PAGES: Page[] = [
  repositoryPage({
    path: "/run/:number/artifacts",
    ability: "workflow:read",
    render: async ({ header, params, query, call, can }) => (
      <ArtifactsPage
        header={header}
        number={params.number ?? ""}
        listing={await call(artifacts.listRunArtifacts, query)}
        attempt={query.attempt}
        q={query.q}
        canDelete={can("workflow:control")}
      />
    ),
    forms: { delete: submits(artifacts.deleteArtifact) },
  }),

  repositoryPage({
    path: "/run/:number/artifacts.tar",
    ability: "workflow:read",
    render: async ({ call, query }) => downloadResponse(await call(artifacts.archiveRunArtifacts, query)),
  }),

  repositoryPage({
    path: "/actions/runs/:id/artifacts/:artifact",
    ability: "workflow:read",
    render: async ({ call }) => downloadResponse(await call(artifacts.downloadArtifact)),
  }),

  repositoryPage({
    path: "/settings/caches",
    ability: "workflow:control",
    render: async ({ header, query, call }) => (
      <CachesPage header={header} query={query} {...(await call(caches.listCaches, query))} />
    ),
    forms: { delete: submits(caches.deleteCaches) },
  }),
];
