// Secrets and variables that many repositories share: an owner's, a pool's, or with neither named the instance's.

import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { authorise, can } from "../../forge/access.ts";
import { type Holder, holder, INSTANCE } from "../../secrets/holders.ts";
import * as secrets from "../../secrets/secrets.ts";
import { isReference } from "../../secrets/stores.ts";
import * as variables from "../../secrets/variables.ts";
import { Name, Nothing, omittable } from "../fields.ts";
import { managedPool, requireAdministrator } from "../fleet/access.ts";
import { type UserContext, userOperation } from "../operation.ts";
import * as shapes from "./shapes.ts";

const OWNER = { owner: omittable(Name) };
const OWNER_OR_POOL = { ...OWNER, pool: omittable(Name) };

// A variable that ignored the field would be set for the whole instance.
const OWNER_ONLY = { ...OWNER, pool: v.optional(v.never("is only for secrets: pools have no variables")) };

function holderOf(
  context: UserContext,
  access: "list" | "write",
  { owner, pool }: { owner?: string; pool?: string },
): Holder {
  const { app, actor } = context;
  if (owner && pool) refuse("invalid", "Give an owner or a pool, not both.");
  if (pool) return holder("pool", managedPool(context, pool).id);
  if (owner) {
    const account = requireAccount(app.db, owner);
    authorise(app.db, actor, account, `owner:${access}-secrets`);
    return holder("owner", account.id);
  }
  if (can(app.db, actor, "instance", `instance:${access}-secrets`)) return INSTANCE;
  return refuse("forbidden", "Only an administrator can do this. For your own, give owner.");
}

export const listSharedSecrets = userOperation({
  route: "GET /api/secrets",
  summary: "List the names of an owner's, a pool's or the instance's secrets",
  scope: "secrets:read",
  input: v.object(OWNER_OR_POOL),
  output: shapes.SecretList,
  read: (context, where) => shapes.secretList(context.app.db, [holderOf(context, "list", where)]),
});

export const setSharedSecret = userOperation({
  route: "POST /api/secrets",
  summary: "Set a secret of an owner, a pool or the instance. Its value cannot be read back",
  scope: "secrets:admin",
  audit: "secret.set",
  input: v.object({ ...shapes.NAME_AND_VALUE, ...OWNER_OR_POOL }),
  output: Nothing,
  commit: (context, { name, value, ...where }) => {
    const own = holderOf(context, "write", where);
    // A store trusts repositories. A pool's maintainer would read it through other people's jobs on their machines.
    if (where.pool && isReference(value)) requireAdministrator(context, "point a pool's secret at a store");
    secrets.setSecret(context.app, own, name, value);
    return {};
  },
});

export const deleteSharedSecret = userOperation({
  route: "POST /api/secrets/delete",
  summary: "Delete a secret of an owner, a pool or the instance",
  scope: "secrets:admin",
  audit: "secret.deleted",
  input: v.object({ name: Name, ...OWNER_OR_POOL }),
  output: Nothing,
  commit: (context, { name, ...where }) => {
    secrets.deleteSecret(context.app.db, holderOf(context, "write", where), name);
    return {};
  },
});

export const listSharedVariables = userOperation({
  route: "GET /api/variables",
  summary: "List an owner's or the instance's variables",
  scope: "secrets:read",
  input: v.object(OWNER_ONLY),
  output: shapes.VariableList,
  read: (context, where) => {
    const own = holderOf(context, "list", where);
    return shapes.variableList(context.app.db, own === INSTANCE ? [own] : [own, INSTANCE]);
  },
});

export const setSharedVariable = userOperation({
  route: "POST /api/variables",
  summary: "Set a variable of an owner or the instance",
  scope: "secrets:admin",
  audit: "variable.set",
  alsoAudits: ["value"],
  input: v.object({ ...shapes.VariableChange.entries, ...OWNER_ONLY }),
  output: shapes.VariableSet,
  commit: (context, { owner, ...change }) => {
    return shapes.setVariableNoting(context.app, holderOf(context, "write", { owner }), change);
  },
});

export const deleteSharedVariable = userOperation({
  route: "POST /api/variables/delete",
  summary: "Delete a variable of an owner or the instance",
  scope: "secrets:admin",
  audit: "variable.deleted",
  input: v.object({ name: Name, ...OWNER_ONLY }),
  output: Nothing,
  commit: (context, { name, ...where }) => {
    variables.deleteVariable(context.app.db, holderOf(context, "write", where), name);
    return {};
  },
});
