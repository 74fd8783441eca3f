import * as v from "valibot";
import { PluginPolicy, poolPluginPolicies } from "../../actions/plugins/policy.ts";
import { pluginsOfPools } from "../../actions/plugins/pools.ts";
import { isoTime } from "../../common/time.ts";
import { runPath, runsById } from "../../engine/records/runs.ts";
import { type HeldJob, LIFECYCLES } from "../../fleet/lifecycle.ts";
import type { Load, RunnerStatus } from "../../fleet/load.ts";
import { detailsOfPools, type Pool, type PoolDetails } from "../../fleet/pools.ts";
import { listRegistrationTokens, type RegistrationToken } from "../../fleet/registration.ts";
import { isServersOwn } from "../../fleet/runners.ts";
import { readableRepositories } from "../../forge/readable.ts";
import type { App } from "../../store/app.ts";
import { Time } from "../fields.ts";
import type { UserContext } from "../operation.ts";

const Text = v.string();
const Count = v.number();

const QueueSummary = v.object({ name: Text, paused: v.nullable(Text), waiting: Count, running: Count });
export type QueueSummary = v.InferOutput<typeof QueueSummary>;

const TokenSummary = v.object({
  id: Count,
  name: Text,
  created_at: Time,
  first_used_at: v.nullable(Time),
  last_used_at: v.nullable(Time),
  revoked_at: v.nullable(Time),
});

export const PoolSummary = v.object({
  name: Text,
  serves_all: v.boolean(),
  requires_signatures: v.boolean(),
  repositories: v.array(Text),
  maintainers: v.array(Text),
  queues: v.array(QueueSummary),
  tokens: v.array(TokenSummary),
  plugins: v.array(v.object({ plugin: Text, sha: v.nullable(Text), parameters: v.record(Text, Text) })),
  plugin_policy: PluginPolicy,
});
export type PoolSummary = v.InferOutput<typeof PoolSummary>;

/** Only the id, for a job that the caller may not read. */
const JobSummary = v.object({ id: Count, title: v.optional(Text), url: v.optional(Text) });
type JobSummary = v.InferOutput<typeof JobSummary>;

export const RunnerSummary = v.object({
  name: Text,
  pool: v.nullable(Text),
  queue: v.nullable(Text),
  labels: v.array(Text),
  tags: v.record(Text, Text),
  lifecycle: v.picklist(LIFECYCLES),
  since: Time,
  jobs: v.array(JobSummary),
  in_server: v.pipe(v.boolean(), v.description("Whether it is the one that `serve --runner` starts.")),
  token_id: v.nullable(Count),
  last_seen_at: v.nullable(Time),
});
export type RunnerSummary = v.InferOutput<typeof RunnerSummary>;

export function summarisePools({ app: { db } }: UserContext, pools: Pool[], loads: Load[]): PoolSummary[] {
  const ids = pools.map(({ id }) => id);
  const details = detailsOfPools(db, ids);
  const plugins = Map.groupBy(pluginsOfPools(db, ids), ({ poolId }) => poolId);
  const policyOf = poolPluginPolicies(db, ids);
  const tokens = Map.groupBy(listRegistrationTokens(db, ids), ({ pool }) => pool);
  return pools.map(({ id, name }) => {
    const { servesAll, requiresSignatures, repositories, maintainers } = details.get(id) as PoolDetails;
    return {
      name,
      serves_all: servesAll,
      requires_signatures: requiresSignatures,
      repositories,
      maintainers,
      plugins: (plugins.get(id) ?? []).map(({ reference, plugin, parameters }) => {
        return { plugin: reference, sha: plugin.sha ?? null, parameters };
      }),
      plugin_policy: policyOf(id),
      queues: loads.flatMap(({ queue, waiting, running }) => {
        return queue?.pool === name ? [{ name: queue.queue, paused: queue.pausedReason, waiting, running }] : [];
      }),
      tokens: (tokens.get(name) ?? []).map(summariseToken),
    };
  });
}

function summariseToken(token: RegistrationToken): v.InferOutput<typeof TokenSummary> {
  return {
    id: token.id,
    name: token.name,
    created_at: isoTime(token.createdAt),
    first_used_at: isoTime(token.firstUsedAt),
    last_used_at: isoTime(token.lastUsedAt),
    revoked_at: isoTime(token.revokedAt),
  };
}

export function summariseRunners({ app, actor }: UserContext, runners: RunnerStatus[]): RunnerSummary[] {
  const jobs = runners.flatMap(({ held }) => held);
  const readable = readableRepositories(
    app.db,
    actor,
    "workflow:read",
    jobs.map(({ repositoryId }) => repositoryId),
  );
  const runs = runsById(
    app.db,
    jobs.map(({ runId }) => runId),
  );
  const summariseJob = ({ id, name, repositoryId, runId }: HeldJob): JobSummary => {
    const repository = readable.get(repositoryId);
    const run = runs.get(runId);
    if (!repository || !run) return { id };
    const title = `${repository.fullName} run ${run.number}: ${name}`;
    return { id, title, url: `${app.url}${runPath(repository, run)}?job=${id}` };
  };
  return runners.map((runner) => summariseRunner(app, runner, runner.held.map(summariseJob)));
}

function summariseRunner(app: App, runner: RunnerStatus, jobs: JobSummary[]): RunnerSummary {
  const { name, pool, queue, profile, lifecycle } = runner;
  return {
    name,
    pool,
    queue,
    labels: profile?.labels ?? [],
    tags: profile?.tags ?? {},
    lifecycle,
    since: isoTime(runner.since),
    jobs,
    in_server: isServersOwn(app, name),
    token_id: runner.registrationTokenId,
    last_seen_at: isoTime(runner.lastSeenAt),
  };
}
