// Runs and jobs as records, and a run by its id, which is how GitHub's API addresses it.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { listWorkflows } from "../../engine/dispatch/workflows.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { fullDetailsOf, withDetails, withHeadCommits } from "../../engine/reading/run-details.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { atAttempt, findRun, findRunById, pageOfRuns } from "../../engine/records/runs.ts";
import { chooseJob, whyClosed, whyNotAdmitted } from "../../engine/shells/entry.ts";
import { authorise } from "../../forge/access.ts";
import { parseRange, readTime } from "../../forge/issues/search/ranges.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { listSteps, stepsOfJobs } from "../../results/steps.ts";
import { slicePage } from "../../store/query.ts";
import { omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { authoriseRunReader } from "../findings/access.ts";
import { repositoryQuery } from "../operation.ts";
import { JobSelector, RUN_FILTER_FIELDS } from "./shapes.ts";

const TimeRange = v.pipe(
  v.string(),
  v.transform((text) => parseRange(text, readTime)),
  v.check((range) => range !== undefined, "must be like >=2030-01-31 or 2030-01-01..2030-01-31"),
);

export const queryRuns = repositoryQuery({
  ability: "workflow:read",
  input: v.object({
    ...RUN_FILTER_FIELDS,
    workflowId: v.optional(Positive),
    states: v.optional(v.array(v.picklist(RUN_STATES))),
    id: omittable(Positive),
    created: omittable(TimeRange),
    ...PAGE_FIELDS,
  }),
  read: async ({ app, repository }, { created, ...input }) => {
    const during = { createdFrom: created?.least, createdBefore: created?.beyond };
    // GitHub has no tries, so its clients would take one for a push that had passed.
    const page = pageOfRuns(app.db, { ...input, ...during, repositoryId: repository.id, tried: false }, input);
    return { ...page, rows: await withHeadCommits(app, repository, withDetails(app.db, page.rows)) };
  },
});

export const queryRun = repositoryQuery({
  ability: "repository:see",
  input: v.object({ id: PathId, attempt: omittable(Positive) }),
  read: (context, { id, attempt }) => {
    const { app, repository } = context;
    authoriseRunReader(context, (run) => run.id === id);
    const latest = findRunById(app.db, repository, id);
    return fullDetailsOf(app, repository, atAttempt(app.db, latest, attempt ?? latest.attempt));
  },
});

export const queryJobs = repositoryQuery({
  ability: "workflow:read",
  input: v.object({
    runId: PathId,
    attempt: omittable(Positive),
    ofAllAttempts: v.optional(v.boolean()),
    ...PAGE_FIELDS,
  }),
  read: ({ app, actor, repository }, input) => {
    // Steps are read with the logs' scope.
    authorise(app.db, actor, repository, "workflow:logs");
    const latest = findRunById(app.db, repository, input.runId);
    const run = atAttempt(app.db, latest, input.attempt ?? latest.attempt);
    // Their order is that of the workflow's file, which SQL does not know.
    const attempts = input.ofAllAttempts ? Array.from({ length: run.attempt }, (_, index) => index + 1) : [run.attempt];
    const jobs = attempts.flatMap((attempt) => listJobs(app, atAttempt(app.db, latest, attempt)));
    // A job that was not run again is in several attempts.
    const page = slicePage([...new Map(jobs.map((job) => [job.id, job])).values()], input);
    const steps = stepsOfJobs(
      app.db,
      page.rows.map(({ id }) => id),
    );
    return { ...page, run, rows: page.rows.map((job) => ({ ...job, steps: steps.get(job.id) ?? [] })) };
  },
});

export const queryJob = repositoryQuery({
  ability: "workflow:logs",
  input: v.object({ id: PathId }),
  read: ({ app: { db }, repository }, { id }) => {
    const job = findJob(db, repository.id, id);
    return { run: findRunById(db, repository, job.runId), job: { ...job, steps: listSteps(db, job.id) } };
  },
});

export const queryWorkflows = repositoryQuery({
  ability: "repository:see",
  input: v.object({ wanted: v.optional(v.string()) }),
  read: (context, { wanted }) => {
    const own = authoriseRunReader(context, ({ workflowId }) => String(workflowId) === wanted);
    return listWorkflows(context.app.db, context.repository.id).filter(({ id }) => !own || id === own.workflowId);
  },
});

/** The job that a shell would be opened in, and why the caller could not open one there. */
export const queryEntry = repositoryQuery({
  ability: "workflow:shell",
  input: v.object({ number: Positive, job: omittable(JobSelector) }),
  read: ({ app, actor, repository }, { number, job: selector }) => {
    const job = chooseJob(app.db, findRun(app.db, repository, number), selector);
    return { id: job.id, obstacle: whyClosed(app.db, job) ?? whyNotAdmitted(app, actor, repository, job) };
  },
});
