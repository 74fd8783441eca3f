import { AuditLog } from "../../../../views/accounts/audit.tsx";
import { InstanceSettingsLayout, RepositorySettingsLayout } from "../../../../views/components/settings-layout.tsx";
import { readInstanceAudit, readRepositoryAudit } from "../../../operations/accounts/audit.ts";
import { type Page, page, repositoryPage } from "../page.ts";
export const AUDIT_PAGES: Page[] = [
  repositoryPage({
    path: "/settings/audit",
    ability: "repository:people",
    render: async ({ header, query, call }) => (
      <RepositorySettingsLayout header={header} section="Audit log">
        <AuditLog filter={query} {...(await call(readRepositoryAudit, query))} />
      </RepositorySettingsLayout>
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
