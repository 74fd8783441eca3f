import type { VNode } from "preact";
import { defaultJob } from "../../../../views/runs/default-job.ts";
import { RunPage } from "../../../../views/runs/run.tsx";
import { RunsPage } from "../../../../views/runs/runs.tsx";
import { LOG_WINDOW_LINES, type ShownJob } from "../../../../views/runs/shown.ts";
import { refuse } from "../../../common/refusal.ts";
import type { Download } from "../../../operations/files.ts";
import { approveForkRun, cancelJob, cancelRun, openGate, rerunRun } from "../../../operations/runs/control.ts";
import {
  type LogEvents,
  readJobFailure,
  readJobLog,
  readRunImage,
  searchRunLogs,
} from "../../../operations/runs/logs.ts";
import { queryRun } from "../../../operations/runs/queries.ts";
import { listRuns, showJob, showRun, showRunGraph } from "../../../operations/runs/runs.ts";
import type { JobSummary } from "../../../operations/runs/shapes.ts";
import { listWorkflows } from "../../../operations/workflows/workflows.ts";
import type { Topic } from "../../../store/signals.ts";
import { downloadResponse, redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { submits } from "../forms.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";
import { runTestResults } from "../test-results.tsx";
import { runResources } from "./resources.tsx";

const LINES_PAST_A_FAILURE = 300;

const toRunPage = (_: unknown, { url }: RepositoryPageContext): string => url.pathname;

export const RUN_PAGES: Page[] = [
  repositoryPage({
    path: "/runs",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const { workflows } = await call(listWorkflows);
      return <RunsPage header={header} filter={query} workflows={workflows} {...(await call(listRuns, query))} />;
    },
    topics: repositoryTopics,
  }),

  repositoryPage({
    path: "/run/:number",
    ability: "workflow:read",
    render: renderRun,
    topics: runTopics,
    forms: {
      "approve-fork": submits(approveForkRun),
      approve: submits(openGate, toRunPage),
      cancel: submits(cancelRun),
      "cancel-job": submits(cancelJob),
      rerun: submits(rerunRun, toRunPage),
    },
  }),

  repositoryPage({
    path: "/job/:job/log",
    ability: "workflow:logs",
    render: async ({ call }) => downloadResponse((await call(readJobLog)) as Download),
  }),

  repositoryPage({
    path: "/run/:number/image",
    ability: "workflow:read",
    render: async ({ call, query }) => downloadResponse(await call(readRunImage, query)),
  }),

  // Workflows build these links for themselves, in GitHub's form.
  ...["/actions/runs/:id", "/actions/runs/:id/*"].map((path) =>
    repositoryPage({
      path,
      ability: "workflow:read",
      render: async ({ call, header }) => redirect(`${header.path}/run/${(await call(queryRun)).number}`),
    }),
  ),
];

async function renderRun(context: RepositoryPageContext): Promise<VNode> {
  const { header, query, call, can } = context;
  const { attempt, q } = query;
  const [{ run }, graph] = await Promise.all([call(showRun, { attempt }), call(showRunGraph, { attempt })]);
  const id = query.job ?? defaultJob(run.jobs)?.id;
  const shown = id === undefined ? undefined : await loadJob(context, id, run.jobs);
  if (shown && shown.job.run_id !== run.id) refuse("not_found", `Run ${run.number} has no such job.`);
  return (
    <RunPage
      header={header}
      run={run}
      graph={graph}
      shown={shown}
      isChosen={query.job !== undefined}
      search={q?.trim() ? { q, ...(await call(searchRunLogs, { attempt, q })) } : undefined}
      resources={await runResources(context, run, shown?.job)}
      tests={await runTestResults(context, run.number, run.attempt)}
      canControl={can("workflow:control")}
      canApprove={can("workflow:approve")}
    />
  );
}

async function loadJob(
  { call, query }: RepositoryPageContext,
  id: string | number,
  listed: JobSummary[],
): Promise<ShownJob> {
  const { job } = await call(showJob, { job: id });
  const read = async (cursor: string | number, limit: number): Promise<LogEvents> => {
    return (await call(readJobLog, { job: id, format: "events", cursor, limit })) as LogEvents;
  };
  const failed = job.state === "failed" ? failingStep(job.steps) : undefined;
  const end = failed?.lines?.last;
  // The window holds the end of the failure, however much the steps after it have printed.
  const start = end === undefined ? -LOG_WINDOW_LINES : Math.max(end + LINES_PAST_A_FAILURE - LOG_WINDOW_LINES, 0);
  const log = await read(query.from ?? start, LOG_WINDOW_LINES);
  return {
    // The run's listing has the reason for a wait, which is worked out rather than stored.
    job: { ...job, ...listed.find((other) => other.id === job.id) },
    log,
    failure: failed ? (await call(readJobFailure, { job: id })).lines : [],
  };
}

/** A step whose failure was allowed has a reason that says so. */
function failingStep(steps: ShownJob["job"]["steps"]): ShownJob["job"]["steps"][number] | undefined {
  const failed = steps.filter(({ state }) => state === "failed");
  return failed.find(({ reason }) => !reason) ?? failed[0];
}

async function runTopics({ call }: RepositoryPageContext): Promise<Topic[]> {
  return [`run:${(await call(showRun)).run.id}`];
}
