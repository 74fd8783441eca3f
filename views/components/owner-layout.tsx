import type { ComponentChildren, VNode } from "preact";
import { OrganisationLayout } from "../accounts/organisation.tsx";
import { useViewer } from "../viewer.ts";
import { Layout } from "./layout.tsx";
import { AccountSettingsLayout } from "./settings-layout.tsx";

export type SettingsOwner = { name: string; kind: "user" | "organisation" };

type Props = { owner: SettingsOwner; section: string; children: ComponentChildren };

/** For settings that a user and an organisation both have. An administrator can also open another user's. */
export function OwnerSettingsLayout({ owner: { name, kind }, section, children }: Props): VNode {
  if (name === useViewer().user?.name)
    return <AccountSettingsLayout section={section}>{children}</AccountSettingsLayout>;
  if (kind === "user") {
    return (
      <Layout title={`${section} · ${name}`}>
        <h1>
          {section} of {name}
        </h1>
        {children}
      </Layout>
    );
  }
  return (
    <OrganisationLayout name={name} tab={section}>
      <h1>{section}</h1>
      {children}
    </OrganisationLayout>
  );
}
