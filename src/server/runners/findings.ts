// What `reviewos findings report` and `reviewos suggest` call inside a job. They need no token, and speak only for their job.
import * as v from "valibot";
import { readSarifFrom } from "../../engine/attempts/finding-reports.ts";
import { originOfCheckout } from "../../engine/attempts/report-origin.ts";
import { requireLease } from "../../engine/claims/leases.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { acceptFixes, acceptSarif, FIX_FIELDS, SARIF_FIELDS } from "../../operations/findings/receipts.ts";
import { SUBJECT_FIELDS } from "../../operations/report-fields.ts";
import { LARGEST_UPLOAD_BYTES } from "../../results/findings/limits.ts";
import { requireApplicable } from "../../results/fixes/reports.ts";
import { type AttemptRoute, protocolRoute, uploadRoute } from "./route.ts";

const { sha } = SUBJECT_FIELDS;

export const FINDING_HELPER_ROUTES: AttemptRoute[] = [
  uploadRoute(
    "findings/report",
    v.object({ sha, ...SARIF_FIELDS }),
    LARGEST_UPLOAD_BYTES,
    async ({ app }, job, { sha: checkedOut, allow_other_paths: allowsOtherPaths, ...fields }, bytes) => {
      const repository = requireRepository(app.db, requireLease(job).repositoryId);
      const origin = await originOfCheckout(app, repository, job, checkedOut);
      const upload = await readSarifFrom(app, repository, origin, { ...fields, allowsOtherPaths, bytes });
      const receipt = await acceptSarif(app, repository, upload);
      await app.outbox.deliver(repository.id);
      return receipt;
    },
  ),

  protocolRoute("fixes/report", v.object({ sha, ...FIX_FIELDS }), async ({ app }, job, sent) => {
    const repository = requireRepository(app.db, requireLease(job).repositoryId);
    const origin = await originOfCheckout(app, repository, job, sent.sha);
    await requireApplicable(app, repository, origin.testedSha, sent.changes);
    return acceptFixes(app, origin, sent);
  }),
];
