import { currentJobs } from "../../engine/records/jobs.ts";
import { findRun } from "../../engine/records/runs.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { BRANCHES, branchOf } from "../../git/refs.ts";
import * as analyses from "../../results/findings/analyses.ts";
import type * as listing from "../../results/findings/listing.ts";
import type { RepositoryContext } from "../operation.ts";

type Where = { ref?: string; pull?: number; run?: number };

export function jobsOfRun({ app: { db }, repository }: RepositoryContext, number: number): number[] {
  return currentJobs(db, findRun(db, repository, number).id).map(({ id }) => id);
}

export function scopeOf(context: RepositoryContext, where: Where): listing.Scope {
  const { repository } = context;
  const { db } = context.app;
  const { id: repositoryId } = repository;
  if (where.pull) return { repositoryId, analyses: analyses.analysesOfPull(db, findPull(db, repository, where.pull)) };
  if (where.run) return { repositoryId, analyses: analyses.analysesOfJobs(db, jobsOfRun(context, where.run)) };
  const ref = where.ref ? analyses.fullRef(where.ref) : BRANCHES + repository.defaultBranch;
  const branch = branchOf(ref);
  if (!branch) return { repositoryId, analyses: analyses.analysesOfRef(db, repositoryId, ref) };
  return { repositoryId, analyses: analyses.currentAnalyses(db, repositoryId, branch), fixedOn: ref };
}
