// One page of secrets and variables, for each level that can hold them.
import type { VNode } from "preact";
import * as layouts from "../../../views/components/settings-layout.tsx";
import { Narrowing, SECRETS_SECTION, SecretsAndVariables } from "../../../views/delivery/secrets.tsx";
import { OrganisationLayout } from "../../../views/people/organisation.tsx";
import { listEnvironments } from "../../operations/delivery/environments.ts";
import * as own from "../../operations/delivery/secrets.ts";
import * as shared from "../../operations/delivery/shared-secrets.ts";
import { showFleet } from "../../operations/fleet/all.ts";
import { showUser } from "../../operations/people/account.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { page, repositoryPage } from "./page.tsx";
import type { Visit } from "./visit.ts";

export const SHARED_FORMS = {
  "set-secret": submits(shared.setSharedSecret),
  "delete-secret": submits(shared.deleteSharedSecret),
  "set-variable": submits(shared.setSharedVariable),
  "delete-variable": submits(shared.deleteSharedVariable),
};

export async function sharedValues({ call }: Visit, where: { owner?: string; pool?: string }): Promise<VNode> {
  const { secrets } = await call(shared.listSharedSecrets, where);
  const variables = where.pool ? undefined : (await call(shared.listSharedVariables, where)).variables;
  const level = (["owner", "pool"] as const).find((holder) => where[holder]) ?? "instance";
  return <SecretsAndVariables level={level} where={where} secrets={secrets} variables={variables} />;
}

export const SECRET_PAGES: Route[] = [
  ...repositoryPage({
    path: "/settings/secrets",
    ability: "secret:write",
    async render({ header, query, call }) {
      const where = query.environment ? { environment: query.environment } : {};
      const { environments } = await call(listEnvironments);
      const values = { ...(await call(own.listSecrets, where)), ...(await call(own.listVariables, where)) };
      return (
        <layouts.RepositorySettingsLayout header={header} section={SECRETS_SECTION}>
          <Narrowing whole="Repository" by="environment" names={environments.map(({ name }) => name)} />
          <SecretsAndVariables level={where.environment ? "environment" : "repository"} where={where} {...values} />
        </layouts.RepositorySettingsLayout>
      );
    },
    forms: {
      "set-secret": submits(own.setSecret),
      "delete-secret": submits(own.deleteSecret),
      "set-variable": submits(own.setVariable),
      "delete-variable": submits(own.deleteVariable),
    },
  }),

  ...page({
    path: "/settings/secrets",
    async render(visit) {
      const values = await sharedValues(visit, { owner: (await visit.call(showUser)).user.name });
      return <layouts.AccountSettingsLayout section={SECRETS_SECTION}>{values}</layouts.AccountSettingsLayout>;
    },
    forms: SHARED_FORMS,
  }),

  ...page({
    path: "/organisations/:organisation/secrets",
    async render(visit) {
      const owner = visit.params.organisation ?? "";
      return (
        <OrganisationLayout name={owner} tab={SECRETS_SECTION}>
          <h1>{SECRETS_SECTION}</h1>
          {await sharedValues(visit, { owner })}
        </OrganisationLayout>
      );
    },
    forms: SHARED_FORMS,
  }),

  ...page({
    path: "/instance/secrets",
    async render(visit) {
      const where = visit.query.pool ? { pool: visit.query.pool } : {};
      const { pools } = await visit.call(showFleet);
      return (
        <layouts.InstanceSettingsLayout section={SECRETS_SECTION}>
          <Narrowing whole="Instance" by="pool" names={pools.map(({ name }) => name)} />
          {await sharedValues(visit, where)}
        </layouts.InstanceSettingsLayout>
      );
    },
    forms: SHARED_FORMS,
  }),
];
