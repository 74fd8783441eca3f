import type { RunDetails } from "../engine/reading/run-details.ts";
import type { Job } from "../engine/records/jobs.ts";
import type { Run } from "../engine/records/runs.ts";
import type { Repository } from "../forge/repositories.ts";
import { shortName } from "../git/refs.ts";
import type { WorkflowSummary } from "../operations/workflows/workflows.ts";
import type { StepRow } from "../results/steps.ts";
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
    head_commit: run.headCommit ?? { id: run.sha },
    pull_requests: run.pullRequest && run.isTrusted ? [run.pullRequest] : [],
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
    html_url: webUrl(url, repository, `run/${run.number}`),
  };
}

/** GitHub has a time here even for a job that has not started, and we have none. */
type WorkflowJob = Omit<Rest<"job">, "started_at"> & { started_at: string | null };
type Step = NonNullable<Rest<"job">["steps"]>[number];

export function githubJob(url: string, repository: Repository, run: Run, job: Job & { steps: StepRow[] }): WorkflowJob {
  const { status, conclusion } = githubProgress(job.state);
  return {
    id: job.id,
    name: job.name,
    labels: job.plan?.steps?.demand.labels ?? [],
    steps: job.steps.map(githubStep),
    status,
    conclusion,
    run_id: run.id,
    workflow_name: run.workflowName,
    head_sha: run.sha,
    runner_name: job.runnerName,
    started_at: githubTime(job.startedAt),
    completed_at: githubTime(job.finishedAt),
    url: apiUrl(url, repository, `actions/jobs/${job.id}`),
    html_url: webUrl(url, repository, `run/${run.number}?job=${job.id}`),
  };
}

function githubStep({ number, name, state, startedAt, finishedAt }: StepRow): Step {
  const { status, conclusion } = githubProgress(state);
  return {
    number,
    name,
    status: status === "waiting" ? "queued" : status,
    conclusion,
    started_at: githubTime(startedAt),
    completed_at: githubTime(finishedAt),
  };
}

const WORKFLOW_STATES = {
  active: "active",
  broken: "active",
  disabled: "disabled_manually",
  removed: "deleted",
} as const;

export function githubWorkflow(url: string, repository: Repository, workflow: WorkflowSummary): Rest<"workflow"> {
  const { id, name, path, state } = workflow;
  return {
    id,
    name,
    path,
    state: WORKFLOW_STATES[state],
    url: apiUrl(url, repository, `actions/workflows/${id}`),
    html_url: webUrl(url, repository, "workflows"),
  };
}
