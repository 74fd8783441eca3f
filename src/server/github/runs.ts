// Workflows, runs and jobs. GitHub addresses a run by its id, and our operations by its number.
import { basename } from "node:path";
import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import type { WorkflowRow } from "../../engine/dispatch/workflows.ts";
import type { RunDetails } from "../../engine/reading/run-details.ts";
import { apiUrl } from "../../github/repositories.ts";
import { githubJob, githubRun, githubWorkflow } from "../../github/runs.ts";
import { statesCalled } from "../../github/states.ts";
import { omittable } from "../../operations/fields.ts";
import type { Download } from "../../operations/files.ts";
import { approveForkRun, cancelRun, deleteRun, rerunRun } from "../../operations/runs/control.ts";
import { downloadRunLogs, readJobLog } from "../../operations/runs/logs.ts";
import { queryJob, queryJobs, queryRun, queryRuns, queryWorkflows } from "../../operations/runs/queries.ts";
import * as workflows from "../../operations/workflows/workflows.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { created, type Endpoint, type Endpoints, type GitHubContext, parameters, refusing } from "./context.ts";
import { redirectToDownload } from "./downloads.ts";
import { pageOf, pageResponse, wholeListResponse } from "./pagination.ts";

const NO_DEBUGGING = { enable_debug_logging: [false], enable_debugger: [false] };

export const RUN_ENDPOINTS: Endpoints = {
  "GET /actions/runs": (context) => searchRuns(context),
  "GET /actions/runs/{run}": showRun,
  "GET /actions/runs/{run}/attempts/{attempt}": showRun,
  "DELETE /actions/runs/{run}": async (context) => {
    return void (await context.call(deleteRun, { number: await runNumberOf(context) }));
  },
  "GET /actions/runs/{run}/logs": runLogs,
  "GET /actions/runs/{run}/attempts/{attempt}/logs": runLogs,
  "POST /actions/runs/{run}/approve": async (context) => {
    await context.call(approveForkRun, { number: await runNumberOf(context), decision: "approve" });
    return created({});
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
  "GET /actions/jobs/{job}/logs": async (context) => {
    const { job } = await context.call(queryJob, { id: context.params.job });
    return redirectToDownload(context, () => context.call(readJobLog, { job: job.id }) as Promise<Download>);
  },
  "POST /actions/jobs/{job}/rerun": refusing(NO_DEBUGGING, async ({ call, params }) => {
    const { run, job } = await call(queryJob, { id: params.job });
    await call(rerunRun, { number: run.number, scope: "job", job: job.id });
    return created({});
  }),

  "GET /actions/workflows": async (context) => {
    const { app, repository, call } = context;
    const all = await call(queryWorkflows, {});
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
    const { return_run_details: wantsRun } = parameters(context, { return_run_details: v.optional(YesOrNo) });
    const { run } = await context.forward(workflows.dispatchWorkflow, { ...context.body, workflow });
    const address = apiUrl(context.app.url, context.repository, `actions/runs/${run.id}`);
    return wantsRun ? { workflow_run_id: run.id, run_url: address, html_url: run.url } : undefined;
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
  return refusing(NO_DEBUGGING, async (context) => {
    await context.call(rerunRun, { number: await runNumberOf(context), scope });
    return created({});
  });
}

function presentRuns(context: GitHubContext, runs: RunDetails[]): JsonObject[] {
  const { exclude_pull_requests: isBare } = parameters(context, { exclude_pull_requests: omittable(YesOrNo) });
  return runs.map((run) => githubRun(context.app.url, context.repository, isBare ? { ...run, pulls: [] } : run));
}

async function showRun(context: GitHubContext): Promise<JsonObject | undefined> {
  const { run: id, attempt } = context.params;
  return presentRuns(context, [await context.call(queryRun, { id, attempt })])[0];
}

async function runLogs(context: GitHubContext): Promise<Response> {
  const { call, params } = context;
  const { number, attempt } = (await call(queryJobs, { runId: params.run, attempt: params.attempt, limit: 1 })).run;
  return redirectToDownload(context, () => call(downloadRunLogs, { number, attempt }));
}

async function searchRuns(context: GitHubContext, workflowId?: number): Promise<Response> {
  const { branch, event, actor, head_sha: sha, status, check_suite_id: id } = context.query;
  // An unescaped "+" of a time's offset arrives as a space.
  const during = context.query.created?.replaceAll(" ", "+");
  const filter = {
    branch,
    event,
    actor,
    sha,
    id,
    workflowId,
    created: during,
    states: statesCalled(status, RUN_STATES),
  };
  const found = await context.call(queryRuns, { ...filter, ...pageOf(context) });
  return pageResponse(context, found, presentRuns(context, found.rows), "workflow_runs");
}

async function listJobs(context: GitHubContext): Promise<Response> {
  const { app, repository, call, params } = context;
  const { filter } = parameters(context, { filter: omittable(v.picklist(["latest", "all"])) });
  const wanted = { runId: params.run, attempt: params.attempt, ofAllAttempts: filter === "all" };
  const found = await call(queryJobs, { ...wanted, ...pageOf(context) });
  const jobs = found.rows.map((job) => githubJob(app.url, repository, found.run, job));
  return pageResponse(context, found, jobs, "jobs");
}

async function workflowOf({ call, params: { workflow: wanted } }: GitHubContext): Promise<WorkflowRow> {
  const all = await call(queryWorkflows, { wanted });
  const matches = all.filter(({ id, path }) => [String(id), path, basename(path)].includes(wanted ?? ""));
  const current = matches.find(({ version }) => version);
  return current ?? matches[0] ?? refuse("not_found", `There is no workflow ${wanted}.`);
}

/** A file's name is passed on as it is, because a branch may have a workflow that the default branch does not. */
async function workflowNameOf(context: GitHubContext): Promise<string> {
  const { workflow = "" } = context.params;
  return /^\d+$/.test(workflow) ? (await workflowOf(context)).path : workflow;
}
