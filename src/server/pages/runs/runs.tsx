import type { VNode } from "preact";
import * as v from "valibot";
import { defaultJob } from "../../../../views/runs/default-job.ts";
import { RunPage } from "../../../../views/runs/run.tsx";
import { RunsPage } from "../../../../views/runs/runs.tsx";
import { LOG_WINDOW_LINES, type ShownJob } from "../../../../views/runs/shown.ts";
import { Positive, Whole } from "../../../common/fields.ts";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { approveForkRun, cancelJob, cancelRun, openGate, rerunRun } from "../../../operations/runs/control.ts";
import { queryLogLines } from "../../../operations/runs/log-queries.ts";
import { readJobFailure, readRunImage, searchRunLogs } from "../../../operations/runs/logs.ts";
import { queryRun } from "../../../operations/runs/queries.ts";
import { listRuns, showJob, showRun, showRunGraph } from "../../../operations/runs/runs.ts";
import type { JobSummary } from "../../../operations/runs/shapes.ts";
import { showRunSummary } from "../../../operations/runs/summary.ts";
import { listWorkflows } from "../../../operations/workflows/workflows.ts";
import type { Topic } from "../../../store/signals.ts";
import { downloadResponse, redirect } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { runFindings } from "../findings.tsx";
import { submits } from "../forms.ts";
import { type Page, repositoryPage, repositoryTopics } from "../page.ts";
import { runTestResults } from "../test-results.tsx";
import { runListAddress } from "./github-addresses.ts";
import { logFeed } from "./log.tsx";
import { runResources } from "./resources.tsx";
import { SHELL_PAGE } from "./shell.tsx";

const LINES_PAST_A_FAILURE = 300;
const LINES_BEFORE_A_LINK = 100;

const LogPosition = v.object({ line: v.optional(Positive), from: v.optional(Whole) });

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
    isSameForRole: true,
  }),

  repositoryPage({
    path: "/run/:number",
    ability: "workflow:read",
    render: renderRun,
    topics: runTopics,
    isSameForRole: true,
    feed: logFeed,
    forms: {
      "approve-fork": submits(approveForkRun),
      approve: submits(openGate, toRunPage),
      cancel: submits(cancelRun),
      "cancel-job": submits(cancelJob),
      rerun: submits(rerunRun, toRunPage),
    },
  }),

  SHELL_PAGE,

  repositoryPage({
    path: "/run/:number/image",
    ability: "workflow:read",
    render: async ({ call, query }) => downloadResponse(await call(readRunImage, query)),
  }),

  ...["/actions", "/actions/workflows/:workflow"].map((path) =>
    repositoryPage({
      path,
      ability: "workflow:read",
      render: async (context) => redirect(await runListAddress(context)),
    }),
  ),

  // gh makes this address from a run's own.
  repositoryPage({
    path: "/run/:number/attempts/:attempt",
    ability: "workflow:read",
    render: async ({ call, header }) => {
      const { run } = await call(showRun);
      return redirect(`${header.path}/run/${run.number}?attempt=${run.attempt}`);
    },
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
  const isSummary = query.view === "summary";
  const id = isSummary ? undefined : (query.job ?? defaultJob(run.jobs)?.id);
  const shown = id === undefined ? undefined : await loadJob(context, id, run.jobs);
  if (shown && shown.job.run_id !== run.id) refuse("not_found", `Run ${run.number} has no such job.`);
  return (
    <RunPage
      header={header}
      run={run}
      graph={graph}
      shown={shown}
      summary={isSummary ? await call(showRunSummary, { attempt }) : undefined}
      opened={stepsAskedFor(query, shown)}
      isChosen={query.job !== undefined}
      search={q?.trim() ? { q, ...(await call(searchRunLogs, { attempt, q })) } : undefined}
      resources={await runResources(context, run, shown?.job)}
      tests={await runTestResults(context, run.number, run.attempt)}
      findings={await runFindings(context, run.number)}
      canControl={can("workflow:control")}
      canApprove={can("workflow:approve")}
    />
  );
}

async function loadJob(
  { call, query, isRedraw }: RepositoryPageContext,
  id: string | number,
  listed: JobSummary[],
): Promise<ShownJob> {
  const { job } = await call(showJob, { job: id });
  const failed = job.state === "failed" ? failingStep(job.steps) : undefined;
  // Those who have the page open get its lines from the feed.
  const skip = isRedraw ? Number.MAX_SAFE_INTEGER : windowStart(query, failed?.lines?.last);
  return {
    // The run's listing has the reason for a wait, which is worked out rather than stored.
    job: { ...job, ...listed.find((other) => other.id === job.id) },
    log: await call(queryLogLines, { job: id, skip, limit: LOG_WINDOW_LINES }),
    failure: failed ? (await call(readJobFailure, { job: id })).lines : [],
  };
}

/** Unless the address says otherwise, the window holds the end of the failure, or else of the log. */
function windowStart(query: object, endOfFailure: number | undefined): number {
  const { line, from } = validate(LogPosition, query);
  if (line !== undefined) return Math.max(line - LINES_BEFORE_A_LINK, 0);
  if (from !== undefined) return from;
  if (endOfFailure === undefined) return -LOG_WINDOW_LINES;
  return Math.max(endOfFailure + LINES_PAST_A_FAILURE - LOG_WINDOW_LINES, 0);
}

function stepsAskedFor(query: object, shown: ShownJob | undefined): number[] {
  const { line, from } = validate(LogPosition, query);
  const asked = shown?.log.lines.filter((each) => each.line === line || from !== undefined) ?? [];
  return [...new Set(asked.map(({ step }) => step))];
}

/** A step whose failure was allowed has a reason that says so. */
function failingStep(steps: ShownJob["job"]["steps"]): ShownJob["job"]["steps"][number] | undefined {
  const failed = steps.filter(({ state }) => state === "failed");
  return failed.find(({ reason }) => !reason) ?? failed[0];
}

async function runTopics({ call }: RepositoryPageContext): Promise<Topic[]> {
  return [`run:${(await call(showRun)).run.id}`];
}
