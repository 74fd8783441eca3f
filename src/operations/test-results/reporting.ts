// What any CI calls.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { lookUpPull, readJobReport } from "../../engine/attempts/test-reports.ts";
import { findJob, type Job } from "../../engine/records/jobs.ts";
import { headLabel, isFromFork } from "../../forge/pulls/pulls.ts";
import { packTags } from "../../test-results/formats/cases.ts";
import { LARGEST_REPORT_BYTES, readReport } from "../../test-results/formats/read.ts";
import { gather } from "../../test-results/gather.ts";
import { ingest, type Submission } from "../../test-results/ingest.ts";
import { SplitRequest, split } from "../../test-results/split.ts";
import { omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { ReportedBranch, ReportedSha } from "../report-fields.ts";
import { FollowUp } from "../steps.ts";
import { REPORT_FIELDS, ReceiptSummary, summariseReceipt } from "./shapes.ts";

function jobOf({ app, repository }: RepositoryContext, id: number): Job {
  return findJob(app.db, repository.id, id);
}

export const ingestTests = repositoryOperation({
  route: "POST /api/repos/tests/ingest",
  summary: "Record a test report. The commit need not have been pushed here. A job's token reports on its own run",
  ability: "check:write",
  audit: "tests.reported",
  largestBytes: LARGEST_REPORT_BYTES,
  input: v.object({
    ...REPORT_FIELDS,
    sha: ReportedSha,
    branch: ReportedBranch,
    pull: omittable(Positive),
    job: omittable(Positive),
  }),
  output: ReceiptSummary,
  prepare: async (context, input): Promise<Submission> => {
    const { app, actor, repository } = context;
    if (actor.kind === "job") return readJobReport(app, jobOf(context, actor.jobId), input);

    const { suite, key, sha } = input;
    const pull = lookUpPull(app.db, repository, input.pull);
    const forkBranch = pull && isFromFork(pull) ? headLabel(pull) : undefined;
    const origin = {
      sha,
      testedSha: sha,
      branch: forkBranch ?? input.branch,
      pull: input.pull ?? null,
      jobId: input.job ? jobOf(context, input.job).id : null,
      isTrusted: forkBranch ? 0 : 1,
      tags: packTags(input.tags),
    } as const;
    return { suite, key, origin, report: await gather(readReport(input.format, input.report)) };
  },
  commit: ({ app, repository }, _input, submission) => {
    return new FollowUp(async () => summariseReceipt(await ingest(app, repository, submission)));
  },
});

export const splitTests = repositoryOperation({
  route: "POST /api/repos/tests/split",
  summary: "Get one node's share of a list of test files. The same list and key always split in the same way",
  ability: "check:write",
  input: SplitRequest,
  output: v.object({ items: v.array(v.string()), note: v.string() }),
  commit: ({ app, repository }, request) => split(app, repository.id, request),
});
