// What `reviewos tests` and `reviewos-split` call inside a job. They need no token, and speak only for their own job.

import * as v from "valibot";
import { readJobReport } from "../../engine/attempts/test-reports.ts";
import { requireLease } from "../../engine/claims/leases.ts";
import { type Run, runById } from "../../engine/records/runs.ts";
import { isTried } from "../../engine/records/tried.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { REPORT_FIELDS, summariseReceipt } from "../../operations/test-results/shapes.ts";
import { ingest, judgeOnly } from "../../test-results/ingest.ts";
import { SplitRequest, split } from "../../test-results/split.ts";
import { skippedTests } from "../../test-results/tests.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

export const TEST_HELPER_ROUTES: AttemptRoute[] = [
  protocolRoute("tests/ingest", v.object(REPORT_FIELDS), async ({ app }, job, report) => {
    const submission = await readJobReport(app, requireLease(job), report);
    const receive = isTried(runById(app.db, job.runId) as Run) ? judgeOnly : ingest;
    return summariseReceipt(await receive(app, requireRepository(app.db, job.repositoryId), submission));
  }),

  protocolRoute("tests/split", SplitRequest, ({ app }, job, request) => {
    return split(app, job.repositoryId, request, requireLease(job).runId);
  }),

  protocolRoute("tests/skipped", v.pick(SplitRequest, ["suite"]), ({ app }, job, { suite }) => {
    return { tests: skippedTests(app.db, requireLease(job).repositoryId, suite) };
  }),
];
