import * as v from "valibot";
import type { Submission } from "../../coverage/reports.ts";
import type { CoverageSubject, SubjectCoverage } from "../../coverage/subject.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { Name, omittable } from "../fields.ts";

const Path = v.pipe(v.string(), v.maxLength(4096));

export const UPLOAD_FIELDS = {
  key: v.pipe(
    omittable(Name),
    v.description("It replaces an earlier upload with this key. Others are merged with it."),
  ),
  report: v.pipe(omittable(Path), v.description("Where the report was, from the top of the repository.")),
  checkout: v.pipe(omittable(Path), v.description("The absolute path of the checkout that was tested.")),
  folder: v.pipe(omittable(Path), v.description("The folder of the repository that the tests ran in.")),
};

export const TOTALS = { covered: v.number(), total: v.number() };
const LineTotals = v.object(TOTALS);

const Ranges = v.array(v.tuple([v.number(), v.number()]));

export const FileLines = v.object({
  path: v.string(),
  ...TOTALS,
  lines: v.pipe(
    v.object({ covered: Ranges, partial: Ranges, uncovered: Ranges }),
    v.description("The first and last line of each run. Partly covered lines ran, and are counted as covered."),
  ),
});
export type FileLines = v.InferOutput<typeof FileLines>;

export const CoverageReceipt = v.object({
  ...TOTALS,
  files: v.number(),
  warnings: v.array(v.string()),
  url: v.string(),
});
export type CoverageReceipt = v.InferOutput<typeof CoverageReceipt>;

export function receiptOf({ url }: App, { fullName }: Repository, { origin, read }: Submission): CoverageReceipt {
  const { covered, total, files, warnings } = read;
  const subject = origin.pullNumber === null ? `sha=${origin.sha}` : `pull=${origin.pullNumber}`;
  return { covered, total, files, warnings, url: `${url}/${fullName}/coverage?${subject}` };
}

export const CoverageSummary = v.object({
  sha: v.string(),
  pull: v.nullable(v.number()),
  project: v.pipe(v.nullable(LineTotals), v.description("Null if nothing has reported.")),
  patch: v.pipe(v.nullable(LineTotals), v.description("Of the changed lines that are measured.")),
  base: v.nullable(
    v.object({
      ...TOTALS,
      sha: v.string(),
      branch: v.string(),
      exact: v.pipe(v.boolean(), v.description("False if the base has no report, and this is an earlier commit's.")),
    }),
  ),
  files: v.pipe(v.array(FileLines), v.description("The changed lines that are measured, by file.")),
  reports: v.number(),
  pending: v.pipe(v.boolean(), v.description("A run that may report more has not ended.")),
  missing: v.pipe(v.array(v.string()), v.description("The jobs that usually report, and ended before they did.")),
  complete: v.pipe(v.boolean(), v.description("False if the change is too large for all its lines to be counted.")),
});
export type CoverageSummary = v.InferOutput<typeof CoverageSummary>;

export function summariseCoverage(
  { sha, pull }: CoverageSubject,
  coverage: SubjectCoverage | undefined,
): CoverageSummary {
  const subject = { sha, pull: pull?.number ?? null };
  if (!coverage) {
    return {
      ...subject,
      project: null,
      patch: null,
      base: null,
      files: [],
      reports: 0,
      pending: false,
      missing: [],
      complete: true,
    };
  }
  const { merged, patch, base, reports, isPending, missing } = coverage;
  return {
    ...subject,
    project: merged.totals,
    patch: patch.totals,
    base: base
      ? { covered: base.covered, total: base.total, sha: base.sha, branch: base.branch, exact: base.isExact }
      : null,
    files: patch.files,
    reports,
    pending: isPending,
    missing,
    complete: patch.isComplete,
  };
}
