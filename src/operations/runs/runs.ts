// Reading runs and jobs.

import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { mapValues } from "../../common/json.ts";
import { isoTime } from "../../common/time.ts";
import { decidersOf } from "../../engine/control/deployment-reviews.ts";
import { findWorkflow } from "../../engine/dispatch/workflows.ts";
import { explainSettings } from "../../engine/reading/job-settings.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { criticalPath, graphOf, timingsOf } from "../../engine/reading/run-graph.ts";
import { attemptsOf, findJob } from "../../engine/records/jobs.ts";
import * as runs from "../../engine/records/runs.ts";
import { Annotation } from "../../protocol/messages.ts";
import { JOB_STATES, RUN_STATES } from "../../protocol/states.ts";
import { listAnnotations } from "../../results/annotations.ts";
import { logSpans } from "../../results/log-reader.ts";
import { listMetadata } from "../../results/metadata.ts";
import { listSteps } from "../../results/steps.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { MachineSummary, summariseMachine } from "./machine-shapes.ts";
import {
  JobSummary,
  RUN_FILTER_FIELDS,
  RunSummary,
  StepSummary,
  summariseJob,
  summariseRun,
  summariseStep,
} from "./shapes.ts";

export const listRuns = repositoryOperation({
  route: "GET /api/repos/workflow-runs",
  summary: "List a repository's runs, newest first",
  ability: "workflow:read",
  input: v.object({
    ...RUN_FILTER_FIELDS,
    state: omittable(v.picklist(RUN_STATES)),
    workflow: omittable(v.string()),
    pull: omittable(Positive),
    tried: omittable(YesOrNo),
    ...PAGE_FIELDS,
  }),
  output: v.object({ runs: v.array(RunSummary), ...PAGE_INFO }),
  read: ({ app, repository }, { workflow, pull: pullNumber, ...input }) => {
    const workflowId = workflow === undefined ? undefined : findWorkflow(app.db, repository, workflow).id;
    const filter = { ...input, repositoryId: repository.id, workflowId, pullNumber };
    const { rows, ...info } = runs.pageOfRuns(app.db, filter, input);
    return { runs: rows.map((run) => summariseRun(app, repository, run)), ...info };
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
      definition: v.pipe(v.nullable(v.string()), v.description("The commit that the workflow file was read from.")),
      token: v.pipe(v.nullable(v.string()), v.description("The name of the token that the actor used.")),
      triggered_by: v.nullable(v.string()),
      inputs: v.pipe(v.record(v.string(), v.string()), v.description("What it was dispatched or triggered with.")),
      metadata: v.record(v.string(), v.string()),
      jobs: v.array(JobSummary),
    }),
  }),
  read: ({ app, repository }, { number, attempt }) => {
    const latest = runs.findRun(app.db, repository, number);
    const run = runs.atAttempt(app.db, latest, attempt ?? latest.attempt);
    const { sources, inputs, triggeredBy, token = null } = runs.inputOf(app.db, run);
    const { path = "", sha: definition = null } = sources[0] ?? {};
    const origin = {
      path,
      definition,
      token,
      triggered_by: triggeredBy?.run ?? null,
      inputs: mapValues(inputs, toText),
    };
    const metadata = listMetadata(app.db, { runId: run.id, attempt: run.attempt });
    const jobs = listJobs(app, run).map(summariseJob);
    return { run: { ...summariseRun(app, repository, run), attempts: latest.attempt, ...origin, metadata, jobs } };
  },
});

export const showRunGraph = repositoryOperation({
  route: "GET /api/repos/workflow-runs/graph",
  summary: "Read what each job of a run needs, how long each waited and ran, and the critical path",
  ability: "workflow:read",
  input: v.object({ number: Positive, attempt: omittable(Positive) }),
  output: v.object({
    nodes: v.array(v.object({ id: v.string(), jobs: v.array(v.number()), needs: v.array(v.string()) })),
    timings: v.array(v.object({ job: v.number(), ready_at: Time, waited_ms: v.number(), ran_ms: v.number() })),
    critical_path: v.pipe(v.array(v.number()), v.description("Job ids, in the order they ran.")),
  }),
  read: ({ app, repository }, { number, attempt }) => {
    const latest = runs.findRun(app.db, repository, number);
    const run = runs.atAttempt(app.db, latest, attempt ?? latest.attempt);
    const nodes = graphOf(app, run);
    const timings = timingsOf(nodes, run, app.now());
    return {
      nodes: nodes.map((node) => ({ ...node, jobs: node.jobs.map(({ id }) => id) })),
      timings: timings.map(({ job, readyAt, startedAt, endedAt }) => {
        return { job: job.id, ready_at: isoTime(readyAt), waited_ms: startedAt - readyAt, ran_ms: endedAt - startedAt };
      }),
      critical_path: criticalPath(timings).map(({ job }) => job.id),
    };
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
      env: Explained,
      defaults: Explained,
      steps: v.array(
        v.object({ ...StepSummary.entries, lines: v.nullable(v.object({ first: v.number(), last: v.number() })) }),
      ),
      annotations: v.array(Annotation),
      machine: MachineSummary,
      deciders: v.nullable(v.object({ approve: v.array(v.string()), reject: v.array(v.string()) })),
      attempts: v.array(v.object({ id: v.number(), attempt: v.number(), state: v.picklist(JOB_STATES) })),
    }),
  }),
  read: async ({ app, repository }, input) => {
    const { db } = app;
    const job = findJob(db, repository.id, input.job);
    const spans = new Map((await logSpans(app, job)).map(({ step, ...lines }) => [step, lines]));
    return {
      job: {
        ...summariseJob(job),
        ...explainSettings(db, job),
        run_id: job.runId,
        steps: listSteps(db, job.id).map((step) => ({ ...summariseStep(step), lines: spans.get(step.number) ?? null })),
        annotations: listAnnotations(db, job.id),
        machine: summariseMachine(db, job),
        deciders: decidersOf(db, job),
        attempts: attemptsOf(db, job).map(({ id, attempt, state }) => ({ id, attempt, state })),
      },
    };
  },
});
