// Reading runs, jobs and logs.

import * as v from "valibot";
import { Numeric, Positive, Whole } from "../common/fields.ts";
import { SECOND } from "../common/time.ts";
import { findWorkflow } from "../engine/dispatch/workflows.ts";
import { explainSettings } from "../engine/job-settings.ts";
import { attemptsOf, findJob } from "../engine/jobs.ts";
import { listJobs } from "../engine/listing.ts";
import * as runs from "../engine/runs.ts";
import { runnerById } from "../fleet/runners.ts";
import { Annotation, LOG_KINDS } from "../protocol/messages.ts";
import { isFinished, JOB_STATES, RUN_STATES } from "../protocol/states.ts";
import { listAnnotations } from "../results/annotations.ts";
import { readLog, streamLog } from "../results/log-reader.ts";
import { listMetadata } from "../results/metadata.ts";
import { listSteps } from "../results/steps.ts";
import { Next, omittable, PAGE_FIELDS, toPage } from "./fields.ts";
import { Download, repositoryOperation } from "./operation.ts";
import { JobSummary, RunSummary, StepSummary, summariseJob, summariseRun, summariseStep } from "./run-shapes.ts";

export const listRuns = repositoryOperation({
  route: "GET /api/repos/workflow-runs",
  summary: "List a repository's runs, newest first",
  ability: "workflow:read",
  input: v.object({
    sha: omittable(v.string()),
    branch: omittable(v.string()),
    state: omittable(v.picklist(RUN_STATES)),
    event: omittable(v.string()),
    actor: omittable(v.string()),
    workflow: omittable(v.string()),
    ...PAGE_FIELDS,
  }),
  output: v.object({ runs: v.array(RunSummary), next: Next }),
  perform: ({ app, repository }, { workflow, cursor, limit, ...filter }) => {
    const workflowId = workflow === undefined ? undefined : findWorkflow(app.db, repository, workflow).id;
    const found = runs.listRuns(app.db, repository.id, { ...filter, workflowId }, limit + 1, cursor);
    const [page, next] = toPage(found, limit, ({ number }) => number);
    return { runs: page.map((run) => summariseRun(app, repository, run)), next };
  },
});

export const showRun = repositoryOperation({
  route: "GET /api/repos/workflow-runs/show",
  summary: "Read a run with its jobs, as of its latest attempt or the one given",
  ability: "workflow:read",
  input: v.object({ number: Positive, attempt: omittable(Positive) }),
  output: v.object({
    run: v.object({
      ...RunSummary.entries,
      attempts: v.number(),
      path: v.string(),
      triggered_by: v.nullable(v.string()),
      metadata: v.record(v.string(), v.string()),
      jobs: v.array(JobSummary),
    }),
  }),
  perform: ({ app, repository }, { number, attempt }) => {
    const latest = runs.findRun(app.db, repository, number);
    const run = runs.atAttempt(app.db, latest, attempt ?? latest.attempt);
    const { sources, triggeredBy } = runs.inputOf(app.db, run);
    const origin = { path: sources[0]?.path ?? "", triggered_by: triggeredBy?.run ?? null };
    const metadata = listMetadata(app.db, run.id);
    const jobs = listJobs(app, run).map(summariseJob);
    return { run: { ...summariseRun(app, repository, run), attempts: latest.attempt, ...origin, metadata, jobs } };
  },
});

const WRITTEN = { name: v.string(), level: v.string(), value: v.string() };
const Explained = v.array(v.object({ ...WRITTEN, overrides: v.array(v.object(WRITTEN)) }));

export const showJob = repositoryOperation({
  route: "GET /api/repos/workflow-runs/job",
  summary: "Read one attempt at a job, with its steps and annotations",
  ability: "workflow:logs",
  input: v.object({ job: Positive }),
  output: v.object({
    job: v.object({
      ...JobSummary.entries,
      run_id: v.number(),
      runner: v.nullable(v.string()),
      env: Explained,
      defaults: Explained,
      steps: v.array(StepSummary),
      annotations: v.array(Annotation),
      attempts: v.array(v.object({ id: v.number(), attempt: v.number(), state: v.picklist(JOB_STATES) })),
    }),
  }),
  perform: ({ app: { db }, repository }, input) => {
    const job = findJob(db, repository.id, input.job);
    return {
      job: {
        ...summariseJob(job),
        ...explainSettings(db, job),
        run_id: job.runId,
        runner: runnerById(db, job.runnerId ?? 0)?.name ?? null,
        steps: listSteps(db, job.id).map(summariseStep),
        annotations: listAnnotations(db, job.id),
        attempts: attemptsOf(db, job).map(({ id, attempt, state }) => ({ id, attempt, state })),
      },
    };
  },
});

const LogEvents = v.object({
  events: v.array(
    v.object({ line: v.number(), step: v.number(), at: v.number(), kind: v.picklist(LOG_KINDS), text: v.string() }),
  ),
  total: v.number(),
  next: v.pipe(Next, v.description("The cursor to ask with next. Null once the job has ended and all has been read.")),
});
export type LogEvents = v.InferOutput<typeof LogEvents>;

export const readJobLog = repositoryOperation({
  route: "GET /api/repos/workflow-runs/log",
  summary: "Read a job's log: whole as text, or as lines from a cursor",
  ability: "workflow:logs",
  input: v.object({
    job: Positive,
    format: v.optional(v.picklist(["text", "events"]), "text"),
    cursor: omittable(v.pipe(Numeric, v.safeInteger(), v.description("Lines to skip. Negative counts from the end."))),
    limit: v.optional(v.pipe(Positive, v.maxValue(10_000)), 1000),
    wait: v.optional(v.pipe(Whole, v.maxValue(60), v.description("Seconds to wait if there is nothing new.")), 0),
  }),
  output: v.union([LogEvents, v.instance(Download)]),
  perform: async ({ app, repository }, { job: id, format, cursor = 0, limit, wait }) => {
    let job = findJob(app.db, repository.id, id);
    if (format === "text") return new Download("text/plain; charset=utf-8", streamLog(app, job));

    // Listening starts before the first read, so that a line written between the two is not missed.
    const done = new AbortController();
    const news = app.signals.next([`run:${job.runId}`], wait * SECOND, done.signal);
    let page = await readLog(app, job, cursor, limit);
    if (page.lines.length === 0 && !isFinished(job.state) && wait > 0) {
      await news;
      job = findJob(app.db, repository.id, id);
      page = await readLog(app, job, cursor, limit);
    }
    done.abort();

    const position = page.lines.at(-1)?.line ?? Math.max(cursor, 0);
    const isComplete = isFinished(job.state) && position >= page.total;
    return { events: page.lines, total: page.total, next: isComplete ? null : String(position) };
  },
});
