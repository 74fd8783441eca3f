import { InstanceSettingsLayout, RepositorySettingsLayout } from "../../../views/components/settings-layout.tsx";
import { AuditLog } from "../../../views/delivery/audit.tsx";
import { DeploymentsPage } from "../../../views/delivery/deployments.tsx";
import { EnvironmentsPage } from "../../../views/delivery/environments.tsx";
import { readInstanceAudit, readRepositoryAudit } from "../../operations/delivery/audit.ts";
import * as environments from "../../operations/delivery/environments.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { page, repositoryPage } from "./page.tsx";

export const DELIVERY_PAGES: Route[] = [
  ...repositoryPage({
    path: "/settings/environments",
    ability: "repository:settings",
    render: async ({ header, call }) => (
      <EnvironmentsPage header={header} {...(await call(environments.listEnvironments))} />
    ),
    forms: { save: submits(environments.saveEnvironment), delete: submits(environments.deleteEnvironment) },
  }),

  ...repositoryPage({
    path: "/deployments",
    ability: "workflow:read",
    render: async ({ header, query, call }) => (
      <DeploymentsPage header={header} filter={query} {...(await call(environments.listDeployments, query))} />
    ),
    topics: ({ repository }) => [`repository:${repository.id}`],
  }),

  ...repositoryPage({
    path: "/settings/audit",
    ability: "repository:people",
    render: async ({ header, query, call }) => (
      <RepositorySettingsLayout header={header} section="Audit log">
        <AuditLog filter={query} {...(await call(readRepositoryAudit, query))} />
      </RepositorySettingsLayout>
    ),
  }),

  ...page({
    path: "/instance/audit",
    render: async ({ query, call }) => (
      <InstanceSettingsLayout section="Audit log">
        <AuditLog filter={query} {...(await call(readInstanceAudit, query))} />
      </InstanceSettingsLayout>
    ),
  }),
];
