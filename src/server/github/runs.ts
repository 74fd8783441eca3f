// Workflows, runs and jobs. GitHub addresses a run by its id, and our operations by its number.

import { basename } from "node:path";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { runPayload } from "../../engine/dispatch/workflow-run.ts";
import { findRun, runById } from "../../engine/records/runs.ts";
import { apiUrl } from "../../github/repositories.ts";
import { Download } from "../../operations/files.ts";
import type { Operation } from "../../operations/operation.ts";
import { cancelRun, rerunRun } from "../../operations/runs/control.ts";
import { readJobLog } from "../../operations/runs/logs.ts";
import { listRuns, showJob, showRun } from "../../operations/runs/runs.ts";
import type { JobSummary, RunSummary } from "../../operations/runs/shapes.ts";
import * as workflows from "../../operations/workflows/workflows.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { downloadResponse } from "../http/responses.ts";
import type { Endpoint, Endpoints, GitHubContext } from "./context.ts";
import { counted, everyItem, keeping } from "./pagination.ts";
import { progressOf } from "./pulls/checks.ts";

export const RUN_ENDPOINTS: Endpoints = {
  "GET /actions/runs": (context) => searchRuns(context),
  "GET /actions/runs/{run}": async (context) => presentRun(context, (await context.call(showRun, runOf(context))).run),
  "GET /actions/runs/{run}/jobs": listJobs,
  "GET /actions/runs/{run}/attempts/{attempt}/jobs": listJobs,
  "POST /actions/runs/{run}/cancel": controlling(cancelRun, {}, 202),
  "POST /actions/runs/{run}/force-cancel": controlling(cancelRun, { force: true }, 202),
  "POST /actions/runs/{run}/rerun": controlling(rerunRun, { scope: "all" }, 201),
  "POST /actions/runs/{run}/rerun-failed-jobs": controlling(rerunRun, { scope: "failed" }, 201),
  "GET /actions/jobs/{job}": (context) => presentJob(context, { id: Number(context.path.job) }),
  "GET /actions/jobs/{job}/logs": async ({ forward, path }) => {
    const log = await forward(readJobLog, { job: path.job, format: "text" });
    return log instanceof Download ? downloadResponse(log) : undefined;
  },

  "GET /actions/workflows": async (context) => {
    const { workflows: all } = await context.call(workflows.listWorkflows, {});
    return counted(context, "workflows", all, (workflow) => workflowPayload(context, workflow));
  },
  "GET /actions/workflows/{workflow}": async (context) => workflowPayload(context, await workflowOf(context)),
  "GET /actions/workflows/{workflow}/runs": async (context) => searchRuns(context, (await workflowOf(context)).path),
  "PUT /actions/workflows/{workflow}/enable": onWorkflow(workflows.enableWorkflow),
  "PUT /actions/workflows/{workflow}/disable": onWorkflow(workflows.disableWorkflow),
  "POST /actions/workflows/{workflow}/dispatches": onWorkflow(workflows.dispatchWorkflow),
  "POST /dispatches": async ({ forward, body }) => void (await forward(workflows.dispatchEvent, body)),
};

export function runOf({ app, repository, path }: GitHubContext, id: number = Number(path.run)): { number: number } {
  const run = runById(app.db, id);
  if (run?.repositoryId !== repository.id) refuse("not_found", `${repository.fullName} has no run with the id ${id}.`);
  return { number: run.number };
}

function controlling(operation: Operation, fields: object, status: number): Endpoint {
  return async (context) => {
    await context.forward(operation, { ...runOf(context), ...fields });
    return Response.json({}, { status });
  };
}

function searchRuns(context: GitHubContext, workflow?: string): Promise<Response> {
  const { branch, event, actor, head_sha: sha, status } = context.query;
  const states = RUN_STATES.filter((state) => !status || Object.values(progressOf(state)).includes(status));
  const onlyState = states.length === 1 ? states[0] : undefined;
  const all = everyItem(context, listRuns, "runs", { branch, event, actor, sha, workflow, state: onlyState });
  const found = keeping(all, ({ state }) => states.includes(state));
  return counted(context, "workflow_runs", found, (run) => presentRun(context, run));
}

function presentRun({ app, repository }: GitHubContext, { number }: RunSummary): JsonObject {
  return runPayload(app, repository, findRun(app.db, repository, number));
}

async function listJobs(context: GitHubContext): Promise<Response> {
  const { run } = await context.call(showRun, { ...runOf(context), attempt: context.path.attempt });
  return counted(context, "jobs", run.jobs, (job) => presentJob(context, job));
}

async function presentJob(context: GitHubContext, { id }: Pick<JobSummary, "id">): Promise<JsonObject> {
  const { job } = await context.call(showJob, { job: id });
  const run = findRun(context.app.db, context.repository, runOf(context, job.run_id).number);
  const steps = job.steps.map(({ number, name, state, started_at, finished_at }) => {
    return { number, name, ...progressOf(state), started_at, completed_at: finished_at };
  });
  return {
    id,
    name: job.name,
    labels: job.labels,
    steps,
    ...progressOf(job.state),
    run_id: run.id,
    workflow_name: run.workflowName,
    head_sha: run.sha,
    runner_name: job.runner,
    started_at: job.started_at,
    completed_at: job.finished_at,
    url: apiUrl(context.app.url, context.repository, `actions/jobs/${id}`),
    html_url: `${context.app.url}/${context.repository.fullName}/run/${run.number}?job=${id}`,
  };
}

async function workflowOf({ call, path: { workflow: wanted } }: GitHubContext): Promise<workflows.WorkflowSummary> {
  const { workflows: all } = await call(workflows.listWorkflows, {});
  const matches = all.filter(({ id, path }) => [String(id), path, basename(path)].includes(wanted ?? ""));
  const current = matches.find(({ state }) => state !== "removed");
  return current ?? matches[0] ?? refuse("not_found", `There is no workflow ${wanted}.`);
}

/** A file's name is passed on as it is, because a branch may have a workflow that the default branch does not. */
function onWorkflow(operation: Operation): Endpoint {
  return async (context) => {
    const workflow = /^\d+$/.test(context.path.workflow ?? "")
      ? (await workflowOf(context)).path
      : context.path.workflow;
    await context.forward(operation, { ...context.body, workflow });
    return undefined;
  };
}

const WORKFLOW_STATES = { active: "active", broken: "active", disabled: "disabled_manually", removed: "deleted" };

function workflowPayload(
  { app, repository }: GitHubContext,
  { id, name, path, state }: workflows.WorkflowSummary,
): JsonObject {
  const url = apiUrl(app.url, repository, `actions/workflows/${id}`);
  return {
    id,
    name,
    path,
    state: WORKFLOW_STATES[state],
    url,
    html_url: `${app.url}/${repository.fullName}/workflows`,
  };
}
