// Workflows, runs and jobs. GitHub addresses a run by its id, and our operations by its number.

import { basename } from "node:path";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { runPayload } from "../../engine/dispatch/workflow-run.ts";
import { findRun, runById } from "../../engine/records/runs.ts";
import { apiUrl } from "../../forge/github/issues.ts";
import { Download, type Operation } from "../../operations/operation.ts";
import { cancelRun, rerunRun } from "../../operations/runs/control.ts";
import { readJobLog } from "../../operations/runs/logs.ts";
import { listRuns, showJob, showRun } from "../../operations/runs/runs.ts";
import type { JobSummary, RunSummary } from "../../operations/runs/shapes.ts";
import * as workflows from "../../operations/workflows/workflows.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { downloadResponse } from "../http/responses.ts";
import { progressOf } from "./checks.ts";
import type { Ask, Endpoint, Endpoints } from "./endpoint.ts";
import { counted, everyItem, keeping } from "./pagination.ts";

export const RUN_ENDPOINTS: Endpoints = {
  "GET /actions/runs": (ask) => searchRuns(ask),
  "GET /actions/runs/{run}": async (ask) => presentRun(ask, (await ask.call(showRun, runOf(ask))).run),
  "GET /actions/runs/{run}/jobs": listJobs,
  "GET /actions/runs/{run}/attempts/{attempt}/jobs": listJobs,
  "POST /actions/runs/{run}/cancel": controlling(cancelRun, {}, 202),
  "POST /actions/runs/{run}/force-cancel": controlling(cancelRun, { force: true }, 202),
  "POST /actions/runs/{run}/rerun": controlling(rerunRun, { scope: "all" }, 201),
  "POST /actions/runs/{run}/rerun-failed-jobs": controlling(rerunRun, { scope: "failed" }, 201),
  "GET /actions/jobs/{job}": (ask) => presentJob(ask, { id: Number(ask.path.job) }),
  "GET /actions/jobs/{job}/logs": async ({ call, path }) => {
    const log = await call(readJobLog, { job: path.job, format: "text" });
    return log instanceof Download ? downloadResponse(log) : undefined;
  },

  "GET /actions/workflows": async (ask) => {
    const { workflows: all } = await ask.call(workflows.listWorkflows);
    return counted(ask, "workflows", all, (workflow) => workflowPayload(ask, workflow));
  },
  "GET /actions/workflows/{workflow}": async (ask) => workflowPayload(ask, await workflowOf(ask)),
  "GET /actions/workflows/{workflow}/runs": async (ask) => searchRuns(ask, (await workflowOf(ask)).path),
  "PUT /actions/workflows/{workflow}/enable": onWorkflow(workflows.enableWorkflow),
  "PUT /actions/workflows/{workflow}/disable": onWorkflow(workflows.disableWorkflow),
  "POST /actions/workflows/{workflow}/dispatches": onWorkflow(workflows.dispatchWorkflow),
  "POST /dispatches": async ({ call, body }) => void (await call(workflows.dispatchEvent, body)),
};

export function runOf({ app, repository, path }: Ask, id: number = Number(path.run)): { number: number } {
  const run = runById(app.db, id);
  if (run?.repositoryId !== repository.id) refuse("not_found", `${repository.fullName} has no run with the id ${id}.`);
  return { number: run.number };
}

function controlling(operation: Operation, fields: object, status: number): Endpoint {
  return async (ask) => {
    await ask.call(operation, { ...runOf(ask), ...fields });
    return Response.json({}, { status });
  };
}

function searchRuns(ask: Ask, workflow?: string): Promise<Response> {
  const { branch, event, actor, head_sha: sha, status } = ask.query;
  const states = RUN_STATES.filter((state) => !status || Object.values(progressOf(state)).includes(status));
  const onlyState = states.length === 1 ? states[0] : undefined;
  const all = everyItem(ask, listRuns, "runs", { branch, event, actor, sha, workflow, state: onlyState });
  const found = keeping(all, ({ state }) => states.includes(state));
  return counted(ask, "workflow_runs", found, (run) => presentRun(ask, run));
}

function presentRun({ app, repository }: Ask, { number }: RunSummary): JsonObject {
  return runPayload(app, repository, findRun(app.db, repository, number));
}

async function listJobs(ask: Ask): Promise<Response> {
  const { run } = await ask.call(showRun, { ...runOf(ask), attempt: ask.path.attempt });
  return counted(ask, "jobs", run.jobs, (job) => presentJob(ask, job));
}

async function presentJob(ask: Ask, { id }: Pick<JobSummary, "id">): Promise<JsonObject> {
  const { job } = await ask.call(showJob, { job: id });
  const run = findRun(ask.app.db, ask.repository, runOf(ask, job.run_id).number);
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
    url: apiUrl(ask.app, ask.repository, `actions/jobs/${id}`),
    html_url: `${ask.app.url}/${ask.repository.fullName}/run/${run.number}?job=${id}`,
  };
}

async function workflowOf({ call, path: { workflow: wanted } }: Ask): Promise<workflows.WorkflowSummary> {
  const { workflows: all } = await call(workflows.listWorkflows);
  const matches = all.filter(({ id, path }) => [String(id), path, basename(path)].includes(wanted ?? ""));
  const current = matches.find(({ state }) => state !== "removed");
  return current ?? matches[0] ?? refuse("not_found", `There is no workflow ${wanted}.`);
}

/** A file's name is passed on as it is, because a branch may have a workflow that the default branch does not. */
function onWorkflow(operation: Operation): Endpoint {
  return async (ask) => {
    const workflow = /^\d+$/.test(ask.path.workflow ?? "") ? (await workflowOf(ask)).path : ask.path.workflow;
    await ask.call(operation, { ...ask.body, workflow });
    return undefined;
  };
}

const WORKFLOW_STATES = { active: "active", broken: "active", disabled: "disabled_manually", removed: "deleted" };

function workflowPayload({ app, repository }: Ask, { id, name, path, state }: workflows.WorkflowSummary): JsonObject {
  const url = apiUrl(app, repository, `actions/workflows/${id}`);
  return {
    id,
    name,
    path,
    state: WORKFLOW_STATES[state],
    url,
    html_url: `${app.url}/${repository.fullName}/workflows`,
  };
}
