import { OrganisationLayout } from "../../../../views/accounts/organisation.tsx";
import { AuditLog } from "../../../../views/audit/audit-log.tsx";
import { InstanceSettingsLayout, RepositorySettingsLayout } from "../../../../views/components/settings-layout.tsx";
import { readInstanceAudit, readOrganisationAudit, readRepositoryAudit } from "../../../operations/accounts/audit.ts";
import { type Page, page, repositoryPage } from "../page.ts";

export const AUDIT_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/audit",
    ability: "repository:people",
    render: async ({ header, query, call }) => (
      <RepositorySettingsLayout header={header} section="Audit log">
        <AuditLog filter={query} isInRepository {...(await call(readRepositoryAudit, query))} />
      </RepositorySettingsLayout>
    ),
  }),

  page({
    path: "/organisations/:organisation/audit",
    render: async ({ params, query, call }) => (
      <OrganisationLayout name={params.organisation ?? ""} tab="Audit log">
        <h1>Audit log</h1>
        <AuditLog filter={query} {...(await call(readOrganisationAudit, query))} />
      </OrganisationLayout>
    ),
  }),

  page({
    path: "/instance/audit",
    render: async ({ query, call }) => (
      <InstanceSettingsLayout section="Audit log">
        <AuditLog filter={query} {...(await call(readInstanceAudit, query))} />
      </InstanceSettingsLayout>
    ),
  }),
];
