// The page for a repository, a folder in it, or a file.

import { Fragment, type VNode } from "preact";
import type { FileCoverage } from "../../src/coverage/lines.ts";
import type { CommitSummary } from "../../src/operations/repositories/history-shapes.ts";
import type { RepositorySummary } from "../../src/operations/repositories/repository-shapes.ts";
import { Card, Code } from "../components/blocks.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import { CommitList } from "./commits.tsx";
import { type Contents, FileCard, Preview } from "./file.tsx";
import { FolderCard, type LastCommits } from "./folder.tsx";
import { placeAddress, shortRef } from "./links.ts";
import { Breadcrumbs, SearchLinks } from "./navigation.tsx";
import { ArchiveLinks } from "./refs.tsx";

type ContentsProps = {
  header: RepositoryHeader;
  repository: RepositorySummary;
  contents: Contents;
  /** The last commit that changed this path. */
  latest?: CommitSummary;
  lastCommits?: LastCommits;
  refNames: { branches: string[]; tags: string[] };
  readme?: Contents;
  isPlain: boolean;
  coverage?: FileCoverage;
};

export function ContentsPage(props: ContentsProps): VNode {
  const { header, contents, latest, lastCommits, readme, isPlain } = props;
  const { ref, entry } = contents;
  return (
    <RepositoryLayout header={header} tab="Code" title={entry.path || "Code"}>
      {entry.path === "" && <About {...props} />}
      <div class="actions">
        <RefMenu {...props} />
        <Whereabouts {...props} />
        <SearchLinks header={header} at={ref} />
        <a class="button" href={placeAddress(header, "commits", { ref, path: entry.path })}>
          History
        </a>
        {entry.path === "" && <CloneMenu {...props} />}
      </div>
      {latest && <CommitList header={header} commits={[latest]} />}
      {entry.type === "dir" && <FolderCard header={header} folder={contents} lastCommits={lastCommits} />}
      {entry.type === "submodule" && <p class="notice">This is a submodule, at commit {entry.sha}.</p>}
      {contents.form && <FileCard header={header} file={contents} isPlain={isPlain} coverage={props.coverage} />}
      {readme && (
        <Card title={readme.entry.name}>
          <Preview header={header} file={{ ...readme, ref }} />
        </Card>
      )}
    </RepositoryLayout>
  );
}

function About({ header, repository }: ContentsProps): VNode {
  const { description, fork_of, mirror } = repository;
  return (
    <div class="heading">
      <div class="grow">
        <h1>{header.name}</h1>
        <div class="meta">
          {description && <span>{description}</span>}
          {fork_of && <a href={`/${fork_of}`}>forked from {fork_of}</a>}
          {mirror && <span class="badge">mirror</span>}
        </div>
      </div>
      {useViewer().user && (
        <div class="actions">
          <a class="button" href={`${header.path}/watch`}>
            Watch
          </a>
          <a class="button" href={`${header.path}/fork`}>
            Fork
          </a>
        </div>
      )}
    </div>
  );
}

function Whereabouts({ header, contents: { ref, entry } }: ContentsProps): VNode {
  if (entry.path === "") {
    return (
      <div class="meta grow">
        <a href={`${header.path}/branches`}>Branches</a>
        <a href={`${header.path}/tags`}>Tags</a>
      </div>
    );
  }
  return <Breadcrumbs header={header} place={{ ref, path: entry.path }} />;
}

function RefMenu({ header, contents: { ref, entry }, refNames }: ContentsProps): VNode {
  const view = entry.type === "dir" ? "tree" : "blob";
  return (
    <details class="popover">
      <summary class="button">{shortRef(ref)}</summary>
      <nav class="card" aria-label="Branches and tags">
        {Object.entries(refNames).map(([kind, names]) => (
          <Fragment key={kind}>
            <a class="muted" href={`${header.path}/${kind}`}>
              All {kind}
            </a>
            {names.map((name) => (
              <a key={name} class="title" href={placeAddress(header, view, { ref: name, path: entry.path })}>
                {name}
              </a>
            ))}
          </Fragment>
        ))}
      </nav>
    </details>
  );
}

function CloneMenu({ header, repository: { url, ssh_url }, contents }: ContentsProps): VNode {
  return (
    <details class="popover from-right">
      <summary class="button primary">Clone</summary>
      <div class="card">
        <Code>{`${url}.git`}</Code>
        {ssh_url && <Code>{ssh_url}</Code>}
        <small>Or download these files:</small>
        <ArchiveLinks header={header} name={contents.ref} />
      </div>
    </details>
  );
}
