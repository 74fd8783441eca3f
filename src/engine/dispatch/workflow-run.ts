import type { JsonObject } from "../../common/json.ts";
import { type Repository, requireRepository } from "../../forge/repositories.ts";
import { shortName } from "../../git/refs.ts";
import { githubRun, githubWorkflow } from "../../github/runs.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { fullDetailsOf } from "../reading/run-details.ts";
import { DELETED_FORK } from "../records/fork-origin.ts";
import { inputOf, type Run, runById } from "../records/runs.ts";
import { hasListener, offerToDefaultBranch } from "./offer.ts";
import { listWorkflows } from "./workflows.ts";

export async function dispatchWorkflowRun(app: App, event: Event<"run.transitioned">): Promise<void> {
  const current = runById(app.db, event.runId);
  const type = activityType(event);
  // Such a run starts no other, so that no two workflows can start each other for ever.
  if (!current || !type || current.event === "workflow_run") return;

  const run = { ...current, state: event.to, attempt: event.attempt };
  const repository = requireRepository(app.db, run.repositoryId);
  if (!hasListener(app, repository, "workflow_run")) return;
  const payload = await describeRunEvent(app, repository, run, type);
  await offerToDefaultBranch(app, {
    repository,
    event: "workflow_run",
    cause: `workflow_run ${run.id} ${run.attempt} ${type}`,
    title: run.title,
    parent: run,
    sender: { id: inputOf(app.db, run).actorId, name: run.actor, isJob: false },
    payload,
    facts: { type, workflow: run.workflowName, branch: run.branch ?? shortName(run.ref) },
  });
}

export async function describeRunEvent(
  app: App,
  repository: Repository,
  run: Run,
  action: string,
): Promise<JsonObject> {
  const described = githubRun(app.url, repository, await fullDetailsOf(app, repository, run));
  const workflow = listWorkflows(app.db, repository.id).find(({ id }) => id === run.workflowId);
  return {
    action,
    workflow_run: { ...described, head_repository: described.head_repository ?? DELETED_FORK },
    workflow: workflow ? githubWorkflow(app.url, repository, workflow) : null,
  };
}

export function activityType({ from, to, attempt }: Event<"run.transitioned">): string | undefined {
  if (isFinished(to)) return "completed";
  if (to === "running") return "in_progress";
  return from === null && attempt === 1 ? "requested" : undefined;
}
