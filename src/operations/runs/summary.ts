import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { MIB } from "../../common/sizes.ts";
import { listJobs } from "../../engine/reading/listing.ts";
import { atAttempt, findRun } from "../../engine/records/runs.ts";
import { Annotation } from "../../protocol/messages.ts";
import { annotationsOfJobs } from "../../results/annotations.ts";
import { summariesOfJobs } from "../../results/steps.ts";
import { omittable } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const MOST_ANNOTATIONS = 200;
const MOST_SUMMARY_BYTES = 2 * MIB;
const BY_SEVERITY = ["error", "warning", "notice"];

const Text = v.pipe(v.nullable(v.string()), v.description("Null past the first 2 MiB of them. Read the job for it."));

export const showRunSummary = repositoryOperation({
  route: "GET /api/repos/workflow-runs/summary",
  summary: `Read what all of a run's jobs reported: their summaries, and the ${MOST_ANNOTATIONS} worst annotations`,
  ability: "workflow:logs",
  input: v.object({ number: Positive, attempt: omittable(Positive) }),
  output: v.object({
    summaries: v.array(v.object({ job: v.number(), step: v.number(), name: v.string(), text: Text })),
    annotations: v.array(v.object({ ...Annotation.entries, jobs: v.array(v.number()) })),
    total_annotations: v.number(),
  }),
  read: ({ app, repository }, { number, attempt }) => {
    const latest = findRun(app.db, repository, number);
    const jobIds = listJobs(app, atAttempt(app.db, latest, attempt ?? latest.attempt)).map(({ id }) => id);
    const byJob = annotationsOfJobs(app.db, jobIds);
    const reports = jobIds.flatMap((job) => (byJob.get(job) ?? []).map((annotation) => ({ job, annotation })));
    // The legs of a matrix tend to report the same things.
    const alike = Map.groupBy(reports, ({ annotation }) => JSON.stringify(annotation));
    const annotations = [...alike].map(([json, same]) => ({
      ...(JSON.parse(json) as Annotation),
      jobs: [...new Set(same.map(({ job }) => job))],
    }));
    annotations.sort((a, b) => BY_SEVERITY.indexOf(a.level) - BY_SEVERITY.indexOf(b.level));
    return {
      summaries: summariesOfJobs(app.db, jobIds, MOST_SUMMARY_BYTES),
      annotations: annotations.slice(0, MOST_ANNOTATIONS),
      total_annotations: annotations.length,
    };
  },
});
