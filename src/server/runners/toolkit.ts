// The runner protocol's routes for artifacts, and for what actions are given.

import * as v from "valibot";
import { listTools, openTool } from "../../actions/tools.ts";
import { Positive } from "../../common/fields.ts";
import { DAY, isoTime } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { cacheAccessOf } from "../../engine/attempts/cache-access.ts";
import { requireLease } from "../../engine/claims/leases.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { runById } from "../../engine/records/runs.ts";
import { traceRead } from "../../engine/reuse/traces.ts";
import { type ArtifactReply, ArtifactRequest, OfferedTool, type ToolkitReply } from "../../protocol/toolkit.ts";
import * as artifacts from "../../results/artifacts/artifacts.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { limitOf } from "../../results/uploads.ts";
import { requireWithin, storeBlob } from "../../store/blobs.ts";
import { asBody } from "../../store/content.ts";
import type { HttpContext } from "../http/context.ts";
import { runtimeToken, TOOLKIT } from "../toolkit/credentials.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

const PLAIN_FILE = "application/octet-stream";

export const RUNNER_TOOLKIT_ROUTES: AttemptRoute[] = [
  protocolRoute("toolkit", v.object({}), async ({ app }, job): Promise<ToolkitReply> => {
    const access = cacheAccessOf(app.db, requireLease(job));
    const variables = {
      ACTIONS_RUNTIME_TOKEN: await runtimeToken(app, job, access),
      ACTIONS_RUNTIME_URL: `${app.url}${TOOLKIT}/`,
      ACTIONS_CACHE_URL: `${app.url}${TOOLKIT}/`,
      ACTIONS_RESULTS_URL: `${app.url}/`,
      ACTIONS_CACHE_SERVICE_V2: "true",
      ACTIONS_CACHE_MODE: access.writes ? "write" : "read",
    };
    // Whatever is used inside a job can be read by it.
    const github_com_token = runById(app.db, job.runId)?.isTrusted ? app.settings.github_com_token : undefined;
    return { variables, tools: listTools(app.db), github_com_token };
  }),

  protocolRoute("tools/archive", OfferedTool, ({ app }, job, tool) => {
    requireLease(job);
    return new Response(asBody(openTool(app, tool)));
  }),

  { name: "artifacts/upload", answer: receiveFile },

  protocolRoute("artifacts/download", ArtifactRequest, ({ app }, job, { name }) => {
    traceRead(app, requireLease(job), "artifact", name);
    const artifact = artifacts.requireArtifactNamed(app.db, attemptOfJob(job), name);
    const headers = { "content-type": artifact.isPacked ? artifacts.ZIP : PLAIN_FILE, etag: `"${artifact.sha256}"` };
    return new Response(asBody(artifacts.openArtifact(app, artifact)), { headers });
  }),
];

const FileQuery = v.object({ name: v.string(), retention_days: v.optional(Positive) });

/** The body is the file, so the message is in the query. */
async function receiveFile({ app, request, query }: HttpContext, job: Job): Promise<Response> {
  requireLease(job);
  const { name, retention_days: days } = validate(FileQuery, query);
  const requireName = (sha256?: string): void => {
    // The message is safe to send twice. Another file of the same name would take the first one's place unseen.
    const holder = artifacts.artifactNamed(app.db, attemptOfJob(job), name);
    const isResend = holder?.jobId === job.id && !holder.isPacked && (!sha256 || holder.sha256 === sha256);
    if (!isResend) artifacts.requireFreeName(app.db, attemptOfJob(job), name);
  };
  const limit = limitOf(app, "artifact");
  requireName();
  requireWithin(limit, Number(request.headers.get("content-length")));

  const blob = await storeBlob(app, request.body ?? [], limit);
  requireName(blob.sha256);
  const details = { name, blob, mediaType: PLAIN_FILE, isPacked: false };
  const { id, expiresAt } = artifacts.saveArtifact(app, job, { ...details, expiresAt: days && app.now() + days * DAY });
  return Response.json({ id, name, ...blob, expires_at: isoTime(expiresAt) } satisfies ArtifactReply);
}
