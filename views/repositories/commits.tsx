import type { VNode } from "preact";
import { firstLine } from "../../src/common/words.ts";
import type { ChecksState, CommitSummary } from "../../src/operations/repositories/history-shapes.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { StateIcon } from "../components/state.tsx";
import { When } from "../components/time.tsx";
import { LinkedText } from "../markdown/linked-text.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress, type RefAndPath, shortRef } from "./links.ts";

export function ChecksMark({ state }: { state: ChecksState }): VNode {
  if (state) return <StateIcon state={state} />;
  return (
    <span class="no-checks" role="img" aria-label="No checks" title="No checks">
      –
    </span>
  );
}

/** `within` is the path that a commit's id is added to, for one that is not to be shown on its own page. */
type Linking = { header: RepositoryHeader; within?: string };

type ListedCommit = CommitSummary & { renamed_from?: string };

export function CommitRow({ header, within, commit }: Linking & { commit: ListedCommit }): VNode {
  const address = `${within ?? `${header.path}/commit`}/${commit.sha}`;
  return (
    <li class="commit-row">
      <ChecksMark state={commit.checks} />
      <span class="grow clip">
        <LinkedText text={firstLine(commit.message) || "(no message)"} repositoryPath={header.path} href={address} />
        {commit.renamed_from && <small class="clip">Renamed from {commit.renamed_from}</small>}
      </span>
      <span class="meta wide-only">
        <span>{commit.author.name}</span>
        <When time={commit.committer.date} />
      </span>
      <a class="muted" href={address}>
        <code>{shortRef(commit.sha)}</code>
      </a>
    </li>
  );
}

export function CommitList({ commits, ...linking }: Linking & { commits: ListedCommit[] }): VNode {
  return (
    <ul class="card rows">
      {commits.map((commit) => (
        <CommitRow key={commit.sha} {...linking} commit={commit} />
      ))}
    </ul>
  );
}

type HistoryProps = { header: RepositoryHeader; place: RefAndPath; commits: ListedCommit[]; next: string | null };

export function HistoryPage({ header, place, commits, next }: HistoryProps): VNode {
  const title = place.path ? `History of ${place.path}` : "History";
  return (
    <RepositoryLayout header={header} tab="Code" title={title}>
      <div class="actions">
        <h1>{title}</h1>
        <a class="ref" href={placeAddress(header, "tree", { ref: place.ref })}>
          {shortRef(place.ref)}
        </a>
      </div>
      {commits.length > 0 ? (
        <CommitList header={header} commits={commits} />
      ) : (
        <Empty title="No commits here">
          <p>Check the path, or try another branch.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}
