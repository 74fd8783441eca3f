import * as v from "valibot";
import { isoTime } from "../common/time.ts";
import * as secrets from "../secrets/secrets.ts";
import * as variables from "../secrets/variables.ts";
import { Name, Nothing, Time } from "./fields.ts";
import { repositoryOperation } from "./operation.ts";

// Ignoring this field would hand every job what was meant for one environment.
const Setting = v.object({
  name: Name,
  value: v.string(),
  environment: v.optional(v.never("is not supported: secrets and variables belong to the whole repository")),
});

export const listSecrets = repositoryOperation({
  route: "GET /api/repos/secrets",
  summary: "List the names of a repository's secrets",
  ability: "secret:list",
  input: Nothing,
  output: v.object({ secrets: v.array(v.object({ name: v.string(), updated_at: Time })) }),
  perform: ({ app, repository }) => ({
    secrets: secrets
      .listSecrets(app.db, repository.id)
      .map(({ name, updatedAt }) => ({ name, updated_at: isoTime(updatedAt) })),
  }),
});

export const setSecret = repositoryOperation({
  route: "POST /api/repos/secrets",
  summary: "Set a secret. Its value cannot be read back",
  ability: "secret:write",
  audit: "secret.set",
  input: Setting,
  output: Nothing,
  perform: ({ app, repository }, { name, value }) => {
    secrets.setSecret(app, repository.id, name, value);
    return {};
  },
});

export const deleteSecret = repositoryOperation({
  route: "POST /api/repos/secrets/delete",
  summary: "Delete a secret",
  ability: "secret:write",
  audit: "secret.deleted",
  input: v.omit(Setting, ["value"]),
  output: Nothing,
  perform: ({ app, repository }, { name }) => {
    secrets.deleteSecret(app.db, repository.id, name);
    return {};
  },
});

export const listVariables = repositoryOperation({
  route: "GET /api/repos/variables",
  summary: "List a repository's variables",
  ability: "secret:list",
  input: Nothing,
  output: v.object({ variables: v.array(v.object({ name: v.string(), value: v.string(), updated_at: Time })) }),
  perform: ({ app, repository }) => ({
    variables: variables.listVariables(app.db, repository.id).map(({ name, value, updatedAt }) => {
      return { name, value, updated_at: isoTime(updatedAt) };
    }),
  }),
});

export const setVariable = repositoryOperation({
  route: "POST /api/repos/variables",
  summary: "Set a variable",
  ability: "secret:write",
  audit: "variable.set",
  input: Setting,
  output: Nothing,
  perform: ({ app, repository }, { name, value }) => {
    variables.setVariable(app, repository.id, name, value);
    return {};
  },
});

export const deleteVariable = repositoryOperation({
  route: "POST /api/repos/variables/delete",
  summary: "Delete a variable",
  ability: "secret:write",
  audit: "variable.deleted",
  input: v.omit(Setting, ["value"]),
  output: Nothing,
  perform: ({ app, repository }, { name }) => {
    variables.deleteVariable(app.db, repository.id, name);
    return {};
  },
});
