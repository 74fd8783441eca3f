// Check runs and statuses together, as GraphQL rolls them up.
import { type CheckRun, checkRunId, detailCheckRuns } from "../../engine/reading/check-runs.ts";
import { runsById } from "../../engine/records/runs.ts";
import { type Check, checksById, OUTSIDE, reportedOf } from "../../forge/checks.ts";
import { checksByCommit, checksOfPulls } from "../../forge/own-checks.ts";
import { batchQuery, keyedBy } from "../batch-query.ts";
import type { RepositoryContext } from "../operation.ts";
import { ownPulls } from "./pull-batches.ts";

/** Each has the id that GitHub's REST API gives it. Only a check run has a suite. */
export type ShownCheck = Omit<CheckRun, "suiteId" | "annotations" | "pulls"> &
  Pick<Check, "caveat"> & { suiteId?: number };

const isStatus = ({ origin }: Check): boolean => origin === OUTSIDE.status;

function shown<Key>({ app, repository }: RepositoryContext, groups: [Key, Check[]][]): Map<Key, ShownCheck[]> {
  const sources = groups.flatMap(([, checks]) => checks.filter((check) => !isStatus(check)));
  const checkRuns = keyedBy(detailCheckRuns(app.db, repository.id, sources), ({ id }) => id);
  const show = (check: Check): ShownCheck => {
    if (isStatus(check)) return { ...check, startedAt: check.updatedAt, ...reportedOf(check) };
    return { ...(checkRuns.get(checkRunId(check)) as CheckRun), caveat: check.caveat };
  };
  return new Map(groups.map(([key, checks]) => [key, checks.map(show)]));
}

export const batchChecksOfPulls = batchQuery("check:read", (context, ids: number[]) => {
  const pulls = ownPulls(context, ids);
  const checks = checksOfPulls(context.app.db, context.repository.id, pulls);
  return shown(
    context,
    pulls.map(({ id }, index) => [id, checks[index] ?? []]),
  );
});

export const batchChecksOfCommits = batchQuery("check:read", (context, shas: string[]) => {
  return shown(context, [...checksByCommit(context.app.db, context.repository.id, shas)]);
});

export const batchStatuses = batchQuery("check:read", (context, ids: number[]) => {
  const statuses = checksById(context.app.db, context.repository.id, ids).filter(isStatus);
  return keyedBy(shown(context, [["all", statuses]]).get("all") ?? [], ({ id }) => id);
});

export const batchRuns = batchQuery("workflow:read", ({ app, repository }, ids: number[]) => {
  const own = [...runsById(app.db, ids).values()].filter(({ repositoryId }) => repositoryId === repository.id);
  return keyedBy(own, ({ id }) => id);
});
