// What `reviewos-upload` and `reviewos-meta` call. The run is always the credential's, never one that is named.

import { refuse } from "../../common/refusal.ts";
import { uploadJobs } from "../../engine/attempts/generated-jobs.ts";
import { maskerFor, requireLease } from "../../engine/claims/leases.ts";
import { JobsUpload, type MetadataReply, MetadataRequest } from "../../protocol/messages.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { getMetadata, setMetadata } from "../../results/metadata.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

export const HELPER_ROUTES: AttemptRoute[] = [
  protocolRoute("jobs", JobsUpload, ({ app }, job, { id, text }) => uploadJobs(app, requireLease(job), id, text)),

  protocolRoute("metadata", MetadataRequest, ({ app }, job, request): MetadataReply => {
    const place = attemptOfJob(requireLease(job));
    if (request.action === "set") {
      const { key, value, expected } = request;
      if (maskerFor(app, job).mask(`${key}\n${value}`) !== `${key}\n${value}`) {
        refuse("forbidden", "The value holds a secret, and metadata is shown to everybody who can read the run.");
      }
      setMetadata(app.db, place, key, value, expected);
    }
    return { value: getMetadata(app.db, place, request.key) };
  }),
];
