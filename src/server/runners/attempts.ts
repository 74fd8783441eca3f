// The runner protocol's routes that take an attempt's credential.

import * as v from "valibot";
import { archiveAction, resolveAction } from "../../actions/resolve.ts";
import { refuse } from "../../common/refusal.ts";
import { actionOfJob } from "../../engine/attempts/action-requests.ts";
import { issueIdentity } from "../../engine/attempts/identity.ts";
import { recordProgress, recordReport } from "../../engine/attempts/reports.ts";
import { heartbeat, requireLease } from "../../engine/claims/leases.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { inputOf, runById } from "../../engine/records/runs.ts";
import { repositoryOfSource, whySourceIsClosed } from "../../engine/records/source-repositories.ts";
import { gitDirectory, requireRepository } from "../../forge/repositories.ts";
import { streamArchive } from "../../git/trees.ts";
import {
  ActionRequest,
  Heartbeat,
  type IdentityReply,
  IdentityRequest,
  LogChunk,
  Report,
} from "../../protocol/messages.ts";
import type { App } from "../../store/app.ts";
import { type AttemptRoute, protocolRoute } from "./route.ts";

export const ATTEMPT_ROUTES: AttemptRoute[] = [
  protocolRoute("heartbeat", Heartbeat, ({ app, leaving }, job, known) => {
    return heartbeat(app, job, known, leaving());
  }),

  protocolRoute("oidc", IdentityRequest, async ({ app }, job, { audience }): Promise<IdentityReply> => {
    return { value: await issueIdentity(app, job, audience) };
  }),

  protocolRoute("ping", v.object({}), (_exchange, job) => void requireLease(job)),

  protocolRoute("logs", LogChunk, ({ app, request }, job, chunk) => recordProgress(app, job, chunk, request.signal)),

  protocolRoute("report", Report, ({ app }, job, report) => recordReport(app, job, report)),

  protocolRoute("actions/resolve", ActionRequest, ({ app }, job, action) =>
    resolveAction(app, ...actionOfJob(app, requireLease(job), action)),
  ),

  protocolRoute("actions/archive", ActionRequest, async ({ app }, job, action) => {
    return new Response(await archiveAction(app, ...actionOfJob(app, requireLease(job), action)));
  }),

  protocolRoute("source", v.object({}), async ({ app }, job) => {
    return new Response(await archiveSource(app, requireLease(job)));
  }),
];

/** The repository that holds the job's workflow file, as a tar. */
function archiveSource(app: App, job: Job): Promise<ReadableStream> {
  const source = inputOf(app.db, { id: job.runId }).sources[job.source];
  const repository = source && repositoryOfSource(app.db, source);
  if (!source || !repository) return refuse("not_found", `The repository ${source?.repository} no longer exists.`);
  const closed = whySourceIsClosed(app.db, requireRepository(app.db, job.repositoryId), source);
  if (closed) refuse("forbidden", closed);
  // It was asked for one workflow file, and this would hand a stranger all the rest.
  if (repository.isPrivate && repository.id !== job.repositoryId && !runById(app.db, job.runId)?.isTrusted) {
    refuse("forbidden", `${repository.fullName} is private, so a fork's job cannot use the files beside its workflow.`);
  }
  return streamArchive(gitDirectory(app, repository), source.sha, "tar");
}
