import type { VNode } from "preact";
import type { InvitationSummary } from "../../src/operations/accounts/membership.ts";
import type { showProfile } from "../../src/operations/accounts/organisations.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { OrganisationLayout } from "../accounts/organisation.tsx";
import { Avatar } from "../components/avatar.tsx";
import { Code, Empty } from "../components/blocks.tsx";
import { Layout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { type Attention, NeedsYou } from "../notifications/attention.tsx";
import { useViewer } from "../viewer.ts";
import { RepositoryList, type RepositoryListing } from "./list.tsx";

type HomeProps = {
  url: string;
  listing: RepositoryListing;
  needsPassword?: boolean;
  invitations?: InvitationSummary[];
  attention?: Attention;
};

export function HomePage({ url, listing, needsPassword, invitations = [], attention }: HomeProps): VNode {
  const { user } = useViewer();
  return (
    <Layout title="Repositories">
      {needsPassword && (
        <p class="notice">
          You have no password yet. <a href="/settings">Set one</a> to be able to sign in again.
        </p>
      )}
      {invitations.map(({ organisation, inviter }) => (
        <p key={organisation} class="notice">
          {inviter} has invited you to {organisation}. <a href="/settings/organisations">Answer</a>
        </p>
      ))}
      {attention && <NeedsYou {...attention} />}
      <div class="heading">
        <h1>Repositories</h1>
        {user && (
          <a class="button" href="/new">
            New repository
          </a>
        )}
      </div>
      {listing.entries.length === 0 ? <NoRepositories url={url} /> : <RepositoryList {...listing} />}
    </Layout>
  );
}

type ProfileProps = OutputOf<typeof showProfile> & { listing: RepositoryListing; memberRole?: string };

export function ProfilePage({ profile: { name, kind, created_at }, listing, memberRole }: ProfileProps): VNode {
  const { user } = useViewer();
  const content = (
    <>
      <div class="actions">
        <Avatar name={name} size={56} />
        <div>
          <h1>{name}</h1>
          <div class="meta">
            <span>{kind}</span>
            <span>
              created <When time={created_at} />
            </span>
          </div>
        </div>
      </div>
      {listing.entries.length > 0 ? (
        <RepositoryList {...listing} />
      ) : (
        <Empty title="No repositories that you can see">
          <a class="button" href={user ? "/new" : "/sign-in"}>
            {user ? "New repository" : "Sign in"}
          </a>
        </Empty>
      )}
    </>
  );
  if (kind === "user" || !(memberRole || user?.isAdmin)) return <Layout title={name}>{content}</Layout>;
  return (
    <OrganisationLayout name={name} tab="Repositories" isOwner={memberRole === "owner" || user?.isAdmin === true}>
      {content}
    </OrganisationLayout>
  );
}

function NoRepositories({ url }: { url: string }): VNode {
  const { user } = useViewer();
  if (!user) {
    return (
      <Empty title="No public repositories">
        <a class="button" href="/sign-in">
          Sign in to see yours
        </a>
      </Empty>
    );
  }
  return (
    <Empty title="Push your first repository" guide="tutorial">
      <p>
        A push to a new name creates it. The password is a <a href="/settings/tokens">token</a>.
      </p>
      <Code>{`git push ${url}/${user.name}/my-project.git HEAD`}</Code>
    </Empty>
  );
}
