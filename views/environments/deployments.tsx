import type { VNode } from "preact";
import { shortName } from "../../src/git/refs.ts";
import type { listDeployments } from "../../src/operations/environments/environments.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { ANY, Field, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { SideSection } from "../issues/sidebar.tsx";
import { shortRef } from "../repositories/links.ts";
import type { RepositoryHeader } from "../viewer.ts";

type Listing = OutputOf<typeof listDeployments>;
export type Deployment = Listing["deployments"][number];

const STATES: Record<Deployment["state"], { label: string; tone?: string }> = {
  pending: { label: "pending" },
  inactive: { label: "inactive" },
  active: { label: "active", tone: "success" },
  failed: { label: "failed", tone: "error" },
  replaced: { label: "replaced" },
  merged: { label: "expired at the merge" },
  closed: { label: "expired at the close" },
};

type Props = Listing & { header: RepositoryHeader; filter: Record<string, string> };

export function DeploymentsPage({ header, filter, deployments, next }: Props): VNode {
  const states = Object.entries(STATES).map(([value, { label }]) => ({ value, label }));
  return (
    <RepositoryLayout header={header} tab="Deployments" title="Deployments" isLive>
      <h1 class="unseen">Deployments</h1>
      <form class="filters" method="get" aria-label="Filter the deployments">
        <Field label="Environment" name="environment" value={filter.environment} />
        <Select label="State" name="state" value={filter.state} options={[ANY, ...states]} />
        <button type="submit">Filter</button>
      </form>
      {deployments.length > 0 ? (
        <ol class="card rows">
          {deployments.map((deployment) => (
            <Row key={deployment.id} path={header.path} deployment={deployment} />
          ))}
        </ol>
      ) : (
        <Empty title="No deployments here" guide="environments">
          <p>
            Give a job an <code>environment</code>, and each time that it runs is listed, with its commit and address.
          </p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function Row({ path, deployment }: { path: string; deployment: Deployment }): VNode {
  const { environment, sha, ref, pull, run, actor, created_at } = deployment;
  return (
    <li>
      <div class="grow">
        <span class="title">{environment}</span> <Address deployment={deployment} />
        <div class="meta">
          {pull ? <a href={`${path}/pull/${pull}`}>preview of #{pull}</a> : <code class="ref">{shortName(ref)}</code>}
          <a href={`${path}/commit/${sha}`}>
            <code>{shortRef(sha)}</code>
          </a>
          {run && <a href={`${path}/run/${run}`}>run {run}</a>}
          <span>by {actor}</span>
          <When time={created_at} />
        </div>
      </div>
      <Badge deployment={deployment} />
    </li>
  );
}

/** An address that something else now answers at, or nothing does, is not a link. */
function Address({ deployment: { url, state } }: { deployment: Deployment }): VNode | null {
  if (!url) return null;
  if (state !== "active") return <span class="muted">{url}</span>;
  return (
    <a href={url} rel="noreferrer">
      {url}
    </a>
  );
}

function Badge({ deployment: { state } }: { deployment: Deployment }): VNode {
  return <span class={`badge ${STATES[state].tone ?? ""}`}>{STATES[state].label}</span>;
}

/** For a pull request's side column. */
export function Previews({ deployments }: { deployments: Deployment[] }): VNode | null {
  const shown = deployments.filter(({ state }) => state !== "replaced" && state !== "failed");
  if (shown.length === 0) return null;
  return (
    <SideSection title="Previews">
      {shown.map((deployment) => (
        <div key={deployment.id}>
          <div class="actions">
            {deployment.environment} <Badge deployment={deployment} />
          </div>
          <small>
            <Address deployment={deployment} />
          </small>
        </div>
      ))}
    </SideSection>
  );
}
