// What any CI calls.

import * as v from "valibot";
import { readSarifFrom } from "../../engine/attempts/finding-reports.ts";
import { originOfCaller, originOfSubject, type ReportSubject } from "../../engine/attempts/report-origin.ts";
import { BRANCHES, isRefName, TAGS } from "../../git/refs.ts";
import { LARGEST_MESSAGE_BYTES } from "../../protocol/messages.ts";
import { LARGEST_UPLOAD_BYTES } from "../../results/findings/limits.ts";
import { requireApplicable } from "../../results/fixes/reports.ts";
import type { ReportOrigin } from "../../results/reports/origin.ts";
import { Name, omittable } from "../fields.ts";
import { UploadedFile } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { SUBJECT_FIELDS } from "../report-fields.ts";
import { FollowUp } from "../steps.ts";
import { authoriseUpload } from "./access.ts";
import { acceptFixes, acceptSarif, FIX_FIELDS, FixReceipt, SARIF_FIELDS, SarifReceipt } from "./receipts.ts";

const PULL_REF = /^refs\/pull\/(\d{1,9})\/(?:merge|head)$/;

const Ref = v.pipe(
  Name,
  v.check(
    (ref) => isRefName(ref) && ref.startsWith("refs/"),
    "must be like refs/heads/main, refs/tags/v1 or refs/pull/7/merge",
  ),
  v.description("In place of a branch or a pull request."),
);

/**
 * A job reports on its own run. With a `ref`, as upload-sarif can send, a branch's job may report on another branch, and
 * the trusted job of a branch or a tag on a pull request, which is how `workflow_run` passes on a fork's results.
 */
async function originOf(context: RepositoryContext, given: ReportSubject): Promise<ReportOrigin> {
  const { app, actor, repository } = context;
  const [, number] = PULL_REF.exec(given.ref ?? "") ?? [];
  const subject = { ...given, pull: number ? Number(number) : given.pull };
  const own = await originOfCaller(app, repository, actor, subject);
  if (own.jobId === null || !given.ref || given.ref === own.ref) return own;
  const isOfRepository = own.isTrusted && [BRANCHES, TAGS].some((prefix) => own.ref.startsWith(prefix));
  const { branch } = await originOfCaller(app, repository, actor, {});
  if (!(number ? isOfRepository : branch)) return own;
  return { ...(await originOfSubject(app, repository, subject)), jobId: own.jobId, reporter: own.reporter };
}

export const reportFindings = repositoryOperation({
  route: "POST /api/repos/findings/report",
  summary: "Record SARIF 2.1.0, which may be gzipped. A job's token reports on its own run",
  ability: "finding:read",
  requires: "finding:write. A job that can only read, as a fork's, needs finding:read",
  audit: "findings.reported",
  input: v.object({ ...SUBJECT_FIELDS, ref: omittable(Ref), ...SARIF_FIELDS, file: UploadedFile }),
  output: SarifReceipt,
  prepare: async (
    context,
    { file, category, root, folder, names, allow_other_paths: allowsOtherPaths, ...subject },
  ) => {
    authoriseUpload(context);
    const origin = await originOf(context, subject);
    const bytes = await file.readUpTo(LARGEST_UPLOAD_BYTES);
    const sent = { bytes, category, root, folder, names, allowsOtherPaths };
    return readSarifFrom(context.app, context.repository, origin, sent);
  },
  commit: ({ app, repository, addToAudit }, _input, upload) => {
    addToAudit({ sha: upload.origin.sha });
    return new FollowUp(() => acceptSarif(app, repository, upload));
  },
});

export const reportFixes = repositoryOperation({
  route: "POST /api/repos/fixes/report",
  summary: "Suggest changes to a commit's lines, which its pull request then offers. An empty list withdraws them",
  ability: "check:write",
  audit: "fixes.reported",
  largestBytes: LARGEST_MESSAGE_BYTES,
  input: v.object({ ...SUBJECT_FIELDS, ...FIX_FIELDS }),
  output: FixReceipt,
  prepare: async ({ app, actor, repository }, input) => {
    const origin = await originOfCaller(app, repository, actor, input);
    await requireApplicable(app, repository, origin.testedSha, input.changes);
    return origin;
  },
  commit: ({ app, addToAudit }, input, origin) => {
    addToAudit({ sha: origin.sha });
    return acceptFixes(app, origin, input);
  },
});
