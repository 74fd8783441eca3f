// What `reviewos tests` and `reviewos-split` call inside a job. They need no token, and speak only for their own job.

import * as v from "valibot";
import { readJobReport } from "../../engine/attempts/test-reports.ts";
import { requireLease } from "../../engine/claims/leases.ts";
import { type Run, runById } from "../../engine/records/runs.ts";
import { isTried } from "../../engine/records/tried.ts";
import { traceRead, traceSplit } from "../../engine/reuse/traces.ts";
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
    const receipt = await receive(app, requireRepository(app.db, job.repositoryId), submission);
    if (receipt.run.muted > 0) traceRead(app, job, "quarantine", submission.suite);
    return summariseReceipt(receipt);
  }),

  protocolRoute("tests/split", SplitRequest, ({ app }, job, request) => {
    traceSplit(app.db, requireLease(job), request);
    return split(app, job.repositoryId, request, job.runId);
  }),

  protocolRoute("tests/skipped", v.pick(SplitRequest, ["suite"]), ({ app }, job, { suite }) => {
    traceRead(app, requireLease(job), "quarantine", suite);
    return { tests: skippedTests(app.db, job.repositoryId, suite) };
  }),
];
