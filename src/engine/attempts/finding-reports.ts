// Findings and fixes that jobs send.
import type { Repository } from "../../forge/repositories.ts";
import type { Upload } from "../../results/findings/record.ts";
import { readUpload, type SentSarif } from "../../results/findings/upload.ts";
import type { Edit } from "../../results/fixes/edits.ts";
import type { ReportOrigin } from "../../results/reports/origin.ts";
import type { App } from "../../store/app.ts";
import { maskerFor } from "../claims/leases.ts";
import { findJob, type Job } from "../records/jobs.ts";
import { inputOf } from "../records/runs.ts";

function jobOf({ db }: App, { repositoryId, jobId }: ReportOrigin): Job | undefined {
  return jobId === null ? undefined : findJob(db, repositoryId, jobId);
}

/** A job's secrets are masked in it, and its category is the job's unless it names one. */
export function readSarifFrom(
  app: App,
  repository: Repository,
  origin: ReportOrigin,
  sent: Omit<SentSarif, "usualCategory" | "masker">,
): Promise<Upload> {
  const job = jobOf(app, origin);
  const fromJob = job && { usualCategory: categoryOf(app, job), masker: maskerFor(app, job) };
  return readUpload(app, repository, origin, { ...sent, usualCategory: "", ...fromJob });
}

/** As upload-sarif words it, so that a workflow can change from one way of reporting to the other. */
function categoryOf({ db }: App, { runId, caller, key, plan }: Job): string {
  const path = inputOf(db, { id: runId }).sources[0]?.path ?? "";
  const leg = Object.entries(plan?.matrix ?? {}).map(([name, value]) => {
    return `/${name}:${typeof value === "string" ? value : JSON.stringify(value)}`;
  });
  const copy = plan?.copy ? `/copy:${plan.copy.index}` : "";
  return `${path}:${caller}${key}${leg.sort().join("")}${copy}`.slice(0, 1000);
}

/** A step may have written a secret into a tracked file. That change is neither shown nor offered. */
export function withoutSecrets(app: App, origin: ReportOrigin, edits: Edit[]): Edit[] {
  const job = jobOf(app, origin);
  const masker = job && maskerFor(app, job);
  return edits.filter(({ added }) => !masker || masker.mask(added) === added);
}

export function nameOfReporter(app: App, origin: ReportOrigin, given: string | undefined): string {
  const job = jobOf(app, origin);
  if (!job) return given ?? "suggest";
  return given ? maskerFor(app, job).mask(given) : job.name;
}
