import * as v from "valibot";
import { PluginPolicy, poolPluginPolicy } from "../../actions/plugins/policy.ts";
import { attachedPlugins } from "../../actions/plugins/pools.ts";
import { isoTime } from "../../common/time.ts";
import { runById, runPath } from "../../engine/records/runs.ts";
import { type HeldJob, LIFECYCLES } from "../../fleet/lifecycle.ts";
import type { Load, RunnerStatus } from "../../fleet/load.ts";
import { listMaintainers, type Pool, repositoriesServed, requiresSignatures } from "../../fleet/pools.ts";
import { listRegistrationTokens } from "../../fleet/registration.ts";
import { can } from "../../forge/access.ts";
import { repositoryById } from "../../forge/repositories.ts";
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

export const RunnerSummary = v.object({
  name: Text,
  pool: v.nullable(Text),
  queue: v.nullable(Text),
  labels: v.array(Text),
  tags: v.record(Text, Text),
  lifecycle: v.picklist(LIFECYCLES),
  since: Time,
  jobs: v.array(JobSummary),
  token_id: v.nullable(Count),
  last_seen_at: v.nullable(Time),
});
export type RunnerSummary = v.InferOutput<typeof RunnerSummary>;

export function summarisePool({ app: { db } }: UserContext, pool: Pool, loads: Load[]): PoolSummary {
  const served = repositoriesServed(db, pool);
  return {
    name: pool.name,
    serves_all: served.length === 0,
    requires_signatures: requiresSignatures(db, pool),
    repositories: served.flatMap((id) => repositoryById(db, id)?.fullName ?? []),
    maintainers: listMaintainers(db, pool),
    plugins: attachedPlugins(db, pool.id).map(({ reference, plugin, parameters }) => {
      return { plugin: reference, sha: plugin.sha ?? null, parameters };
    }),
    plugin_policy: poolPluginPolicy(db, pool.id),
    queues: loads.flatMap(({ queue, waiting, running }) => {
      return queue?.pool === pool.name ? [{ name: queue.queue, paused: queue.pausedReason, waiting, running }] : [];
    }),
    tokens: listRegistrationTokens(db, pool).map((token) => ({
      id: token.id,
      name: token.name,
      created_at: isoTime(token.createdAt),
      first_used_at: isoTime(token.firstUsedAt),
      last_used_at: isoTime(token.lastUsedAt),
      revoked_at: isoTime(token.revokedAt),
    })),
  };
}

export function summariseRunner(context: UserContext, runner: RunnerStatus): RunnerSummary {
  const { name, pool, queue, profile, lifecycle } = runner;
  return {
    name,
    pool,
    queue,
    labels: profile?.labels ?? [],
    tags: profile?.tags ?? {},
    lifecycle,
    since: isoTime(runner.since),
    jobs: runner.held.map((job) => summariseJob(context, job)),
    token_id: runner.registrationTokenId,
    last_seen_at: isoTime(runner.lastSeenAt),
  };
}

function summariseJob({ app, actor }: UserContext, job: HeldJob): v.InferOutput<typeof JobSummary> {
  const repository = repositoryById(app.db, job.repositoryId);
  const run = runById(app.db, job.runId);
  if (!repository || !run || !can(app.db, actor, repository, "workflow:read")) return { id: job.id };
  const title = `${repository.fullName} run ${run.number}: ${job.name}`;
  return { id: job.id, title, url: `${app.url}${runPath(repository, run)}?job=${job.id}` };
}
