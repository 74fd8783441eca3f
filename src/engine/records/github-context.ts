import type { JsonObject } from "../../common/json.ts";
import type { Repository } from "../../forge/repositories.ts";
import { shortName, tagOf } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { Run, RunInput } from "./runs.ts";

type RunIdentity = Pick<
  Run,
  "id" | "number" | "attempt" | "workflowName" | "event" | "ref" | "sha" | "actor" | "attemptActor" | "isTrusted"
>;

/** The part of the `github` context that is the same for every job of a run. */
export function githubContext(
  { url, settings }: App,
  repository: Repository,
  run: RunIdentity,
  input: RunInput,
): JsonObject {
  const [source] = input.sources;
  return {
    actor: run.actor,
    actor_id: String(input.actorId),
    api_url: `${url}/api/v3`,
    base_ref: input.baseRef ?? "",
    event: input.payload,
    event_name: run.event,
    graphql_url: `${url}/api/graphql`,
    head_ref: input.headRef ?? "",
    ref: run.ref,
    ref_name: shortName(run.ref),
    ref_protected: input.isRefProtected ?? false,
    ref_type: tagOf(run.ref) ? "tag" : "branch",
    repository: repository.fullName,
    repository_id: String(repository.id),
    repository_owner: repository.owner,
    repository_owner_id: String(repository.ownerId),
    repository_visibility: repository.isPrivate ? "private" : "public",
    repositoryUrl: `${url}/${repository.fullName}.git`,
    retention_days: String(settings.artifact_retention_days),
    run_attempt: String(run.attempt),
    run_id: String(run.id),
    run_number: String(run.number),
    secret_source: run.isTrusted ? "Actions" : "None",
    server_url: url,
    sha: input.checkoutSha ?? run.sha,
    triggering_actor: run.attemptActor,
    workflow: run.workflowName,
    workflow_ref: `${source?.repository}/${source?.path}@${source?.ref}`,
    workflow_sha: source?.sha,
  };
}
