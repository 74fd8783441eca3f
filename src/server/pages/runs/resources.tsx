import type { VNode } from "preact";
import { ArtifactsCard } from "../../../../views/artifacts/artifacts.tsx";
import { ResolvedActions, TokenPermissions } from "../../../../views/runs/trust.tsx";
import * as artifacts from "../../../operations/artifacts/artifacts.ts";
import { listRunActions, showJobPermissions } from "../../../operations/runs/trust.ts";
import type { RepositoryPageContext } from "../context.ts";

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
