// What the API and the runner protocol share: the fields of a report, and the answer to one.
import * as v from "valibot";
import { Whole, YesOrNo } from "../../common/fields.ts";
import { SEVERITIES } from "../../common/severities.ts";
import { nameOfReporter, withoutSecrets } from "../../engine/attempts/finding-reports.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import type { Repository } from "../../forge/repositories.ts";
import { caveatsOf, compareWithBase, countsOf } from "../../results/findings/comparison.ts";
import { dismissedFindings, readInstances } from "../../results/findings/instances.ts";
import { recordUpload, type Upload } from "../../results/findings/record.ts";
import { Edit, MOST_FIXES } from "../../results/fixes/edits.ts";
import { recordFixes } from "../../results/fixes/reports.ts";
import type { ReportOrigin } from "../../results/reports/origin.ts";
import type { App } from "../../store/app.ts";
import { Name, NO_NUL, omittable } from "../fields.ts";
import { AnalysisSummary, FindingCounts, Severity, summariseAnalysis } from "./shapes.ts";

const Path = v.pipe(v.string(), v.maxLength(4096), NO_NUL);

export const SARIF_FIELDS = {
  category: v.pipe(omittable(Name), v.description("What tells this scan from others by the same tool.")),
  root: v.pipe(omittable(Path), v.description("Where the repository was checked out, as a path or a file: address.")),
  folder: v.pipe(omittable(Path), v.description("The folder of the repository in which the scanner ran.")),
  names: v.pipe(
    v.optional(Path, ""),
    v.description("The files' names, one to a line. Several are sent with the byte 0x1E between them."),
    v.transform((names) => names.split("\n").filter(Boolean)),
  ),
  allow_other_paths: v.pipe(
    v.optional(YesOrNo, false),
    v.description("Take it even if no path is a file of the commit."),
  ),
};

export const SarifReceipt = v.object({
  upload: v.string(),
  analyses: v.array(v.object({ ...AnalysisSummary.entries, suppressed: v.number() })),
  counts: v.pipe(v.nullable(FindingCounts), v.description("Against the base, for a pull request.")),
  worst: v.pipe(v.nullable(Severity), v.description("Of those not dismissed. For a pull request, of the new ones.")),
  warnings: v.array(v.string()),
});
export type SarifReceipt = v.InferOutput<typeof SarifReceipt>;

export async function acceptSarif(app: App, repository: Repository, upload: Upload): Promise<SarifReceipt> {
  const analyses = await recordUpload(app, repository, upload);
  const { pullNumber } = upload.origin;
  const pull = pullNumber ? findPull(app.db, repository, pullNumber) : undefined;
  const comparison = pull && (await compareWithBase(app, repository, pull, analyses));
  const dismissed = dismissedFindings(app.db, repository.id);
  const found = comparison?.introduced ?? (await readInstances<{ severity: string }>(app.db, analyses, "severity"));
  const present = new Set(found.filter(({ findingId }) => !dismissed.has(findingId)).map(({ severity }) => severity));
  return {
    upload: upload.id,
    analyses: analyses.map((analysis, index) => {
      return { ...summariseAnalysis(analysis), suppressed: upload.scans[index]?.suppressed ?? 0 };
    }),
    counts: comparison ? countsOf(comparison) : null,
    worst: SEVERITIES.find((severity) => present.has(severity)) ?? null,
    warnings: comparison
      ? caveatsOf({ ...comparison, unreported: [] })
      : analyses.flatMap(({ warning }) => warning ?? []),
  };
}

export const FIX_FIELDS = {
  name: v.pipe(omittable(Name), v.description("Who suggests them. A report replaces the one of the same name.")),
  changes: v.pipe(v.array(Edit), v.maxLength(MOST_FIXES)),
  omitted: v.pipe(v.optional(Whole, 0), v.description("How many more changes there were, that could not be sent.")),
};

export const FixReceipt = v.object({
  kept: v.number(),
  secret: v.pipe(v.number(), v.description("How many were left out for holding one of the job's secrets.")),
  pull: v.nullable(v.number()),
  branch: v.nullable(v.string()),
});
export type FixReceipt = v.InferOutput<typeof FixReceipt>;

type SentFixes = { name?: string; changes: Edit[]; omitted: number };

export function acceptFixes(app: App, origin: ReportOrigin, { name, changes, omitted }: SentFixes): FixReceipt {
  const safe = withoutSecrets(app, origin, changes);
  const secret = changes.length - safe.length;
  const fixes = safe.map((edit) => ({ edits: [edit] }));
  const kept = recordFixes(app, origin, { name: nameOfReporter(app, origin, name), fixes, omitted: omitted + secret });
  return { kept, secret, pull: origin.pullNumber, branch: origin.branch };
}
