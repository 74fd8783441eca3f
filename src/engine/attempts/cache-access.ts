import { requireRepository } from "../../forge/repositories.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { CacheAccess, CacheScope } from "../../results/caches.ts";
import { firstVisitor } from "../../results/shell-visits.ts";
import type { Db } from "../../store/database.ts";
import { isCausedByFork } from "../records/fork-origin.ts";
import type { Job } from "../records/jobs.ts";
import { inputOf, runById } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";

/** As on GitHub, a run writes under its own ref, and reads that, its pull request's base and the default branch. */
export function cacheAccessOf(db: Db, { id, runId, repositoryId }: Job): CacheAccess {
  const run = runById(db, runId);
  if (!run) return { reads: [] };
  const { baseRef, triggeredBy } = inputOf(db, run);
  const branches = [baseRef, requireRepository(db, repositoryId).defaultBranch];
  const refs = new Set([run.ref, ...branches.flatMap((branch) => (branch ? BRANCHES + branch : []))]);
  const trusted = [...refs].map((ref): CacheScope => ({ repositoryId, ref, isTrusted: 1 }));

  // What a try saves is kept as a fork's is: it makes way first, and no runner shares its tools.
  const own: CacheScope = { repositoryId, ref: run.ref, isTrusted: isTried(run) ? 0 : run.isTrusted };
  const reads = own.isTrusted ? trusted : [own, ...trusted];
  // Such a run has the base branch's ref, and often handles a stranger's code. So may the runs that it triggers.
  const followsFork = run.event === "workflow_run" && isCausedByFork(db, run);
  const isExposed = followsFork || (triggeredBy?.rootEvent ?? run.event) === "pull_request_target";
  return isExposed || firstVisitor(db, id) ? { reads } : { reads, writes: own };
}

/** A runner shares downloaded tools by the rules of caches, except that it keeps nothing of an untrusted job's. */
export function toolScopesOf(db: Db, job: Job): { reads: string[]; writes?: string } {
  const { reads, writes } = cacheAccessOf(db, job);
  const nameOf = ({ repositoryId, ref }: CacheScope): string => `${repositoryId} ${ref}`;
  return {
    reads: reads.filter(({ isTrusted }) => isTrusted).map(nameOf),
    writes: writes?.isTrusted ? nameOf(writes) : undefined,
  };
}
