import * as v from "valibot";
import { LARGEST_COVERAGE_BYTES } from "../../coverage/limits.ts";
import { readSubmission, recordReport } from "../../coverage/reports.ts";
import { originOfCaller } from "../../engine/attempts/report-origin.ts";
import { UploadedFile } from "../files.ts";
import { repositoryOperation } from "../operation.ts";
import { SUBJECT_FIELDS } from "../report-fields.ts";
import { CoverageReceipt, receiptOf, UPLOAD_FIELDS } from "./shapes.ts";

export const reportCoverage = repositoryOperation({
  route: "POST /api/repos/coverage/report",
  summary:
    "Record an LCOV, Cobertura, Clover, JaCoCo or Go report, which is the body. A job's token reports on its own run",
  ability: "check:write",
  audit: "coverage.reported",
  input: v.object({ ...SUBJECT_FIELDS, ...UPLOAD_FIELDS, file: UploadedFile }),
  output: CoverageReceipt,
  prepare: async ({ app, repository, actor }, input) => {
    const bytes = await input.file.readUpTo(LARGEST_COVERAGE_BYTES);
    const origin = await originOfCaller(app, repository, actor, input);
    return readSubmission(app, repository, origin, { ...input, file: input.report }, bytes);
  },
  commit: ({ app, repository }, _input, submission) => {
    recordReport(app, submission);
    return receiptOf(app, repository, submission);
  },
});
