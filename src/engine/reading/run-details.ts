// What GitHub's shape of a run has, beyond the run's own row.
import { accountIdNamed } from "../../accounts/names.ts";
import type { JsonObject } from "../../common/json.ts";
import { openPullsWith, type PullPointer, pullsNumbered } from "../../forge/pulls/pointers.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { readCommits } from "../../git/commits.ts";
import { githubSimpleCommit } from "../../github/commits.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { loadMany } from "../../store/query.ts";
import { headRepositoriesOf } from "../records/fork-origin.ts";
import type { Run } from "../records/runs.ts";

export type RunDetails = Run & {
  /** Of its workflow's file. */
  path: string;
  actorId: number;
  /** Null if no account has that name, as for a job. */
  attemptActorId: number | null;
  /** From a push's payload. For any other run it is null until `withHeadCommits` has asked git. */
  headCommit: JsonObject | null;
  pulls: PullPointer[];
  headRepository?: Repository;
};

const SELECT_DETAILS = `
  SELECT runs.id, json_object(
    'path', input -> '$.sources[0].path',
    'actorId', input -> '$.actorId',
    'attemptActorId', ${accountIdNamed("attemptActor")},
    'headCommit', input -> '$.payload.head_commit'
  ) AS details
  FROM runs JOIN run_inputs ON runId = runs.id`;

export function withDetails(db: Db, runs: Run[]): RunDetails[] {
  const ids = runs.map(({ id }) => id);
  const found = loadMany<{ id: number; details: string }>(db, SELECT_DETAILS, "runs.id", ids);
  const heads = headRepositoriesOf(db, ids);
  const pullsOf = pullsFinder(db, runs);
  return runs.map((run) => ({
    ...run,
    ...JSON.parse(found.get(run.id)?.details ?? "{}"),
    headRepository: heads.get(run.id),
    pulls: pullsOf(run),
  }));
}

export function detailsOf(db: Db, run: Run): RunDetails {
  return withDetails(db, [run])[0] as RunDetails;
}

/** For runs of one repository. A run has its own pull request, or those that are open for its branch. */
function pullsFinder(db: Db, runs: Run[]): (run: Run) => PullPointer[] {
  const repositoryId = runs[0]?.repositoryId ?? 0;
  const open = openPullsWith(
    db,
    repositoryId,
    "headBranch",
    runs.flatMap(({ branch }) => branch ?? []),
  );
  const own = pullsNumbered(
    db,
    repositoryId,
    runs.flatMap(({ pullNumber }) => pullNumber ?? []),
  );
  return ({ isTrusted, pullNumber, branch }) => {
    if (!isTrusted) return [];
    return pullNumber
      ? own.filter(({ number }) => number === pullNumber)
      : open.filter(({ headBranch }) => headBranch === branch);
  };
}

export async function withHeadCommits(app: App, repository: Repository, runs: RunDetails[]): Promise<RunDetails[]> {
  const wanted = new Set(runs.filter(({ headCommit }) => !headCommit).map(({ sha }) => sha));
  const commits = await readCommits(gitDirectory(app, repository), [...wanted]);
  const bySha = new Map(commits.map((commit) => [commit.sha, githubSimpleCommit(commit)]));
  return runs.map((run) => ({ ...run, headCommit: run.headCommit ?? bySha.get(run.sha) ?? null }));
}

export async function fullDetailsOf(app: App, repository: Repository, run: Run): Promise<RunDetails> {
  return (await withHeadCommits(app, repository, [detailsOf(app.db, run)]))[0] as RunDetails;
}
