import type { ComponentChildren, VNode } from "preact";
import { ASSETS } from "../assets.ts";
import { type RepositoryHeader, useSignInAddress, useViewer } from "../viewer.ts";
import { Avatar } from "./avatar.tsx";
import { MANUAL } from "./blocks.tsx";
import { Form } from "./form.tsx";
import { PageRefusal, SuccessNotice } from "./form-result.tsx";

export type LayoutProps = {
  title: string;
  /** Keep the page current while it is open. Its route has to name the topics that it follows. */
  isLive?: boolean;
  /** The address to follow, where the page's own would come to mean something else. */
  liveAddress?: string;
  width?: "narrow" | "normal" | "full";
  /** Shown in the top bar, after the product's name. */
  trail?: ComponentChildren;
  navigation?: ComponentChildren;
  children: ComponentChildren;
};

export function Layout({
  title,
  isLive,
  liveAddress,
  width = "normal",
  trail,
  navigation,
  children,
}: LayoutProps): VNode {
  const { user, refused, done, address, isAnswerToForm, now } = useViewer();
  const followed = isLive && !isAnswerToForm && !refused ? (liveAddress ?? address) : undefined;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · reviewos`}</title>
        <link rel="stylesheet" href={ASSETS.stylesheet.path} />
        <link rel="icon" href={ASSETS.icon.path} />
        <script type="module" src={ASSETS.script.path} />
      </head>
      <body data-now={followed && now} data-account={user?.name} data-receipt={done?.receipt}>
        <a class="skip-link" href="#content">
          Skip to the content
        </a>
        <header class="site-header">
          <div class="top-bar">
            <a class="brand" href="/" aria-label="reviewos">
              <img src={ASSETS.icon.path} alt="" width="20" height="20" />
              <span>reviewos</span>
            </a>
            {trail}
            <AccountMenu />
          </div>
          {navigation}
        </header>
        <main id="content" class={width} data-live={followed}>
          <PageRefusal />
          {children}
        </main>
        <SuccessNotice />
      </body>
    </html>
  );
}

function AccountMenu(): VNode {
  const { user } = useViewer();
  const signInAddress = useSignInAddress();
  return (
    <nav class="account-menu" aria-label="Account">
      <a href="/search">Search</a>
      <a href={MANUAL}>Manual</a>
      {user ? (
        <>
          <a href={`/${user.name}`}>
            <Avatar name={user.name} />
            {user.name}
          </a>
          <a href="/inbox">Inbox {user.unread > 0 && <span class="badge warning">{user.unread}</span>}</a>
          {user.isAdmin && <a href="/instance/users">Instance</a>}
          {user.maintainsPools && <a href="/instance/fleet">Fleet</a>}
          <a href="/settings">Settings</a>
          <Form name="sign-out" action="/sign-in">
            <button type="submit" class="link">
              Sign out
            </button>
          </Form>
        </>
      ) : (
        <a href={signInAddress}>Sign in</a>
      )}
    </nav>
  );
}

export type Link = { label: string; path: string };

export function Tabs({
  label,
  links,
  current,
  base = "",
}: {
  label: string;
  links: Link[];
  current: string;
  base?: string;
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {links.map((link) => (
        <a key={link.path} href={base + link.path} aria-current={link.label === current ? "page" : undefined}>
          {link.label}
        </a>
      ))}
    </nav>
  );
}

const REPOSITORY_TABS: Link[] = [
  { label: "Code", path: "" },
  { label: "Issues", path: "/issues" },
  { label: "Pull requests", path: "/pulls" },
  { label: "Runs", path: "/runs" },
  { label: "Workflows", path: "/workflows" },
  { label: "Tests", path: "/tests" },
  { label: "Coverage", path: "/coverage" },
  { label: "Findings", path: "/findings" },
  { label: "Deployments", path: "/deployments" },
  { label: "Insight", path: "/insight" },
  { label: "Releases", path: "/releases" },
  { label: "Settings", path: "/settings" },
];

export type RepositoryLayoutProps = LayoutProps & { header: RepositoryHeader; tab: string };

export function RepositoryLayout({ header, tab, title, ...layout }: RepositoryLayoutProps): VNode {
  const { owner, name, path, isPrivate, isArchived, canAdminister, seesFindings } = header;
  const isOffered: Record<string, boolean> = { Settings: canAdminister, Findings: seesFindings };
  const links = REPOSITORY_TABS.filter(({ label }) => isOffered[label] ?? true);
  const trail = (
    <span class="trail">
      <a href={`/${owner}`}>{owner}</a>
      <a href={path}>{name}</a>
      <span class="badge">{isPrivate ? "private" : "public"}</span>
    </span>
  );
  const navigation = (
    <>
      <Tabs label="Repository" links={links} current={tab} base={path} />
      {isArchived && (
        <p class="archived-mark">
          <strong>Archived.</strong> This repository can be read and cloned, but not changed.
        </p>
      )}
    </>
  );
  return <Layout {...layout} title={`${title} · ${owner}/${name}`} trail={trail} navigation={navigation} />;
}
