// Workflows, runs and jobs. GitHub addresses a run by its id, and our operations by its number.
import { basename } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { githubJob, githubRun, githubWorkflow } from "../../github/runs.ts";
import { statesCalled } from "../../github/states.ts";
import { Download } from "../../operations/files.ts";
import { cancelRun, rerunRun } from "../../operations/runs/control.ts";
import { readJobLog } from "../../operations/runs/logs.ts";
import { queryJob, queryJobs, queryRun, queryRuns } from "../../operations/runs/queries.ts";
import * as workflows from "../../operations/workflows/workflows.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { downloadResponse } from "../http/responses.ts";
import type { Endpoint, Endpoints, GitHubContext } from "./context.ts";
import { pageOf, pageResponse, wholeListResponse } from "./pagination.ts";

export const RUN_ENDPOINTS: Endpoints = {
  "GET /actions/runs": (context) => searchRuns(context),
  "GET /actions/runs/{run}": async ({ app, repository, call, params }) => {
    return githubRun(app.url, repository, await call(queryRun, { id: params.run }));
  },
  "GET /actions/runs/{run}/jobs": listJobs,
  "GET /actions/runs/{run}/attempts/{attempt}/jobs": listJobs,
  "POST /actions/runs/{run}/cancel": cancelling(false),
  "POST /actions/runs/{run}/force-cancel": cancelling(true),
  "POST /actions/runs/{run}/rerun": rerunning("all"),
  "POST /actions/runs/{run}/rerun-failed-jobs": rerunning("failed"),
  "GET /actions/jobs/{job}": async ({ app, repository, call, params }) => {
    const { run, job } = await call(queryJob, { id: params.job });
    return githubJob(app.url, repository, run, job);
  },
  "GET /actions/jobs/{job}/logs": async ({ call, params: { job = "" } }) => {
    const log = await call(readJobLog, { job, format: "text" });
    return log instanceof Download ? downloadResponse(log) : undefined;
  },

  "GET /actions/workflows": async (context) => {
    const { app, repository, call } = context;
    const { workflows: all } = await call(workflows.listWorkflows, {});
    return wholeListResponse(context, all, (workflow) => githubWorkflow(app.url, repository, workflow), "workflows");
  },
  "GET /actions/workflows/{workflow}": async (context) => {
    return githubWorkflow(context.app.url, context.repository, await workflowOf(context));
  },
  "GET /actions/workflows/{workflow}/runs": async (context) => searchRuns(context, (await workflowOf(context)).id),
  "PUT /actions/workflows/{workflow}/enable": async (context) => {
    return void (await context.call(workflows.enableWorkflow, { workflow: await workflowNameOf(context) }));
  },
  "PUT /actions/workflows/{workflow}/disable": async (context) => {
    return void (await context.call(workflows.disableWorkflow, { workflow: await workflowNameOf(context) }));
  },
  "POST /actions/workflows/{workflow}/dispatches": async (context) => {
    const workflow = await workflowNameOf(context);
    return void (await context.forward(workflows.dispatchWorkflow, { ...context.body, workflow }));
  },
  "POST /dispatches": async ({ forward, body }) => void (await forward(workflows.dispatchEvent, body)),
};

export async function runNumberOf({ call, params }: GitHubContext): Promise<number> {
  return (await call(queryRun, { id: params.run })).number;
}

function cancelling(force: boolean): Endpoint {
  return async (context) => {
    await context.call(cancelRun, { number: await runNumberOf(context), force });
    return Response.json({}, { status: 202 });
  };
}

function rerunning(scope: "all" | "failed"): Endpoint {
  return async (context) => {
    await context.call(rerunRun, { number: await runNumberOf(context), scope });
    return Response.json({}, { status: 201 });
  };
}

async function searchRuns(context: GitHubContext, workflowId?: number): Promise<Response> {
  const { app, repository, call } = context;
  const { branch, event, actor, head_sha: sha, status } = context.query;
  const states = statesCalled(status, RUN_STATES);
  const found = await call(queryRuns, { branch, event, actor, sha, workflowId, states, ...pageOf(context) });
  const runs = found.rows.map((run) => githubRun(app.url, repository, run));
  return pageResponse(context, found, runs, "workflow_runs");
}

async function listJobs(context: GitHubContext): Promise<Response> {
  const { app, repository, call, params } = context;
  const found = await call(queryJobs, { runId: params.run, attempt: params.attempt, ...pageOf(context) });
  const jobs = found.rows.map((job) => githubJob(app.url, repository, found.run, job));
  return pageResponse(context, found, jobs, "jobs");
}

async function workflowOf({ call, params: { workflow: wanted } }: GitHubContext): Promise<workflows.WorkflowSummary> {
  const { workflows: all } = await call(workflows.listWorkflows, {});
  const matches = all.filter(({ id, path }) => [String(id), path, basename(path)].includes(wanted ?? ""));
  const current = matches.find(({ state }) => state !== "removed");
  return current ?? matches[0] ?? refuse("not_found", `There is no workflow ${wanted}.`);
}

/** A file's name is passed on as it is, because a branch may have a workflow that the default branch does not. */
async function workflowNameOf(context: GitHubContext): Promise<string> {
  const { workflow = "" } = context.params;
  return /^\d+$/.test(workflow) ? (await workflowOf(context)).path : workflow;
}
