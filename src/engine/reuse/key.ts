// A job's key: a digest of everything that is known beforehand to decide its result.
import { type Json, type JsonObject, mapValues } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { artifactsSeenBy } from "../../results/artifacts/artifacts.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { holdersFor } from "../../secrets/holders.ts";
import { openSecrets } from "../../secrets/secrets.ts";
import { isReference } from "../../secrets/stores.ts";
import type { App } from "../../store/app.ts";
import { type ContextPath, valueAt } from "../../workflow/expressions/reads.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import { jobScope } from "../advance/contexts.ts";
import type { Graph } from "../advance/graph.ts";
import { pluginsOf } from "../advance/plugins.ts";
import { secretsContext } from "../claims/job-secrets.ts";
import { grantedPermissions } from "../claims/permissions.ts";
import type { Job, Plan, StepsPlan } from "../records/jobs.ts";
import type { ReuseKey } from "./entries.ts";
import type { Survey } from "./survey.ts";
import { stampOfSettings } from "./traces.ts";

/** The others are made on the runner out of these, or are in the key whole. */
const KEYED_CONTEXTS = ["github", "reviewos", "needs", "vars", "secrets", "strategy", "job"];

/** Returns the function that makes a key for any of the run's jobs. It refuses a job that can have none. */
export function keyMaker(app: App, graph: Graph): (job: Job, survey: Survey) => ReuseKey {
  const { run, input } = graph.facts;
  const stamp = stampOfSettings(app, run.repositoryId);
  let secrets: Record<string, string> | undefined;
  const secretsOf = (job: Job): JsonObject => {
    secrets ??= run.isTrusted ? openSecrets(app, holdersFor(requireRepository(app.db, run.repositoryId))) : {};
    return secretsContext(graph, job, { general: secrets, environment: {} }, { GITHUB_TOKEN: "" });
  };
  // Under the application's key, so that a digest tells nothing about a secret.
  const digest = (value: unknown): string => app.key.digest("reuse", JSON.stringify(value ?? null));

  return (job, { found, reads, readers = {} }) => {
    const values = Object.entries(valuesRead(graph, job, reads, secretsOf)).map(([name, value]) => {
      const reader = readers[name] ?? readers[`${name}_path`];
      return [reader ? `${name} (which ${reader} mentions)` : name, value];
    });
    const all = { ...found, ...declaredInputs(app, graph, job), ...Object.fromEntries(values) };
    const inputs = mapValues(all, digest);
    const key = digest([run.repositoryId, Object.entries(inputs).sort()]);
    const slot = digest([input.sources[job.source]?.path, job.key, job.plan?.matrix, job.plan?.copy]);
    return { key, slot, stamp, inputs };
  };
}

function declaredInputs({ db }: App, graph: Graph, job: Job): Record<string, unknown> {
  const { run, input } = graph.facts;
  const { demand, timeoutMinutes, reuse } = (job.plan as Plan).steps as StepsPlan;
  // What these come to is in the key, where it matters.
  const {
    name: _name,
    if: _if,
    concurrency: _group,
    strategy: _strategy,
    ...definition
  } = graph.definition(job) as StepsJob;
  const { env, defaults } = graph.workflow(job.source);
  const granted = grantedPermissions(graph, job);
  // With this permission it could download them through the API, where nothing is traced.
  const artifacts = granted.actions ? artifactsSeenBy(db, attemptOfJob(job)) : [];
  return {
    // A fork's caches are its pull request's own, and so is what passed with them.
    "its trust": run.isTrusted ? "trusted" : [run.ref, run.pullNumber ?? run.id],
    "its definition": [job.key, definition, timeoutMinutes, reuse],
    "its workflow's env and defaults": [env, defaults, input.env ?? {}],
    "its matrix values": [job.plan?.matrix, job.plan?.copy],
    "its inputs": jobScope(graph, job).contexts.inputs,
    "its runner's labels": [demand.labels, demand.pool, demand.tags],
    "its permissions": granted,
    "its plugins": pluginsOf(graph, job).map(({ plugin, parameters }) => [plugin.digest, parameters]),
    "the run's artifacts": artifacts.map(({ name, sha256 }) => `${sha256} ${name}`).sort(),
  };
}

function valuesRead(graph: Graph, job: Job, reads: ContextPath[], secretsOf: (job: Job) => JsonObject): JsonObject {
  const ofPlugins = pluginsOf(graph, job).flatMap(({ plugin, parameters }) => {
    const names = Object.keys(parameters).filter((name) => plugin.manifest.parameters[name]?.type === "secret");
    return names.map((name) => ["secrets", parameters[name] ?? ""]);
  });
  const paths = [...reads, ...ofPlugins].filter(([context = ""]) => KEYED_CONTEXTS.includes(context)).map(meaningOf);
  const source = graph.facts.input.sources[job.source];
  const contexts: JsonObject = {
    ...jobScope(graph, job).contexts,
    secrets: paths.some(([context]) => context === "secrets") ? secretsOf(job) : {},
    job: {
      check_run_id: job.id,
      workflow_ref: `${source?.repository}/${source?.path}@${source?.ref}`,
      workflow_sha: source?.sha,
      workflow_repository: source?.repository,
      workflow_file_path: source?.path,
    },
  };
  return Object.fromEntries(
    paths.map((path) => {
      const value = valueAt(contexts, path);
      if (path[0] === "secrets") requireVersioned(value);
      return [path.join("."), value];
    }),
  );
}

/** The file at `event_path` holds the event. */
function meaningOf(path: ContextPath): ContextPath {
  return /^(github|reviewos)\.event_path$/i.test(path.join(".")) ? ["github", "event"] : path;
}

function requireVersioned(secrets: Json): void {
  const values = typeof secrets === "string" ? [secrets] : Object.values(secrets ?? {});
  if (values.some((value) => isReference(String(value)))) {
    refuse("conflict", "It reads a secret from a store, which does not say when that changes.");
  }
}
