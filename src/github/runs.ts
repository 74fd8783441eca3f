import type { WorkflowRow } from "../engine/dispatch/workflows.ts";
import type { RunDetails } from "../engine/reading/run-details.ts";
import type { Job } from "../engine/records/jobs.ts";
import type { Run } from "../engine/records/runs.ts";
import type { Repository } from "../forge/repositories.ts";
import { shortName } from "../git/refs.ts";
import type { StepRow } from "../results/steps.ts";
import { nodeId } from "./node-ids.ts";
import { githubPullPointer } from "./pulls.ts";
import { apiUrl, githubRepository, webUrl } from "./repositories.ts";
import { githubProgress } from "./states.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

type Shape = Rest<"workflow-run">;
/** GitHub's description leaves out the null that it sends for a deleted fork. */
type WorkflowRun = Omit<Shape, "head_repository"> & { head_repository: Shape["head_repository"] | null };

export function githubRun(url: string, repository: Repository, run: RunDetails): WorkflowRun {
  const api = apiUrl(url, repository, `actions/runs/${run.id}`);
  const actor = { id: run.actorId, name: run.actor };
  const attemptActor = run.attemptActorId === null ? actor : { id: run.attemptActorId, name: run.attemptActor };
  const { status, conclusion } = githubProgress(run.state);
  return {
    id: run.id,
    node_id: nodeId("WorkflowRun", repository.id, run.id),
    check_suite_id: run.id,
    check_suite_node_id: nodeId("CheckSuite", repository.id, run.id),
    name: run.workflowName,
    display_title: run.title,
    path: run.path,
    workflow_id: run.workflowId,
    run_number: run.number,
    run_attempt: run.attempt,
    event: run.event,
    status,
    conclusion,
    head_branch: run.branch ?? shortName(run.ref),
    head_sha: run.sha,
    head_commit: run.headCommit,
    pull_requests: run.pulls.map((pull) => githubPullPointer(url, repository, pull)),
    actor: githubUser(url, actor),
    triggering_actor: githubUser(url, attemptActor),
    repository: githubRepository(url, repository),
    head_repository: run.headRepository ? githubRepository(url, run.headRepository) : null,
    created_at: githubTime(run.createdAt),
    run_started_at: githubTime(run.queuedAt),
    updated_at: githubTime(run.finishedAt ?? run.startedAt ?? run.queuedAt),
    url: api,
    jobs_url: `${api}/jobs`,
    artifacts_url: `${api}/artifacts`,
    logs_url: `${api}/logs`,
    cancel_url: `${api}/cancel`,
    rerun_url: `${api}/rerun`,
    previous_attempt_url: run.attempt > 1 ? `${api}/attempts/${run.attempt - 1}` : null,
    check_suite_url: apiUrl(url, repository, `check-suites/${run.id}`),
    workflow_url: apiUrl(url, repository, `actions/workflows/${run.workflowId}`),
    html_url: webUrl(url, repository, `run/${run.number}`),
  };
}

type Step = NonNullable<Rest<"job">["steps"]>[number];

export function githubJob(url: string, repository: Repository, run: Run, job: Job & { steps: StepRow[] }): Rest<"job"> {
  const { status, conclusion } = githubProgress(job.state);
  return {
    id: job.id,
    node_id: nodeId("CheckRun", repository.id, job.id),
    name: job.name,
    labels: job.plan?.steps?.demand.labels ?? [],
    steps: job.steps.map(githubStep),
    status,
    conclusion,
    run_id: run.id,
    workflow_name: run.workflowName,
    head_sha: run.sha,
    head_branch: run.branch ?? shortName(run.ref),
    run_attempt: job.runAttempt,
    runner_id: job.runnerId,
    runner_name: job.runnerName,
    runner_group_id: null,
    runner_group_name: job.pool,
    run_url: apiUrl(url, repository, `actions/runs/${run.id}`),
    check_run_url: apiUrl(url, repository, `check-runs/${job.id}`),
    created_at: githubTime(job.createdAt),
    // GitHub too has a time here for a job that has not started.
    started_at: githubTime(job.startedAt ?? job.queuedAt ?? job.createdAt),
    completed_at: githubTime(job.finishedAt),
    url: apiUrl(url, repository, `actions/jobs/${job.id}`),
    html_url: webUrl(url, repository, `run/${run.number}?job=${job.id}`),
  };
}

function githubStep({ number, name, state, startedAt, finishedAt }: StepRow): Step {
  const { status, conclusion } = githubProgress(state);
  return {
    number: githubStepNumber(number),
    name,
    status: status === "waiting" ? "queued" : status,
    conclusion,
    started_at: githubTime(startedAt),
    completed_at: githubTime(finishedAt),
  };
}

export function githubWorkflow(url: string, repository: Repository, workflow: WorkflowRow): Rest<"workflow"> {
  const { id, name, path, version, isDisabled } = workflow;
  const present = isDisabled ? "disabled_manually" : "active";
  const file = encodeURIComponent(path.slice(path.lastIndexOf("/") + 1));
  return {
    id,
    node_id: nodeId("Workflow", repository.id, id),
    name,
    path,
    state: version ? present : "deleted",
    created_at: githubTime(workflow.createdAt ?? repository.createdAt),
    updated_at: githubTime(workflow.updatedAt ?? repository.createdAt),
    url: apiUrl(url, repository, `actions/workflows/${id}`),
    html_url: webUrl(url, repository, `actions/workflows/${file}`),
    badge_url: webUrl(url, repository, `actions/workflows/${file}/badge.svg`),
  };
}

/** GitHub counts setting the job up as step 1. */
export function githubStepNumber(number: number): number {
  return number + 1;
}
