// The artifact service of upload-artifact and download-artifact from v4 on. The run always comes from the token.

import * as v from "valibot";
import { Whole } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { quote } from "../../common/words.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { spoilEntry } from "../../engine/reuse/entries.ts";
import { traceRead } from "../../engine/reuse/traces.ts";
import * as artifacts from "../../results/artifacts/artifacts.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { requireUnvisited } from "../../results/shell-visits.ts";
import { beginUpload, endUpload, findUpload, requireWhole } from "../../results/uploads.ts";
import type { App } from "../../store/app.ts";
import { artifactUrl, uploadUrl } from "./blobs.ts";
import { type TwirpMethod, twirpMethod } from "./twirp.ts";

const Named = v.object({ name: v.string() });

const Create = v.object({
  name: v.string(),
  expires_at: v.optional(v.pipe(v.string(), v.transform(Date.parse), v.number("must be a date"))),
  mime_type: v.optional(v.pipe(v.string(), v.regex(/^[\w.+-]{1,100}\/[\w.+-]{1,100}$/)), artifacts.ZIP),
});

const Finalize = v.object({ name: v.string(), size: v.optional(Whole, 0), hash: v.optional(v.string()) });

const List = v.object({ name_filter: v.optional(v.string()), id_filter: v.optional(Whole) });

export const ARTIFACT_METHODS: TwirpMethod[] = [
  twirpMethod("ArtifactService/CreateArtifact", Create, (app, job, { name, expires_at, mime_type }) => {
    requireUnvisited(app.db, job.id, "upload artifacts");
    artifacts.requireFreeName(app.db, attemptOfJob(job), name);
    const details = { mediaType: mime_type, expiresAt: expires_at };
    const upload = beginUpload(app.db, { jobId: job.id, kind: "artifact", name }, details);
    return { ok: true, signed_upload_url: uploadUrl(app, upload) };
  }),

  twirpMethod("ArtifactService/FinalizeArtifact", Finalize, (app, job, message) => {
    return { ok: true, artifact_id: String(finalize(app, job, message).id) };
  }),

  twirpMethod("ArtifactService/ListArtifacts", List, (app, job, { name_filter, id_filter }) => {
    // One that is asked for by its id is traced when it is fetched.
    if (!id_filter) traceRead(app, job, name_filter === undefined ? "artifacts" : "artifact", name_filter);
    return {
      artifacts: artifacts
        .artifactsSeenBy(app.db, attemptOfJob(job))
        .filter(({ id, name }) => name === (name_filter ?? name) && id === (id_filter ?? id))
        .filter((artifact) => !artifacts.isExpired(app, artifact))
        .map((artifact) => ({
          workflow_run_backend_id: String(artifact.runId),
          workflow_job_run_backend_id: String(artifact.jobId),
          database_id: String(artifact.id),
          name: artifact.name,
          size: String(artifact.size),
          created_at: isoTime(artifact.createdAt),
          digest: `sha256:${artifact.sha256}`,
        })),
    };
  }),

  twirpMethod("ArtifactService/GetSignedArtifactURL", Named, (app, job, { name }) => {
    traceRead(app, job, "artifact", name);
    const artifact = artifacts.requireArtifactNamed(app.db, attemptOfJob(job), name);
    return { signed_url: artifactUrl(app, artifacts.requireUnexpired(app, artifact)) };
  }),

  twirpMethod("ArtifactService/DeleteArtifact", Named, (app, job, { name }) => {
    const artifact = artifacts.requireArtifactNamed(app.db, attemptOfJob(job), name);
    if (artifact.jobId !== job.id) spoilEntry(app.db, job, "it deleted another job's artifact");
    artifacts.withdrawArtifact(app.db, attemptOfJob(job), artifact);
    return { ok: true, artifact_id: String(artifact.id) };
  }),
];

function finalize(app: App, job: Job, { name, size, hash }: v.InferOutput<typeof Finalize>): artifacts.Artifact {
  const upload = findUpload(app.db, { jobId: job.id, kind: "artifact", name });
  if (!upload) {
    // The client asks again if the first answer was lost.
    const finished = artifacts.artifactNamed(app.db, attemptOfJob(job), name);
    return finished?.jobId === job.id ? finished : refuse("not_found", `This job is not uploading ${quote(name)}.`);
  }
  const blob = requireWhole(upload, size);
  if (hash && hash !== `sha256:${blob.sha256}`) refuse("invalid", "The bytes that came do not have the given digest.");

  const { mediaType = artifacts.ZIP, expiresAt } = upload.details;
  // With `archive: false` the name is the file's own, so a zip that was sent as it is has the suffix already.
  const isPacked = mediaType === artifacts.ZIP && !name.endsWith(".zip");
  return app.db.transaction(() => {
    artifacts.requireFreeName(app.db, attemptOfJob(job), name);
    endUpload(app.db, upload);
    return artifacts.saveArtifact(app, job, { name, blob, mediaType, isPacked, expiresAt });
  });
}
