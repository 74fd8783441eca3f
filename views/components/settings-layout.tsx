import type { ComponentChildren, VNode } from "preact";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import { Layout, type Link, RepositoryLayout, Tabs } from "./layout.tsx";

const ACCOUNT_SECTIONS: Link[] = [
  { label: "Account", path: "/settings" },
  { label: "Notifications", path: "/settings/notifications" },
  { label: "SSH keys", path: "/settings/keys" },
  { label: "Tokens", path: "/settings/tokens" },
  { label: "Secrets and variables", path: "/settings/secrets" },
  { label: "Apps", path: "/settings/apps" },
  { label: "Workflows", path: "/settings/workflows" },
  { label: "Templates", path: "/settings/templates" },
  { label: "Organisations", path: "/settings/organisations" },
];

const FLEET_SECTION: Link = { label: "Fleet", path: "/instance/fleet" };

const INSTANCE_SECTIONS: Link[] = [
  { label: "Users", path: "/instance/users" },
  FLEET_SECTION,
  { label: "Secrets and variables", path: "/instance/secrets" },
  { label: "Actions", path: "/instance/actions" },
  { label: "Insight", path: "/instance/insight" },
  { label: "Audit log", path: "/instance/audit" },
];

const REPOSITORY_SECTIONS: Link[] = [
  { label: "General", path: "/settings" },
  { label: "Access", path: "/settings/access" },
  { label: "Keys and apps", path: "/settings/keys" },
  { label: "Merging", path: "/settings/merging" },
  { label: "Branches", path: "/settings/branches" },
  { label: "Tags", path: "/settings/tags" },
  { label: "Workflows", path: "/settings/workflows" },
  { label: "Secrets and variables", path: "/settings/secrets" },
  { label: "Actions", path: "/settings/actions" },
  { label: "Coverage", path: "/settings/coverage" },
  { label: "Environments", path: "/settings/environments" },
  { label: "Caches", path: "/settings/caches" },
  { label: "Webhooks", path: "/settings/webhooks" },
  { label: "Audit log", path: "/settings/audit" },
];

type SectionProps = { section: string; children: ComponentChildren };

function Sections({ section, children, links, base }: SectionProps & { links: Link[]; base?: string }): VNode {
  return (
    <div class="with-sidebar">
      <Tabs label="Settings" links={links} current={section} base={base} />
      <div class="stack">
        <h1>{section}</h1>
        {children}
      </div>
    </div>
  );
}

export function AccountSettingsLayout(props: SectionProps): VNode {
  return (
    <Layout title={props.section}>
      <Sections {...props} links={ACCOUNT_SECTIONS} />
    </Layout>
  );
}

export function InstanceSettingsLayout({ isLive, ...props }: SectionProps & { isLive?: boolean }): VNode {
  return (
    <Layout title={props.section} isLive={isLive}>
      <Sections {...props} links={useViewer().user?.isAdmin ? INSTANCE_SECTIONS : [FLEET_SECTION]} />
    </Layout>
  );
}

export function RepositorySettingsLayout({ header, ...props }: SectionProps & { header: RepositoryHeader }): VNode {
  // Caches are the one section that a writer can open, and the one that archiving closes.
  const links = REPOSITORY_SECTIONS.filter(({ label }) =>
    label === "Caches" ? !header.isArchived : header.canAdminister,
  );
  return (
    <RepositoryLayout header={header} tab="Settings" title={props.section}>
      <Sections {...props} links={links} base={header.path} />
    </RepositoryLayout>
  );
}
