// The `workflow_run` event: one workflow following another.

import { findAccount } from "../../accounts/accounts.ts";
import type { JsonObject } from "../../common/json.ts";
import { isoTime } from "../../common/time.ts";
import { type Repository, requireRepository } from "../../forge/repositories.ts";
import { shortName } from "../../git/refs.ts";
import { githubRepository } from "../../github/repositories.ts";
import { githubUser } from "../../github/users.ts";
import { GITHUB_RESULTS, isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { DELETED_FORK, headRepositoryOf } from "../records/fork-origin.ts";
import { inputOf, type Run, runById, runPath } from "../records/runs.ts";
import { offerToDefaultBranch } from "./offer.ts";

export async function dispatchWorkflowRun(app: App, event: Event<"run.transitioned">): Promise<void> {
  const current = runById(app.db, event.runId);
  const type = activityType(event);
  // Such a run starts no other, so that no two workflows can start each other for ever.
  if (!current || !type || current.event === "workflow_run") return;

  const run = { ...current, state: event.to, attempt: event.attempt };
  const repository = requireRepository(app.db, run.repositoryId);
  const described = runPayload(app, repository, run);
  await offerToDefaultBranch(app, {
    repository,
    event: "workflow_run",
    cause: `workflow_run ${run.id} ${run.attempt} ${type}`,
    title: run.title,
    parent: run,
    sender: { id: inputOf(app.db, run).actorId, name: run.actor, isJob: false },
    payload: {
      action: type,
      workflow_run: { ...described, head_repository: described.head_repository ?? DELETED_FORK },
      workflow: { id: run.workflowId, name: run.workflowName, path: described.path },
    },
    facts: { type, workflow: run.workflowName, branch: run.branch ?? shortName(run.ref) },
  });
}

function activityType({ from, to, attempt }: Event<"run.transitioned">): string | undefined {
  if (isFinished(to)) return "completed";
  if (to === "running") return "in_progress";
  return from === null && attempt === 1 ? "requested" : undefined;
}

/** A run in GitHub's shape. */
export function runPayload(app: App, repository: Repository, run: Run): JsonObject {
  const { sources, actorId, payload } = inputOf(app.db, run);
  const api = `${app.url}/api/v3/repos/${repository.fullName}/actions/runs/${run.id}`;
  const unfinished = run.state === "running" || run.state === "cancelling" ? "in_progress" : run.state;
  const actor = { id: actorId, name: run.actor };
  const pull = payload.pull_request;
  const head = headRepositoryOf(app.db, run);
  return {
    id: run.id,
    name: run.workflowName,
    display_title: run.title,
    path: sources[0]?.path,
    workflow_id: run.workflowId,
    run_number: run.number,
    run_attempt: run.attempt,
    event: run.event,
    status: isFinished(run.state) ? "completed" : unfinished,
    conclusion: isFinished(run.state) ? GITHUB_RESULTS[run.state] : null,
    head_branch: run.branch ?? shortName(run.ref),
    head_sha: run.sha,
    head_commit: payload.head_commit ?? { id: run.sha },
    pull_requests: pull && run.isTrusted ? [pull] : [],
    actor: githubUser(app.url, actor),
    triggering_actor: githubUser(app.url, findAccount(app.db, run.attemptActor) ?? actor),
    repository: githubRepository(app.url, repository),
    head_repository: head ? githubRepository(app.url, head) : null,
    created_at: isoTime(run.createdAt),
    run_started_at: isoTime(run.queuedAt),
    updated_at: isoTime(run.finishedAt ?? run.startedAt ?? run.queuedAt),
    url: api,
    jobs_url: `${api}/jobs`,
    artifacts_url: `${api}/artifacts`,
    html_url: app.url + runPath(repository, run),
  };
}
