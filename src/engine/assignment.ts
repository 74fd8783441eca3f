// What a runner is handed with a job. Secrets are chosen here, at the claim, and nowhere else.
import { createJobToken } from "../accounts/tokens.ts";
import type { JsonObject } from "../common/json.ts";
import type { Assignment } from "../protocol/messages.ts";
import { openSecrets } from "../secrets/secrets.ts";
import type { App } from "../store/app.ts";
import { resolveTexts } from "../workflow/expressions/template.ts";
import { jobScope } from "./advance/contexts.ts";
import type { Graph } from "./advance/graph.ts";
import type { Job } from "./jobs.ts";
import { grantedPermissions, scopesFor } from "./permissions.ts";

type Secrets = Record<string, string>;

export function buildAssignment(app: App, graph: Graph, job: Job, credential: string): Assignment {
  const { run, input, github } = graph.facts;
  const [definition, source, steps] = [graph.definition(job), input.sources[job.source], job.plan?.steps];
  if (!("steps" in definition) || !source || !steps) throw new Error(`job ${job.id} is not one for a runner`);

  const token = createJobToken(app, job.id, job.repositoryId, scopesFor(grantedPermissions(graph, job)));
  const stored = run.isTrusted ? openSecrets(app, run.repositoryId) : {};
  const tokens = { GITHUB_TOKEN: token, REVIEWOS_TOKEN: token };
  const secrets = { ...narrowed(secretsOf(graph, job, stored, tokens), namedSecrets(graph, job)), ...tokens };
  const { reviewos: _, ...contexts }: JsonObject = jobScope(graph, job).contexts;
  const { env, defaults } = graph.workflow(job.source);
  const { repository, ref, sha, path } = source;

  return {
    id: job.id,
    name: job.name,
    credential,
    lease_seconds: app.settings.lease_seconds,
    timeout_minutes: steps.timeoutMinutes,
    cancel_timeout_minutes: steps.cancelTimeoutMinutes,
    trusted: run.isTrusted === 1,
    contexts: { ...contexts, github: { ...github, job: job.key, token }, secrets },
    changed: input.changed,
    // A caller may have built a secret out of others, and each part is still a secret.
    masks: Object.values(stored).filter((value) => Object.values(secrets).some((held) => held.includes(value))),
    source: { repository, ref, sha, path },
    workflow: { env, defaults },
    env: input.env ?? {},
    copy: job.plan?.copy,
    job: definition,
    has_actions_host: app.settings.actions_host !== undefined,
  };
}

/** A called workflow has only what its direct caller names or lets it inherit, and the job's token. */
function secretsOf(graph: Graph, job: Job, stored: Secrets, tokens: Secrets): Secrets {
  const call = graph.callOf(job);
  if (!call) return { ...stored, ...tokens };
  const secrets = secretsOf(graph, call, stored, tokens);
  const definition = graph.definition(call);
  const passed = "uses" in definition ? definition.secrets : undefined;
  if (passed === "inherit") return secrets;
  const { contexts } = jobScope(graph, call);
  const github = { ...graph.facts.github, token: tokens.GITHUB_TOKEN };
  return { ...resolveTexts("secrets", passed, { contexts: { ...contexts, github, secrets } }), ...tokens };
}

/** The only secrets that the job is to have, if it or the job that uploaded it has said. */
export function namedSecrets(graph: Graph, job: Job): string[] | undefined {
  return (graph.definition(job).reviewos?.secrets ?? graph.upload(job)?.secrets)?.map((name) => name.toUpperCase());
}

function narrowed(secrets: Secrets, names: string[] | undefined): Secrets {
  return Object.fromEntries(Object.entries(secrets).filter(([name]) => names?.includes(name.toUpperCase()) ?? true));
}
