import type { RequestingRun } from "../../actions/resolve.ts";
import { requireRepository } from "../../forge/repositories.ts";
import type { ActionRequest } from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import type { Job } from "../records/jobs.ts";
import { inputOf, runById } from "../records/runs.ts";

/** A `uses:` that is not inside an action was written by the owner of the job's workflow file, called or not. */
export function actionOfJob(
  app: App,
  { runId, repositoryId, source }: Job,
  action: ActionRequest,
): [RequestingRun, ActionRequest] {
  const repository = requireRepository(app.db, repositoryId);
  const isTrusted = runById(app.db, runId)?.isTrusted === 1;
  const { sources } = inputOf(app.db, { id: runId });
  const [workflowOwner] = sources[source]?.repository.split("/") ?? [];
  return [
    { runId, repository, isTrusted, locks: { own: sources[source]?.lock, callers: sources[0]?.lock } },
    { ...action, written_by: action.written_by ?? workflowOwner },
  ];
}
