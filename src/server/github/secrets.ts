// Secrets and variables. GitHub has the same endpoints for a repository, an environment and an organisation.
import * as v from "valibot";
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { quote } from "../../common/words.ts";
import { githubSecret, githubVariable } from "../../github/secrets.ts";
import type { Callable } from "../../operations/operation.ts";
import {
  queryInheritedValues,
  queryOrganisationValues,
  queryRepositoryValues,
  type SecretsAndVariables,
} from "../../operations/secrets/queries.ts";
import * as own from "../../operations/secrets/secrets.ts";
import * as shared from "../../operations/secrets/shared-secrets.ts";
import { openSealedBox, sealingKeyOf } from "../../secrets/sealed-boxes.ts";
import {
  created,
  type Endpoint,
  type Endpoints,
  refusing,
  type TopLevelContext,
  type TopLevelEndpoints,
  type Unsupported,
} from "./context.ts";
import { wholeListResponse } from "./pagination.ts";

type Context = Omit<TopLevelContext, "call">;

/** The operations take the holder's name from the path's parameters. */
type Level = Record<"setSecret" | "deleteSecret" | "setVariable" | "deleteVariable", Callable> & {
  query: Callable<SecretsAndVariables>;
  /** What each secret and variable says beside its own fields. */
  shown?: JsonObject;
  unsupported?: Unsupported;
};

const REPOSITORY: Level = { ...own, query: queryRepositoryValues };

const ORGANISATION: Level = {
  query: queryOrganisationValues,
  setSecret: shared.setSharedSecret,
  deleteSecret: shared.deleteSharedSecret,
  setVariable: shared.setSharedVariable,
  deleteVariable: shared.deleteSharedVariable,
  // What an owner holds reaches all of its repositories, so a request for fewer cannot be met.
  shown: { visibility: "all" },
  unsupported: { visibility: ["all"], selected_repository_ids: [[]] },
};

const SealedBox = v.object({ encrypted_value: v.string(), key_id: v.string() });
const VariableChange = v.object({ name: v.optional(v.string()), value: v.optional(v.string()) });

export const SECRET_ENDPOINTS: Endpoints = {
  ...secretsAt("/actions/secrets", REPOSITORY),
  ...variablesAt("/actions/variables", REPOSITORY),
  ...secretsAt("/environments/{environment}/secrets", REPOSITORY),
  ...variablesAt("/environments/{environment}/variables", REPOSITORY),
  "GET /actions/organization-secrets": async (context) => {
    return wholeListResponse(context, (await context.call(queryInheritedValues, {})).secrets, githubSecret, "secrets");
  },
  "GET /actions/organization-variables": async (context) => {
    const { variables } = await context.call(queryInheritedValues, {});
    return wholeListResponse(context, variables, githubVariable, "variables");
  },
};

export const ORGANISATION_SECRET_ENDPOINTS: TopLevelEndpoints = {
  ...secretsAt("/orgs/{organisation}/actions/secrets", ORGANISATION),
  ...variablesAt("/orgs/{organisation}/actions/variables", ORGANISATION),
};

function inHolder<Output>({ forward, params }: Context, operation: Callable<Output>, fields?: object): Promise<Output> {
  return forward(operation, { owner: params.organisation, environment: params.environment, ...fields });
}

function named<Item extends { name: string }>(items: Item[], name = ""): Item | undefined {
  return items.find((item) => item.name === name.trim().toUpperCase());
}

function secretsAt(path: string, level: Level): Record<string, Endpoint<Context>> {
  const { query, shown, unsupported = {} } = level;
  return {
    [`GET ${path}`]: async (context) => {
      const { secrets } = await inHolder(context, query);
      return wholeListResponse(context, secrets, (secret) => ({ ...githubSecret(secret), ...shown }), "secrets");
    },
    [`GET ${path}/public-key`]: async (context) => {
      const { id, key } = await sealingKeyOf(context.app, (await inHolder(context, query)).holder);
      return { key_id: id, key };
    },
    [`GET ${path}/{name}`]: async (context) => {
      const { name = "" } = context.params;
      const secret = named((await inHolder(context, query)).secrets, name);
      return { ...githubSecret(secret ?? refuse("not_found", `There is no secret named ${quote(name)}.`)), ...shown };
    },
    [`PUT ${path}/{name}`]: refusing(unsupported, async (context) => {
      const { name } = context.params;
      const { holder, secrets } = await inHolder(context, query);
      const { key_id, encrypted_value } = validate(SealedBox, context.body);
      const value = await openSealedBox(context.app, holder, key_id, encrypted_value);
      await inHolder(context, level.setSecret, { name, value });
      return named(secrets, name) ? undefined : created({});
    }),
    [`DELETE ${path}/{name}`]: async (context) =>
      void (await inHolder(context, level.deleteSecret, { name: context.params.name })),
  };
}

function variablesAt(path: string, level: Level): Record<string, Endpoint<Context>> {
  const { query, shown, unsupported = {} } = level;
  const requireVariable = ({ variables }: SecretsAndVariables, name = ""): SecretsAndVariables["variables"][number] => {
    return named(variables, name) ?? refuse("not_found", `There is no variable named ${quote(name)}.`);
  };
  return {
    [`GET ${path}`]: async (context) => {
      const { variables } = await inHolder(context, query);
      return wholeListResponse(
        context,
        variables,
        (variable) => ({ ...githubVariable(variable), ...shown }),
        "variables",
      );
    },
    [`POST ${path}`]: refusing(unsupported, async (context) => {
      const { name, value } = context.body;
      await inHolder(context, level.setVariable, { name, value, only_if_new: true });
      return created({});
    }),
    [`GET ${path}/{name}`]: async (context) => {
      return { ...githubVariable(requireVariable(await inHolder(context, query), context.params.name)), ...shown };
    },
    [`PATCH ${path}/{name}`]: refusing(unsupported, async (context) => {
      const old = requireVariable(await inHolder(context, query), context.params.name);
      const { name, value = old.value } = validate(VariableChange, context.body);
      const renaming = name && !named([old], name) ? { name, only_if_new: true, replaces: old.name } : {};
      await inHolder(context, level.setVariable, { name: old.name, value, ...renaming });
      return undefined;
    }),
    [`DELETE ${path}/{name}`]: async (context) =>
      void (await inHolder(context, level.deleteVariable, { name: context.params.name })),
  };
}
