import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import type { SecretList, VariableList } from "../../../operations/secrets/shapes.ts";
import type { ApiClient } from "../../api-client.ts";
import { flag, isSameName, key, type Resource, resource, type Values } from "../resource.ts";
import { checkTwins, versionOfTwin, writeOnlyTwin } from "./write-only.ts";

type Kind = "secrets" | "variables";
type SecretScope = {
  repository: string | null;
  environment: string | null;
  owner: string | null;
  pool?: string | null;
};
type Entry = SecretScope & { name: string };

const SCOPES = "`secrets:write` for a repository's, and `secrets:admin` for any other";

function place(description: string): { type: "string"; description: string; replaces: true; ignoresCase: true } {
  return { type: "string", description, replaces: true, ignoresCase: true };
}

const PLACES = {
  repository: place("The repository that has it, as `owner/name`."),
  environment: place("With `repository`, the environment that has it."),
  owner: place("The user or organisation, all of whose repositories get it."),
  instance: { ...flag("Every repository on the server gets it."), replaces: true },
} as const;

const IDS = ["environment:{repository}:{environment}:{name}", "repository:{repository}:{name}", "owner:{owner}:{name}"];
const OF_INSTANCE = "instance:{name}";

/** The whole server is never a default, or a variable that happened to be null would hand a secret to everybody. */
function checkPlace(config: Values): void {
  const choices = ["repository", "owner", "pool", "instance"].filter((name) => name in config);
  if (choices.filter((name) => config[name]).length !== 1) refuse("invalid", `Give exactly one of ${oneOf(choices)}.`);
  if (config.environment !== null && !config.repository) refuse("invalid", "environment needs repository too.");
  if (config.environment === "")
    refuse("invalid", "environment cannot be empty. Leave it out for the whole repository.");
}

function levelOf({ repository, environment, owner, pool }: SecretScope): string {
  return Object.entries({ environment, repository, owner, pool }).find(([, name]) => name)?.[0] ?? "instance";
}

/** The client, the route and the fields that say whose it is. */
function routeOf(
  api: ApiClient,
  kind: Kind,
  { repository, environment, owner, pool }: SecretScope,
): [ApiClient, string, object] {
  if (repository) return [api.repository(repository), `/api/repos/${kind}`, { environment: environment ?? undefined }];
  return [api, `/api/${kind}`, { owner: owner ?? undefined, pool: pool ?? undefined }];
}

/** A list also has those of wider levels that reach the same jobs. */
async function find<Listed extends Kind>(
  api: ApiClient,
  kind: Listed,
  entry: Entry,
): Promise<(SecretList & VariableList)[Listed][number] | undefined> {
  const [client, route, fields] = routeOf(api, kind, entry);
  const listed = (await client.get<SecretList & VariableList>(route, fields))[kind];
  return listed.find(({ name, level }) => level === levelOf(entry) && isSameName(name, entry.name));
}

function send(
  api: ApiClient,
  kind: Kind,
  action: "" | "/delete",
  entry: Entry,
  value?: string | null,
): Promise<undefined> {
  const [client, route, fields] = routeOf(api, kind, entry);
  return client.post(route + action, { ...fields, name: entry.name, value });
}

export const SECRET: Resource = resource({
  description: "A secret of a repository, an environment, an owner, a pool or the whole server.",
  scopes: SCOPES,
  ids: [...IDS, "pool:{pool}:{name}", OF_INSTANCE],
  attributes: {
    ...PLACES,
    pool: place("The pool, whose runners' jobs get it."),
    name: key("What workflows know it by."),
    value: { type: "string", isSensitive: true, isVerbatim: true, description: "The secret. The state holds it." },
    value_wo: writeOnlyTwin("value"),
    value_wo_version: versionOfTwin("value"),
    updated_at: {
      type: "string",
      computed: "always",
      description: "If somebody else sets the secret, this shows it, and the plan sets it back.",
    },
  },
  validate(config) {
    checkPlace(config);
    checkTwins(config, "value");
    if (config.value === null && config.value_wo === null) refuse("invalid", "Give value or value_wo.");
  },
  async read(api, state) {
    const found = await find(api, "secrets", state);
    const forgotten = found?.updated_at === state.updated_at ? {} : { value: null, value_wo_version: null };
    return found && { ...forgotten, updated_at: found.updated_at, instance: found.level === "instance" };
  },
  async update(api, wanted) {
    await send(api, "secrets", "", wanted, wanted.value ?? wanted.value_wo);
    return find(api, "secrets", wanted);
  },
  delete: (api, state) => send(api, "secrets", "/delete", state),
});

export const VARIABLE: Resource = resource({
  description: "A variable of a repository, an environment, an owner or the whole server.",
  scopes: SCOPES,
  ids: [...IDS, OF_INSTANCE],
  attributes: {
    ...PLACES,
    name: key("What workflows know it by."),
    value: { type: "string", isRequired: true, isVerbatim: true, description: "Its text." },
  },
  validate: checkPlace,
  async read(api, state) {
    const found = await find(api, "variables", state);
    return found && { value: found.value, instance: found.level === "instance" };
  },
  update: (api, wanted) => send(api, "variables", "", wanted, wanted.value),
  delete: (api, state) => send(api, "variables", "/delete", state),
});
