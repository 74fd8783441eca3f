// Whose code a run is about. Workflows trust a run by comparing that with their own repository, so doubt never names it.
import { isObject, type JsonObject } from "../../common/json.ts";
import { type Repository, repositoriesById } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";
import { inputOf, type Run } from "./runs.ts";

type Head = { repo?: { id?: number } | null };

/** What workflows see of a fork that is gone. In an expression null equals false, and would pass `fork == false`. */
export const DELETED_FORK: JsonObject = { fork: true };

/** The payload of a pull request's event, with `DELETED_FORK` where it has no head repository. */
export function markDeletedFork(payload: JsonObject): JsonObject {
  const { pull_request: pull } = payload;
  if (!isObject(pull) || !isObject(pull.head) || pull.head.repo) return payload;
  return { ...payload, pull_request: { ...pull, head: { ...pull.head, repo: DELETED_FORK } } };
}

const SELECT_HEADS = `
  SELECT runs.id, iif(runs.pullNumber IS NULL AND isTrusted, runs.repositoryId, headRepositoryId) AS headId
  FROM runs
  LEFT JOIN issues ON issues.repositoryId = runs.repositoryId AND issues.number = runs.pullNumber
  LEFT JOIN pulls ON pulls.issueId = issues.id`;

/** By run. Nothing if that was a fork which is gone, or if an untrusted run started this one. */
export function headRepositoriesOf(db: Db, runIds: number[]): Map<number, Repository | undefined> {
  const heads = selectIn<{ id: number; headId: number | null }>(db, SELECT_HEADS, "runs.id", runIds);
  const repositories = repositoriesById(
    db,
    heads.flatMap(({ headId }) => headId ?? []),
  );
  return new Map(heads.map(({ id, headId }) => [id, repositories.get(headId ?? 0)]));
}

/** Whether a stranger's pull request set the run going, even if the run itself is trusted. */
export function isCausedByFork(db: Db, run: Run): boolean {
  const { pull_request, workflow_run } = inputOf(db, run).payload as {
    pull_request?: { head: Head };
    workflow_run?: { head_repository: Head["repo"] };
  };
  const head = pull_request?.head ?? (workflow_run && { repo: workflow_run.head_repository });
  const repo = head ? head.repo : headRepositoriesOf(db, [run.id]).get(run.id);
  return !run.isTrusted || repo?.id !== run.repositoryId;
}
