// One page of secrets and variables, for each level that can hold them.

import type { VNode } from "preact";
import { OrganisationLayout } from "../../../views/accounts/organisation.tsx";
import * as layouts from "../../../views/components/settings-layout.tsx";
import { Narrowing, SECRETS_SECTION, SecretsAndVariables } from "../../../views/secrets/secrets.tsx";
import { refuse } from "../../common/refusal.ts";
import { showUser } from "../../operations/accounts/account.ts";
import { listEnvironments } from "../../operations/environments/environments.ts";
import { showFleet } from "../../operations/fleet/all.ts";
import type { Operation } from "../../operations/operation.ts";
import * as own from "../../operations/secrets/secrets.ts";
import type { SecretList, VariableList } from "../../operations/secrets/shapes.ts";
import * as shared from "../../operations/secrets/shared-secrets.ts";
import type { PageContext } from "./context.ts";
import { creates, edits, type Fields, type FormHandler, submits } from "./forms.ts";
import { type Page, page, repositoryPage } from "./page.ts";

function secretForms(set: Operation, list: Operation<SecretList>): Record<string, FormHandler> {
  const add = creates(set, "name", ({ readNow }, fields) => {
    const ownLevel = readNow(list, fields).secrets.filter(({ level }) => level === fields.level);
    return ownLevel.map(({ name }) => name);
  });
  return { "add-secret": withValue(add), "replace-secret": withValue(submits(set)) };
}

/** A refused form comes back without the secret, so an empty one is more likely a slip than a wish to blank it. */
function withValue(handler: FormHandler): FormHandler {
  return (context, fields) => {
    if (!String(fields.value ?? "").trim())
      refuse("invalid", "Type the secret's value. To be rid of a secret, delete it.");
    return handler(context, fields);
  };
}

/** `list` has the wider levels' variables too, which one of this level may override. */
function variableForms(set: Operation, list: Operation<VariableList>): Record<string, FormHandler> {
  const ownOf = ({ readNow }: PageContext, fields: Fields): VariableList["variables"] => {
    return readNow(list, fields).variables.filter(({ level }) => level === fields.level);
  };
  return {
    "add-variable": creates(set, "name", (context, fields) => ownOf(context, fields).map(({ name }) => name)),
    "edit-variable": edits(set, (context, fields) => ownOf(context, fields).find(({ name }) => name === fields.name)),
  };
}

export const SHARED_FORMS = {
  ...secretForms(shared.setSharedSecret, shared.listSharedSecrets),
  "delete-secret": submits(shared.deleteSharedSecret),
  ...variableForms(shared.setSharedVariable, shared.listSharedVariables),
  "delete-variable": submits(shared.deleteSharedVariable),
};

export async function sharedValues({ call }: PageContext, where: { owner?: string; pool?: string }): Promise<VNode> {
  const { secrets } = await call(shared.listSharedSecrets, where);
  const variables = where.pool ? undefined : (await call(shared.listSharedVariables, { owner: where.owner })).variables;
  const level = (["owner", "pool"] as const).find((holder) => where[holder]) ?? "instance";
  return <SecretsAndVariables level={level} where={where} secrets={secrets} variables={variables} />;
}

export const SECRET_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/secrets",
    ability: "secret:delete",
    async render({ header, query, call }) {
      const where = query.environment ? { environment: query.environment } : {};
      const { environments } = await call(listEnvironments);
      const values = { ...(await call(own.listSecrets, where)), ...(await call(own.listVariables, where)) };
      return (
        <layouts.RepositorySettingsLayout header={header} section={SECRETS_SECTION}>
          <Narrowing whole="Repository" by="environment" names={environments.map(({ name }) => name)} />
          <SecretsAndVariables
            level={where.environment ? "environment" : "repository"}
            where={where}
            isFrozen={header.isArchived}
            {...values}
          />
        </layouts.RepositorySettingsLayout>
      );
    },
    forms: {
      ...secretForms(own.setSecret, own.listSecrets),
      "delete-secret": submits(own.deleteSecret),
      ...variableForms(own.setVariable, own.listVariables),
      "delete-variable": submits(own.deleteVariable),
    },
  }),

  page({
    path: "/settings/secrets",
    async render(context) {
      const values = await sharedValues(context, { owner: (await context.call(showUser)).user.name });
      return <layouts.AccountSettingsLayout section={SECRETS_SECTION}>{values}</layouts.AccountSettingsLayout>;
    },
    forms: SHARED_FORMS,
  }),

  page({
    path: "/organisations/:organisation/secrets",
    async render(context) {
      const owner = context.params.organisation ?? "";
      return (
        <OrganisationLayout name={owner} tab={SECRETS_SECTION}>
          <h1>{SECRETS_SECTION}</h1>
          {await sharedValues(context, { owner })}
        </OrganisationLayout>
      );
    },
    forms: SHARED_FORMS,
  }),

  page({
    path: "/instance/secrets",
    async render(context) {
      const where = context.query.pool ? { pool: context.query.pool } : {};
      const { pools } = await context.call(showFleet);
      return (
        <layouts.InstanceSettingsLayout section={SECRETS_SECTION}>
          <Narrowing whole="Instance" by="pool" names={pools.map(({ name }) => name)} />
          {await sharedValues(context, where)}
        </layouts.InstanceSettingsLayout>
      );
    },
    forms: SHARED_FORMS,
  }),
];
