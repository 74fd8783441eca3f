// What the report judges workflows against: the user's server, whatever its release, or else a new one of this release.
import { buildClientSchema, getIntrospectionQuery, type IntrospectionQuery } from "graphql";
import { Engine } from "../../../runner/containers/engine.ts";
import { findImagePrograms } from "../../../runner/machine/programs.ts";
import { defaultLabels } from "../../../runner/settings.ts";
import type { Catalogue } from "../../github/meta.ts";
import type { FindObstacles } from "../../imports/github/report/answers.ts";
import { assumeObstacles } from "../../imports/github/report/report.ts";
import type { Served } from "../../imports/github/report/served.ts";
import { unlessMissing } from "../../imports/github/source/api.ts";
import type { SecretName } from "../../imports/github/source/settings.ts";
import type { SecretList } from "../../operations/secrets/shapes.ts";
import { ABILITIES } from "../../protocol/abilities.ts";
import type { ApiClient, RepositoryClient } from "../api-client.ts";

export type Judge = {
  ask: FindObstacles;
  served: Served;
  secrets: SecretName[];
  hasRepository: (name: string) => Promise<boolean>;
};

export async function serverAt(api: ApiClient, server: RepositoryClient): Promise<Judge> {
  const query = getIntrospectionQuery({ descriptions: false, inputValueDeprecation: true });
  const [catalogue, secrets] = await Promise.all([api.get<Catalogue>("/api/v3"), secretsHere(server)]);
  // The first release lists only its endpoints, and has no GraphQL.
  const introspected =
    catalogue.turned_off && (await api.post<{ data: IntrospectionQuery }>("/api/graphql", { query }));
  const repositories = new Map<string, Promise<unknown>>();
  const find = (name: string): Promise<unknown> => api.repository(name).get("/api/repos/show").catch(unlessMissing);
  return {
    ask: (questions) => server.post("/api/repos/import/check", questions),
    served: { ...catalogue, schema: introspected && buildClientSchema(introspected.data) },
    secrets,
    hasRepository: async (name) => Boolean(await repositories.getOrInsertComputed(name, find)),
  };
}

/** It has one runner, like this machine. */
export async function assumedServer(): Promise<Judge> {
  const { CATALOGUE } = await import("../../server/github/endpoints.ts");
  const { SCHEMA } = await import("../../server/graphql/schema.ts");
  const runner = {
    labels: defaultLabels(),
    isolation: process.platform === "linux" ? ("sandbox" as const) : ("host" as const),
    abilities: Engine.find() ? [ABILITIES.containers] : [],
    programs: findImagePrograms(),
  };
  return {
    ask: async (questions) => assumeObstacles(questions, runner),
    served: { ...CATALOGUE, schema: SCHEMA },
    secrets: [],
    hasRepository: async () => false,
  };
}

async function secretsHere(server: RepositoryClient): Promise<SecretName[]> {
  const listIn = async (environment?: string): Promise<SecretName[]> => {
    const { secrets } = await server.get<SecretList>("/api/repos/secrets", { environment });
    return secrets
      .filter(({ level }) => !environment || level === "environment")
      .map(({ name }) => ({ name, environment }));
  };
  const found = await server.get<{ environments: { name: string }[] }>("/api/repos/environments").catch(unlessMissing);
  if (found) return (await Promise.all([undefined, ...found.environments.map(({ name }) => name)].map(listIn))).flat();
  // Until it exists, it is sure only of its owner's.
  return (await server.get<SecretList>("/api/secrets")).secrets.map(({ name }) => ({ name }));
}
