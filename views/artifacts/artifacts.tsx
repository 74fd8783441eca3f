import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import { count } from "../../src/common/words.ts";
import type { ArtifactSummary } from "../../src/operations/artifacts/artifacts.ts";
import { Card, Empty } from "../components/blocks.tsx";
import { ActionButton, Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const SHOWN_ON_THE_RUN = 8;

type Listing = { artifacts: ArtifactSummary[]; total_count: number; total_size: number };

/** `attempt` is the one that the address names, if it names one. */
type Props = { listing: Listing; runPath: string; attempt?: string };

function withQuery(path: string, fields: Record<string, string | undefined>): string {
  const query = new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return query.size > 0 ? `${path}?${query}` : path;
}

/** For the run's page. It is absent when the run has no artifacts. */
export function ArtifactsCard({ listing, runPath, attempt }: Props): VNode | null {
  if (listing.total_count === 0) return null;
  const links = (
    <>
      <a class="button" href={withQuery(`${runPath}/artifacts`, { attempt })}>
        Show all
      </a>
      <DownloadAll listing={listing} runPath={runPath} attempt={attempt} />
    </>
  );
  return (
    <Card title={<Totals listing={listing} />} actions={links}>
      <Rows artifacts={listing.artifacts.slice(0, SHOWN_ON_THE_RUN)} />
    </Card>
  );
}

type PageProps = {
  header: RepositoryHeader;
  number: string;
  listing: Listing;
  attempt?: string;
  q?: string;
  canDelete: boolean;
};

export function ArtifactsPage({ header, number, listing, attempt, q, canDelete }: PageProps): VNode {
  const runPath = `${header.path}/run/${number}`;
  return (
    <RepositoryLayout header={header} tab="Runs" title={`Artifacts of run ${number}`}>
      <h1>
        Artifacts of <a href={withQuery(runPath, { attempt })}>run {number}</a>
        {attempt && `, attempt ${attempt}`}
      </h1>
      <form class="filters">
        {attempt && <input type="hidden" name="attempt" value={attempt} />}
        <Field label="Name contains" name="q" value={q} />
        <button type="submit">Search</button>
      </form>
      {listing.artifacts.length > 0 ? (
        <Card
          title={<Totals listing={listing} />}
          actions={<DownloadAll listing={listing} runPath={runPath} attempt={attempt} q={q} />}
        >
          <Rows artifacts={listing.artifacts} canDelete={canDelete} />
        </Card>
      ) : (
        <Empty
          title={listing.total_count > 0 ? "No artifact has such a name" : "This run has no artifacts"}
          guide="artifacts"
        >
          <p>
            {listing.total_count > 0
              ? "Search for less, or for nothing to see them all."
              : "To keep a job's files, add a step that uses actions/upload-artifact."}
          </p>
        </Empty>
      )}
    </RepositoryLayout>
  );
}

function Totals({ listing }: { listing: Listing }): VNode {
  return (
    <>
      {count(listing.total_count, "artifact")} <span class="muted">{byteSize(listing.total_size)}</span>
    </>
  );
}

function DownloadAll({ listing, runPath, attempt, q }: Props & { q?: string }): VNode | null {
  if (listing.artifacts.every(({ expired }) => expired)) return null;
  return (
    <a class="button" href={withQuery(`${runPath}/artifacts.tar`, { attempt, q })}>
      Download {q ? "these" : "all"}
    </a>
  );
}

function Rows({ artifacts, canDelete }: { artifacts: ArtifactSummary[]; canDelete?: boolean }): VNode {
  return (
    <ul class="rows file-rows">
      {artifacts.map(({ id, name, url, size, sha256, expired, expires_at }) => (
        <li key={id}>
          <span class="grow">{expired ? name : <a href={new URL(url).pathname}>{name}</a>}</span>
          <code class="muted wide-only" title={`sha256:${sha256}`}>
            {sha256.slice(0, 12)}
          </code>
          <span class="size">{byteSize(size)}</span>
          <span class="muted">
            {expired ? "expired" : "expires"} <time dateTime={expires_at}>{expires_at.slice(0, 10)}</time>
          </span>
          {canDelete && (
            <ActionButton
              name="delete"
              confirm={`Delete the artifact ${name}? It cannot be brought back, and a re-run of some jobs will not find it.`}
              values={{ artifact: id }}
              tone="danger"
            >
              Delete
            </ActionButton>
          )}
        </li>
      ))}
    </ul>
  );
}
