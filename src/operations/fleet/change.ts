import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import { reaches } from "../../accounts/scopes.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { takeBack } from "../../engine/claims/take-back.ts";
import { heldJobs, requestStop, retireRunner, setRunnerDisabled } from "../../fleet/lifecycle.ts";
import * as pools from "../../fleet/pools.ts";
import * as queues from "../../fleet/queues.ts";
import { createRegistrationToken, revokeRegistrationToken } from "../../fleet/registration.ts";
import { createRunner, replaceRunnerToken, requireNotServersOwn, runnerNamed } from "../../fleet/runners.ts";
import { roleOf } from "../../forge/access.ts";
import { findRepository } from "../../forge/repositories.ts";
import { announce } from "../../store/app.ts";
import { Name, omittable } from "../fields.ts";
import { type UserContext, userOperation } from "../operation.ts";
import { managedPool, managedRunner, manages, requireAdministrator } from "./access.ts";
import { isPluginChange, PluginChange, preparePluginChange } from "./plugins.ts";

const PoolChange = v.variant("operation", [
  v.object({ operation: v.literal("delete-pool"), pool: Name }),
  v.object({ operation: v.literal("require-signatures"), pool: Name, required: v.optional(YesOrNo, true) }),
  v.object({ operation: v.picklist(["add-maintainer", "remove-maintainer"]), pool: Name, user: Name }),
  v.object({ operation: v.picklist(["create-queue", "resume-queue", "delete-queue"]), pool: Name, queue: Name }),
  v.object({ operation: v.literal("pause-queue"), pool: Name, queue: Name, reason: Name }),
  v.object({ operation: v.picklist(["add-repository", "remove-repository"]), pool: Name, repository: Name }),
  v.object({ operation: v.literal("serve-all"), pool: Name }),
  v.object({ operation: v.literal("revoke-token"), pool: Name, token_id: Positive }),
]);

const RunnerChange = v.variant("operation", [
  v.object({ operation: v.picklist(["enable-runner", "disable-runner", "delete-runner"]), runner: Name }),
  v.object({ operation: v.literal("stop-runner"), runner: Name, force: v.optional(YesOrNo, false) }),
]);

const NewRunner = v.object({
  operation: v.literal("create-runner"),
  runner: Name,
  pool: omittable(Name),
  queue: omittable(Name),
  replace: v.pipe(v.optional(YesOrNo, false), v.description("Cut off a connected runner of that name.")),
});

export const changeFleet = userOperation({
  route: "POST /api/instance/fleet",
  summary: "Change a pool, queue, registration token or runner, as an administrator or the pool's maintainer",
  scope: "fleet:write",
  audit: "fleet.changed",
  input: v.variant("operation", [
    v.object({ operation: v.literal("create-pool"), pool: Name }),
    v.object({ operation: v.literal("create-token"), pool: Name, name: v.optional(Name, "registration") }),
    NewRunner,
    ...PluginChange.options,
    ...PoolChange.options,
    ...RunnerChange.options,
  ]),
  output: v.object({ token_id: v.optional(v.number()), token: v.optional(v.string()) }),
  prepare: async (context, change) => {
    return isPluginChange(change) ? preparePluginChange(context, managedPool(context, change.pool), change) : undefined;
  },
  commit: (context, change, changePlugins) => {
    const { app } = context;
    announce(app, "runners");
    if (change.operation === "create-runner") return { token: addRunner(context, change) };
    if (change.operation === "create-token") {
      const { id, token } = createRegistrationToken(app, managedPool(context, change.pool), change.name);
      return { token_id: id, token };
    }
    if (change.operation === "create-pool") {
      requireAdministrator(context, "create a pool");
      pools.ensurePool(app, change.pool);
    } else if (isPluginChange(change)) changePlugins?.();
    else if ("runner" in change) changeRunner(context, change);
    else changePool(context, managedPool(context, change.pool), change);
    return {};
  },
});

function changePool(context: UserContext, pool: pools.Pool, change: v.InferOutput<typeof PoolChange>): void {
  const { app } = context;
  switch (change.operation) {
    case "delete-pool":
      requireAdministrator(context, "delete a pool");
      pools.deletePool(app.db, pool);
      break;
    case "require-signatures":
      pools.setPoolRequiresSignatures(app.db, pool.name, change.required);
      break;
    case "add-maintainer":
    case "remove-maintainer":
      requireAdministrator(context, "choose a pool's maintainers");
      pools.setMaintainer(app.db, pool, requireUser(app.db, change.user), change.operation === "add-maintainer");
      break;
    case "create-queue":
      queues.ensureQueue(app.db, pool.name, change.queue);
      break;
    case "delete-queue":
      queues.deleteQueue(app.db, pool.name, change.queue);
      break;
    case "pause-queue":
    case "resume-queue":
      queues.setQueuePause(app, pool.name, change.queue, "reason" in change ? change.reason : null);
      break;
    case "add-repository":
    case "remove-repository":
      changeRepositories(context, pool, change.repository, change.operation === "add-repository");
      break;
    case "serve-all":
      requireAdministrator(context, "open a pool to every repository");
      pools.openPoolToAll(app, pool);
      break;
    case "revoke-token":
      revokeRegistrationToken(app, pool, change.token_id);
      break;
  }
}

/** A runner is handed a repository's code and secrets, so a maintainer must not be able to widen a pool at will. */
function changeRepositories(context: UserContext, pool: pools.Pool, fullName: string, serves: boolean): void {
  const { app, actor } = context;
  const [owner = "", name = ""] = fullName.split("/");
  const repository = findRepository(app.db, owner, name);
  const served = pools.repositoriesServed(app.db, pool);
  const isServed = served.includes(repository?.id ?? 0);
  const role = repository && roleOf(app.db, actor, repository);
  if (!repository || !(role || isServed)) refuse("not_found", `There is no repository ${fullName}.`);
  if (serves && !isServed && !reaches(role, "admin")) {
    refuse("forbidden", `Its runners would be given the secrets of ${fullName}, so this needs admin access to it.`);
  }
  if (!serves && isServed && served.length === 1) {
    const advice = 'Add another first, or pause its queues. An administrator who means to open it uses "serve-all".';
    refuse("conflict", `Removing a pool's last repository opens it to all of them. ${advice}`);
  }
  pools.setPoolServes(app, pool.name, repository.id, serves);
}

function addRunner(context: UserContext, change: v.InferOutput<typeof NewRunner>): string {
  const { runner: name, pool, queue, replace } = change;
  const { app } = context;
  if (pool === undefined && queue !== undefined) refuse("invalid", "Say which pool the queue is in.");
  if (pool === undefined) requireAdministrator(context, "create a runner that is in no pool");
  const place = pool === undefined ? undefined : queues.chooseQueue(app.db, managedPool(context, pool).name, queue);
  const existing = runnerNamed(app.db, name);
  if (existing && !manages(context, existing)) refuse("conflict", `The name ${quote(name)} is taken.`);
  requireNotServersOwn(app, name);
  return existing && replace ? replaceRunnerToken(app, existing, place?.id) : createRunner(app, name, place?.id);
}

function changeRunner(context: UserContext, change: v.InferOutput<typeof RunnerChange>): void {
  const { app } = context;
  const runner = managedRunner(context, change.runner);
  if (change.operation === "stop-runner") {
    requestStop(app, runner);
    if (change.force) takeBack(app, heldJobs(app.db, runner));
  } else if (change.operation === "delete-runner") {
    requireNotServersOwn(app, runner.name);
    retireRunner(app, runner);
  } else setRunnerDisabled(app, runner, change.operation === "disable-runner");
}
