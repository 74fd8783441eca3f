import { ArtifactsPage } from "../../../views/artifacts/artifacts.tsx";
import * as artifacts from "../../operations/artifacts/artifacts.ts";
import { downloadResponse } from "../http/responses.ts";
import { submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

export const ARTIFACT_PAGES: Page[] = [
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
];
