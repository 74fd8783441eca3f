import type { VNode } from "preact";
import { RunPage } from "../../../views/pages/run.tsx";
import { RunsPage } from "../../../views/pages/runs.tsx";
import { LOG_WINDOW_LINES, type ShownJob } from "../../../views/run/shown.ts";
import { refuse } from "../../common/refusal.ts";
import { findRun, runById } from "../../engine/runs.ts";
import type { Download } from "../../operations/operation.ts";
import { approveForkRun, cancelJob, cancelRun, openGate, rerunRun } from "../../operations/run-control.ts";
import type { JobSummary } from "../../operations/run-shapes.ts";
import { type LogEvents, listRuns, readJobLog, showJob, showRun } from "../../operations/runs.ts";
import { listWorkflows } from "../../operations/workflows.ts";
import type { Topic } from "../../store/signals.ts";
import { downloadResponse, redirect } from "../http/responses.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { type RepositoryVisit, repositoryPage } from "./page.tsx";
import { runResources } from "./run-resources.tsx";
import { runTestResults } from "./tests.tsx";

const toRunPage = (_: unknown, { url }: RepositoryVisit): string => url.pathname;

export const RUN_PAGES: Route[] = [
  ...repositoryPage({
    path: "/runs",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const { workflows } = await call(listWorkflows);
      return <RunsPage header={header} filter={query} workflows={workflows} {...(await call(listRuns, query))} />;
    },
    topics: ({ repository }) => [`repository:${repository.id}`],
  }),

  ...repositoryPage({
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

  ...repositoryPage({
    path: "/job/:job/log",
    ability: "workflow:logs",
    render: async ({ call }) => downloadResponse((await call(readJobLog)) as Download),
  }),

  // Workflows build these links for themselves, in GitHub's form.
  ...["/actions/runs/:id", "/actions/runs/:id/*"].flatMap((path) =>
    repositoryPage({
      path,
      ability: "workflow:read",
      render: ({ app, params, repository, header }) => {
        const run = runById(app.db, Number(params.id));
        if (run?.repositoryId !== repository.id) return refuse("not_found", "This repository has no such run.");
        return redirect(`${header.path}/run/${run.number}`);
      },
    }),
  ),
];

async function renderRun(visit: RepositoryVisit): Promise<VNode> {
  const { header, query, call, can } = visit;
  const { run } = await call(showRun, { attempt: query.attempt });
  const id = query.job ?? mostTelling(run.jobs)?.id;
  const shown = id === undefined ? undefined : await loadJob(visit, id, run.jobs);
  if (shown && shown.job.run_id !== run.id) refuse("not_found", `Run ${run.number} has no such job.`);
  return (
    <RunPage
      header={header}
      run={run}
      shown={shown}
      resources={await runResources(visit, run.number, shown?.job)}
      tests={await runTestResults(visit, run.number, run.attempt)}
      canControl={can("workflow:control")}
      canApprove={can("workflow:approve")}
    />
  );
}

/** The job that a run's page opens on: what failed, or else what is happening now. */
function mostTelling(jobs: JobSummary[]): JobSummary | undefined {
  const inState = (...states: string[]): JobSummary | undefined => {
    return jobs.find(({ state, tolerated }) => states.includes(state) && !tolerated);
  };
  return (
    inState("failed") ??
    inState("paused") ??
    inState("running", "cancelling") ??
    inState("queued", "succeeded") ??
    jobs[0]
  );
}

async function loadJob({ call, query }: RepositoryVisit, id: string | number, listed: JobSummary[]): Promise<ShownJob> {
  const { job } = await call(showJob, { job: id });
  const window = { job: id, format: "events", cursor: query.from ?? -LOG_WINDOW_LINES, limit: LOG_WINDOW_LINES };
  const log = (await call(readJobLog, window)) as LogEvents;
  // The run's listing has the reason for a wait, which is worked out rather than stored.
  return { job: { ...job, ...listed.find((other) => other.id === job.id) }, log };
}

function runTopics({ app, repository, params }: RepositoryVisit): Topic[] {
  return [`run:${findRun(app.db, repository, Number(params.number)).id}`];
}
