// Which secrets a job gets. They are chosen at the claim, when its trust, its gate and its runner are all known.
import { mapValues } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import type { Runner } from "../../fleet/runners.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { holder, holdersFor } from "../../secrets/holders.ts";
import { openSecrets } from "../../secrets/secrets.ts";
import { isReference, readReference } from "../../secrets/stores.ts";
import type { App } from "../../store/app.ts";
import { resolveTexts } from "../../workflow/expressions/template.ts";
import { jobScope } from "../advance/contexts.ts";
import { environmentOf } from "../advance/environments.ts";
import type { Graph } from "../advance/graph.ts";
import type { Job } from "../records/jobs.ts";

export type Secrets = Record<string, string>;

/** The environment's are apart, because they go to the job that names it and never pass through a caller. */
export type StoredSecrets = { general: Secrets; environment: Secrets };

/** What each `store://` reference has turned out to be, during one claim. */
export type Fetched = Map<string, string | Error>;

export function storedSecrets(app: App, graph: Graph, job: Job, runner: Runner): StoredSecrets {
  if (!graph.facts.run.isTrusted) return { general: {}, environment: {} };
  const named = namedSecrets(graph, job);
  const holders = holdersFor(requireRepository(app.db, job.repositoryId), { pool: runner.poolId ?? undefined });
  const environment = environmentOf(graph.facts, job);
  return {
    // A caller may pass a secret on under another name, so the job's own list cannot narrow what is opened for it.
    general: openSecrets(app, holders, graph.callOf(job) ? undefined : named),
    environment: environment ? openSecrets(app, [holder("environment", environment.id)], named) : {},
  };
}

export function referencesIn({ general, environment }: StoredSecrets): string[] {
  return [...Object.values(general), ...Object.values(environment)].filter(isReference);
}

export async function fetchReferences(app: App, repositoryId: number, all: string[], fetched: Fetched): Promise<void> {
  const { fullName } = requireRepository(app.db, repositoryId);
  const read = (text: string): Promise<string | Error> => readReference(app, fullName, text).catch((error) => error);
  await Promise.all([...new Set(all)].map(async (text) => fetched.set(text, await read(text))));
}

export function dereferenced({ general, environment }: StoredSecrets, fetched: Fetched): StoredSecrets {
  const follow = (stored: string, name: string): string => {
    const value = isReference(stored) ? fetched.get(stored) : stored;
    if (typeof value === "string") return value;
    return refuse("conflict", `The secret ${name} cannot be read from its store. ${messageOf(value)}`);
  };
  return { general: mapValues(general, follow), environment: mapValues(environment, follow) };
}

/** The `secrets` context. `tokens` are the job's own, which it always has. */
export function secretsContext(graph: Graph, job: Job, stored: StoredSecrets, tokens: Secrets): Secrets {
  const named = namedSecrets(graph, job);
  const passed = Object.entries(passedDown(graph, job, stored.general, tokens)).filter(([name]) => {
    return (named?.includes(name.toUpperCase()) ?? true) && !Object.hasOwn(stored.environment, name.toUpperCase());
  });
  return { ...Object.fromEntries(passed), ...stored.environment, ...tokens };
}

/** A called workflow has only what its direct caller names or lets it inherit, and the job's token. */
function passedDown(graph: Graph, job: Job, general: Secrets, tokens: Secrets): Secrets {
  const call = graph.callOf(job);
  if (!call) return { ...general, ...tokens };
  const secrets = passedDown(graph, call, general, tokens);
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
