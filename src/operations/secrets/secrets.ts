// The secrets and variables of a repository, or of one of its environments.
import * as v from "valibot";
import { requireEnvironment } from "../../engine/records/environments.ts";
import { type Holder, holder, holdersFor } from "../../secrets/holders.ts";
import * as secrets from "../../secrets/secrets.ts";
import * as variables from "../../secrets/variables.ts";
import { Name, Nothing, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import * as shapes from "./shapes.ts";

const WHERE = { environment: omittable(Name) };

function holderOf({ app, repository }: RepositoryContext, environment?: string): Holder {
  if (environment === undefined) return holder("repository", repository.id);
  return holder("environment", requireEnvironment(app.db, repository.id, environment).id);
}

function inReach(context: RepositoryContext, environment?: string): Holder[] {
  return holdersFor(context.repository, {
    environment: environment ? holderOf(context, environment).holderId : undefined,
  });
}

export const listSecrets = repositoryOperation({
  route: "GET /api/repos/secrets",
  summary: "List the names of the secrets that reach a repository's jobs, each with the level that answers",
  ability: "secret:list",
  input: v.object(WHERE),
  output: shapes.SecretList,
  read: (context, { environment }) => shapes.secretList(context.app.db, inReach(context, environment)),
});

export const setSecret = repositoryOperation({
  route: "POST /api/repos/secrets",
  summary: "Set a secret. Its value cannot be read back",
  ability: "secret:write",
  audit: "secret.set",
  input: v.object({ ...shapes.NAME_AND_VALUE, ...WHERE }),
  output: Nothing,
  commit: (context, { name, value, environment }) => {
    secrets.setSecret(context.app, holderOf(context, environment), name, value);
    return {};
  },
});

export const deleteSecret = repositoryOperation({
  route: "POST /api/repos/secrets/delete",
  summary: "Delete a secret",
  ability: "secret:delete",
  audit: "secret.deleted",
  input: v.object({ name: Name, ...WHERE }),
  output: Nothing,
  commit: (context, { name, environment }) => {
    secrets.deleteSecret(context.app.db, holderOf(context, environment), name);
    return {};
  },
});

export const listVariables = repositoryOperation({
  route: "GET /api/repos/variables",
  summary: "List the variables that reach a repository's jobs, each with the level that answers and what it overrides",
  ability: "secret:list",
  input: v.object(WHERE),
  output: shapes.VariableList,
  read: (context, { environment }) => shapes.variableList(context.app.db, inReach(context, environment)),
});

export const setVariable = repositoryOperation({
  route: "POST /api/repos/variables",
  summary: "Set a variable",
  ability: "secret:write",
  audit: "variable.set",
  alsoAudits: ["value"],
  input: v.object({ ...shapes.VariableChange.entries, ...WHERE }),
  output: shapes.VariableSet,
  commit: (context, { environment, ...change }) => {
    return shapes.setVariableNoting(context.app, holderOf(context, environment), change);
  },
});

export const deleteVariable = repositoryOperation({
  route: "POST /api/repos/variables/delete",
  summary: "Delete a variable",
  ability: "secret:delete",
  audit: "variable.deleted",
  input: v.object({ name: Name, ...WHERE }),
  output: Nothing,
  commit: (context, { name, environment }) => {
    variables.deleteVariable(context.app.db, holderOf(context, environment), name);
    return {};
  },
});
