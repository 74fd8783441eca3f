// What `reviewos-upload` and `reviewos-meta` call. The run is always the credential's, never one that is named.

import { refuse } from "../../common/refusal.ts";
import { uploadJobs } from "../../engine/attempts/generated-jobs.ts";
import { maskerFor, requireLease } from "../../engine/claims/leases.ts";
import { spoilEntry } from "../../engine/reuse/entries.ts";
import { traceMetadataSet, traceRead } from "../../engine/reuse/traces.ts";
import { JobsUpload, type MetadataReply, MetadataRequest } from "../../protocol/messages.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { getMetadata, setMetadata } from "../../results/metadata.ts";
import { requireUnvisited } from "../../results/shell-visits.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

export const HELPER_ROUTES: AttemptRoute[] = [
  protocolRoute("jobs", JobsUpload, ({ app }, job, { id, text }) => uploadJobs(app, requireLease(job), id, text)),

  protocolRoute("metadata", MetadataRequest, ({ app }, job, request): MetadataReply => {
    const place = attemptOfJob(requireLease(job));
    if (request.action === "set") {
      const { key, value, expected } = request;
      requireUnvisited(app.db, job.id, "set metadata");
      if (maskerFor(app, job).mask(`${key}\n${value}`) !== `${key}\n${value}`) {
        refuse("forbidden", "The value holds a secret, and metadata is shown to everybody who can read the run.");
      }
      if (expected !== undefined) spoilEntry(app.db, job, "it competed with other jobs to set metadata");
      setMetadata(app.db, place, key, value, expected);
      traceMetadataSet(app.db, job, key, value);
    } else traceRead(app, job, "metadata", request.key);
    return { value: getMetadata(app.db, place, request.key) };
  }),
];
