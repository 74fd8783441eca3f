import * as v from "valibot";
import { YesOrNo } from "../common/fields.ts";
import { refuse } from "../common/refusal.ts";
import { isoTime } from "../common/time.ts";
import * as pools from "../fleet/pools.ts";
import * as runners from "../fleet/runners.ts";
import { findRepository, repositoryById } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import { Name, Nothing, omittable, Time } from "./fields.ts";
import { userOperation } from "./operation.ts";

export const showFleet = userOperation({
  route: "GET /api/instance/fleet",
  summary: "List pools, queues and runners",
  forAdministrators: true,
  scope: "fleet:read",
  input: Nothing,
  output: v.object({
    pools: v.array(
      v.object({
        name: v.string(),
        repositories: v.array(v.string()),
        queues: v.array(v.object({ name: v.string(), paused: v.nullable(v.string()) })),
      }),
    ),
    runners: v.array(
      v.object({
        name: v.string(),
        pool: v.nullable(v.string()),
        queue: v.nullable(v.string()),
        labels: v.array(v.string()),
        tags: v.record(v.string(), v.string()),
        disabled: v.boolean(),
        last_seen_at: v.nullable(Time),
      }),
    ),
  }),
  perform: ({ app: { db } }) => ({
    pools: pools.listPools(db).map(({ name, queues, repositoryIds }) => ({
      name,
      repositories: repositoryIds.flatMap((id) => repositoryById(db, id)?.fullName ?? []),
      queues: queues.map((queue) => ({ name: queue.name, paused: queue.pausedReason })),
    })),
    runners: runners.listRunners(db).map(({ name, pool, queue, profile, isDisabled, lastSeenAt }) => ({
      ...{ name, pool, queue },
      labels: profile?.labels ?? [],
      tags: profile?.tags ?? {},
      disabled: isDisabled === 1,
      last_seen_at: isoTime(lastSeenAt),
    })),
  }),
});

const FleetChange = v.variant("operation", [
  v.object({ operation: v.literal("create-pool"), pool: Name }),
  v.object({ operation: v.literal("require-signatures"), pool: Name, required: v.optional(YesOrNo, true) }),
  v.object({ operation: v.picklist(["create-queue", "resume-queue"]), pool: Name, queue: Name }),
  v.object({ operation: v.literal("pause-queue"), pool: Name, queue: Name, reason: Name }),
  v.object({ operation: v.picklist(["add-repository", "remove-repository"]), pool: Name, repository: Name }),
  v.object({ operation: v.literal("create-runner"), runner: Name, pool: omittable(Name), queue: omittable(Name) }),
  v.object({ operation: v.picklist(["enable-runner", "disable-runner", "delete-runner"]), runner: Name }),
]);
type FleetChange = v.InferOutput<typeof FleetChange>;

export const changeFleet = userOperation({
  route: "POST /api/instance/fleet",
  summary: "Change a pool, a queue or a runner. Creating a runner returns its token",
  forAdministrators: true,
  scope: "fleet:write",
  audit: "fleet.changed",
  input: FleetChange,
  output: v.object({ token: v.optional(v.string()) }),
  perform: ({ app }, change) => {
    if (change.operation !== "create-runner") {
      applyChange(app, change);
      return {};
    }
    const { runner, pool, queue } = change;
    if ((pool === undefined) !== (queue === undefined)) refuse("invalid", "Give both pool and queue, or neither.");
    return { token: runners.createRunner(app, runner, pool && queue ? pools.queueId(app.db, pool, queue) : undefined) };
  },
});

function applyChange(app: App, change: FleetChange): void {
  switch (change.operation) {
    case "create-pool":
      pools.ensurePool(app, change.pool);
      break;
    case "require-signatures":
      pools.setPoolRequiresSignatures(app.db, change.pool, change.required);
      break;
    case "create-queue":
      pools.ensureQueue(app.db, change.pool, change.queue);
      break;
    case "pause-queue":
    case "resume-queue":
      pools.setQueuePause(app, change.pool, change.queue, "reason" in change ? change.reason : null);
      break;
    case "add-repository":
    case "remove-repository": {
      const [owner = "", name = ""] = change.repository.split("/");
      const { id } =
        findRepository(app.db, owner, name) ?? refuse("not_found", `There is no repository ${change.repository}.`);
      pools.setPoolServes(app, change.pool, id, change.operation === "add-repository");
      break;
    }
    case "enable-runner":
    case "disable-runner":
      runners.setRunnerDisabled(app, change.runner, change.operation === "disable-runner");
      break;
    case "delete-runner":
      runners.deleteRunner(app.db, change.runner);
      break;
  }
}
