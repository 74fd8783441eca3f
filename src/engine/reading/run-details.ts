// What GitHub's shape of a run has, beyond the run's own row.
import { accountIdNamed } from "../../accounts/names.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Repository } from "../../forge/repositories.ts";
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
  /** These two are from the payload of the event that started it. */
  headCommit: JsonObject | null;
  pullRequest: JsonObject | null;
  headRepository?: Repository;
};

const SELECT_DETAILS = `
  SELECT runs.id, json_object(
    'path', input -> '$.sources[0].path',
    'actorId', input -> '$.actorId',
    'attemptActorId', ${accountIdNamed("attemptActor")},
    'headCommit', input -> '$.payload.head_commit',
    'pullRequest', input -> '$.payload.pull_request'
  ) AS details
  FROM runs JOIN run_inputs ON runId = runs.id`;

export function withDetails(db: Db, runs: Run[]): RunDetails[] {
  const ids = runs.map(({ id }) => id);
  const found = loadMany<{ id: number; details: string }>(db, SELECT_DETAILS, "runs.id", ids);
  const heads = headRepositoriesOf(db, ids);
  return runs.map((run) => ({
    ...run,
    ...JSON.parse(found.get(run.id)?.details ?? "{}"),
    headRepository: heads.get(run.id),
  }));
}

export function detailsOf(db: Db, run: Run): RunDetails {
  return withDetails(db, [run])[0] as RunDetails;
}
