// Runs and jobs as records, and a run by its id, which is how GitHub's API addresses it.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { detailsOf, withDetails } from "../../engine/reading/run-details.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { atAttempt, findRunById, pageOfRuns } from "../../engine/records/runs.ts";
import { authorise } from "../../forge/access.ts";
import { RUN_STATES } from "../../protocol/states.ts";
import { listSteps, stepsOfJobs } from "../../results/steps.ts";
import { slicePage } from "../../store/query.ts";
import { omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import { RUN_FILTER_FIELDS } from "./shapes.ts";

export const queryRuns = repositoryQuery({
  ability: "workflow:read",
  input: v.object({
    ...RUN_FILTER_FIELDS,
    workflowId: v.optional(Positive),
    states: v.optional(v.array(v.picklist(RUN_STATES))),
    ...PAGE_FIELDS,
  }),
  read: ({ app: { db }, repository }, input) => {
    const page = pageOfRuns(db, { ...input, repositoryId: repository.id }, input);
    return { ...page, rows: withDetails(db, page.rows) };
  },
});

export const queryRun = repositoryQuery({
  ability: "workflow:read",
  input: v.object({ id: PathId }),
  read: ({ app: { db }, repository }, { id }) => detailsOf(db, findRunById(db, repository, id)),
});

export const queryJobs = repositoryQuery({
  ability: "workflow:read",
  input: v.object({ runId: PathId, attempt: omittable(Positive), ...PAGE_FIELDS }),
  read: ({ app, actor, repository }, input) => {
    // Steps are read with the logs' scope.
    authorise(app.db, actor, repository, "workflow:logs");
    const latest = findRunById(app.db, repository, input.runId);
    const run = atAttempt(app.db, latest, input.attempt ?? latest.attempt);
    // Their order is that of the workflow's file, which SQL does not know.
    const page = slicePage(listJobs(app, run), input);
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
