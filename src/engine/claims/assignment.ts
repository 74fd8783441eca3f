// What a runner is handed with a job.

import { createJobToken } from "../../accounts/tokens.ts";
import { assignPlugins } from "../../actions/plugins/assign.ts";
import { containerActionsFor } from "../../actions/policy.ts";
import type { JsonObject } from "../../common/json.ts";
import { coverageSettingsOf } from "../../coverage/settings.ts";
import type { Runner } from "../../fleet/runners.ts";
import { requireRepository } from "../../forge/repositories.ts";
import type { Assignment } from "../../protocol/messages.ts";
import { signed } from "../../protocol/signatures.ts";
import { stopWriting } from "../../results/shell-visits.ts";
import { holder } from "../../secrets/holders.ts";
import { signingKey } from "../../secrets/signing-keys.ts";
import { variablesOf } from "../../secrets/variables.ts";
import type { App } from "../../store/app.ts";
import { newCredential } from "../../store/key.ts";
import { jobScope } from "../advance/contexts.ts";
import { environmentOf } from "../advance/environments.ts";
import type { Graph } from "../advance/graph.ts";
import { pluginsOf } from "../advance/plugins.ts";
import { toolScopesOf } from "../attempts/cache-access.ts";
import { identityAccess } from "../attempts/identity.ts";
import type { Job } from "../records/jobs.ts";
import { type StoredSecrets, secretsContext } from "./job-secrets.ts";
import { grantedPermissions, scopesFor } from "./permissions.ts";

const HOLD_MINUTES = 30;

export function buildAssignment(app: App, graph: Graph, job: Job, runner: Runner, stored: StoredSecrets): Assignment {
  const { run, input, github } = graph.facts;
  const definition = graph.definition(job);
  const source = input.sources[job.source];
  const steps = job.plan?.steps;
  if (!("steps" in definition) || !source || !steps) throw new Error(`job ${job.id} is not one for a runner`);

  const running = requireRepository(app.db, job.repositoryId);
  const isTrusted = run.isTrusted === 1;
  const plugins = assignPlugins(app, { repository: running, isTrusted, runner }, pluginsOf(graph, job));
  const granted = grantedPermissions(graph, job);
  const token = createJobToken(app, job.id, job.repositoryId, scopesFor(granted));
  if (job.plan?.steps?.carriesOnFrom) stopWriting(app.db, job.id);
  const secrets = secretsContext(graph, job, stored, { GITHUB_TOKEN: token, REVIEWOS_TOKEN: token });
  const identity = granted["id-token"] === "write" ? identityAccess(app, job) : undefined;
  // A caller may have built a secret out of others, and each part is still a secret.
  const parts = Object.values(stored.general).filter((part) =>
    Object.values(secrets).some((held) => held.includes(part)),
  );

  const { reviewos: _, ...contexts }: JsonObject = jobScope(graph, job).contexts;
  const { env, defaults } = graph.workflow(job.source);
  const { repository, ref, sha, path } = source;
  const assignment: Assignment = {
    id: job.id,
    name: job.name,
    credential: newCredential("rva"),
    lease_seconds: app.settings.lease_seconds,
    timeout_minutes: steps.timeoutMinutes,
    cancel_timeout_minutes: steps.cancelTimeoutMinutes,
    trusted: isTrusted,
    contexts: { ...contexts, github: { ...github, job: job.key, token }, secrets, vars: variablesFor(app, graph, job) },
    changed: input.changed,
    masks: identity ? [...parts, identity.token] : parts,
    source: { repository, ref, sha, path },
    workflow: { env, defaults },
    env: input.env ?? {},
    copy: job.plan?.copy,
    // Its own leg is in the contexts. The whole matrix would make a large one cost the square of its size to hand out.
    job: { ...definition, strategy: undefined },
    labels: steps.demand.labels,
    plugins,
    container_actions: containerActionsFor(app, running),
    has_actions_host: app.settings.actions_host !== undefined,
    codecov_stand_in: coverageSettingsOf(app.db, running.id).codecovStandIn,
    tool_scopes: toolScopesOf(app.db, job),
    identity,
    keeps_machine: app.settings.keep_failed_minutes > 0,
    hold_minutes: steps.isHeld ? HOLD_MINUTES : undefined,
    carries_on_from: steps.carriesOnFrom,
    requires_signature: runner.requiresSignatures === 1,
  };
  return signed(assignment, signingKey(app, "steps"));
}

function variablesFor({ db }: App, { facts }: Graph, job: Job): JsonObject {
  const environment = environmentOf(facts, job);
  return { ...facts.vars, ...(environment && variablesOf(db, [holder("environment", environment.id)])) };
}
