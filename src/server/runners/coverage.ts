// What `reviewos coverage report` calls inside a job. It needs no token, and speaks only for its own job.

import * as v from "valibot";
import { LARGEST_COVERAGE_BYTES } from "../../coverage/limits.ts";
import { readSubmission, recordReport } from "../../coverage/reports.ts";
import { originOfCheckout } from "../../engine/attempts/report-origin.ts";
import { requireLease } from "../../engine/claims/leases.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { receiptOf, UPLOAD_FIELDS } from "../../operations/coverage/shapes.ts";
import { SUBJECT_FIELDS } from "../../operations/report-fields.ts";
import { type AttemptRoute, uploadRoute } from "./route.ts";

export const REPORT_COVERAGE: AttemptRoute = uploadRoute(
  "coverage/report",
  v.object({ sha: SUBJECT_FIELDS.sha, ...UPLOAD_FIELDS }),
  LARGEST_COVERAGE_BYTES,
  async ({ app }, job, { sha: checkedOut, report: file, ...sent }, bytes) => {
    const repository = requireRepository(app.db, job.repositoryId);
    const origin = await originOfCheckout(app, repository, requireLease(job), checkedOut);
    const submission = await readSubmission(app, repository, origin, { ...sent, file }, bytes);
    app.db.transaction(() => {
      // The job may have ended while its report was read.
      requireLease(findJob(app.db, repository.id, job.id));
      recordReport(app, submission);
    });
    return receiptOf(app, repository, submission);
  },
);
