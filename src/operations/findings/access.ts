// A fork's job keeps `security-events` as read. On GitHub that lets it report on its own pull request, and it does here.
import { refuse } from "../../common/refusal.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { type Run, runById } from "../../engine/records/runs.ts";
import { isTried } from "../../engine/records/tried.ts";
import { authorise, can } from "../../forge/access.ts";
import type { RepositoryContext } from "../operation.ts";

/** The caller's own, if it is a job with `security-events` in this repository. */
function scanningRun({ app: { db }, actor, repository }: RepositoryContext): Run | undefined {
  if (actor.kind !== "job" || !can(db, actor, repository, "finding:read")) return undefined;
  return runById(db, findJob(db, repository.id, actor.jobId).runId);
}

/** A fork's run and a tried one never write, and what they report stays with them. */
export function authoriseUpload(context: RepositoryContext): void {
  const run = scanningRun(context);
  if (run && (!run.isTrusted || isTried(run))) return;
  authorise(context.app.db, context.actor, context.repository, "finding:write");
}

/**
 * upload-sarif asks for its own run and workflow. Workflows from public repositories do not grant it `actions: read`
 * for that, so such a job may read those two. Returns its run, or nothing if the caller may read them all.
 */
export function authoriseRunReader(context: RepositoryContext, isOwn: (run: Run) => boolean): Run | undefined {
  const { app, actor, repository } = context;
  const run = actor.kind === "job" && !can(app.db, actor, repository, "workflow:read") && scanningRun(context);
  if (run && isOwn(run)) return run;
  authorise(app.db, actor, repository, "workflow:read");
  return undefined;
}

function isStrangersJob(context: RepositoryContext): boolean {
  return scanningRun(context)?.isTrusted === 0;
}

export function maySeeList(context: RepositoryContext): boolean {
  return can(context.app.db, context.actor, context.repository, "finding:read") && !isStrangersJob(context);
}

/** For what `finding:read` has let in. A stranger's code must not read the repository's weaknesses. */
export function requireTrusted(context: RepositoryContext): void {
  if (isStrangersJob(context))
    refuse("forbidden", "An untrusted run can report findings, but not read the repository's.");
}
