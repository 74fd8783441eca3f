// A repository's files, at GitHub's addresses.

import type { VNode } from "preact";
import { ContentsPage } from "../../../../views/repositories/contents.tsx";
import { EmptyRepositoryPage } from "../../../../views/repositories/empty.tsx";
import { refuse } from "../../../common/refusal.ts";
import { BRANCHES } from "../../../git/refs.ts";
import { queryCoveredFiles } from "../../../operations/coverage/queries.ts";
import { listLastCommits } from "../../../operations/repositories/authorship.ts";
import { downloadArchive, downloadFile, showContents } from "../../../operations/repositories/contents.ts";
import { listCommits, listRefs } from "../../../operations/repositories/history.ts";
import { queryRefAndPath, queryRefs } from "../../../operations/repositories/ref-queries.ts";
import { showRepository } from "../../../operations/repositories/repositories.ts";
import { downloadResponse } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type Page, repositoryPage } from "../page.ts";

const README_NAMES = [/^readme\.(md|markdown)$/i, /^readme(\.(txt|rst|adoc))?$/i];

export function refAndPathOf({ call, rest }: RepositoryPageContext): Promise<{ ref: string; path: string }> {
  return call(queryRefAndPath, { text: rest });
}

export async function hasBranch({ call }: RepositoryPageContext, name: string): Promise<boolean> {
  return (await call(queryRefs, { ref: BRANCHES + name })).rows.length > 0;
}

async function renderContents(context: RepositoryPageContext): Promise<VNode> {
  const { header, call, query } = context;
  const place = await refAndPathOf(context);
  const contents = await call(showContents, place);
  const files = contents.entries.filter(({ type }) => type === "file");
  const [readmeFile] = README_NAMES.flatMap((pattern) => files.filter(({ name }) => pattern.test(name)));
  const [{ repository }, { commits }, branches, tags, readme, lastCommits, covered] = await Promise.all([
    call(showRepository),
    call(listCommits, { ref: contents.commit, path: place.path, limit: 1 }),
    call(listRefs, { kind: "branch" }),
    call(listRefs, { kind: "tag" }),
    readmeFile && call(showContents, { ref: contents.commit, path: readmeFile.path }),
    contents.entry.type === "dir"
      ? call(listLastCommits, { ref: contents.commit, path: place.path, wait: "last_commits" in query })
      : undefined,
    contents.form === "text"
      ? call(queryCoveredFiles, { sha: contents.commit, pull: Number(query.pull) || undefined })
      : undefined,
  ]);
  return (
    <ContentsPage
      header={header}
      repository={repository}
      contents={contents}
      latest={commits[0]}
      lastCommits={lastCommits}
      refNames={{ branches: branches.refs.map(({ name }) => name), tags: tags.refs.map(({ name }) => name) }}
      readme={readme}
      coverage={covered?.get(contents.entry.path)}
      isPlain={"plain" in query}
    />
  );
}

export const BROWSE_PAGES: Page[] = [
  repositoryPage({
    path: "",
    ability: "repository:read",
    render: async (context) => {
      const { repository, header, call } = context;
      if (await hasBranch(context, repository.defaultBranch)) return renderContents(context);
      return <EmptyRepositoryPage header={header} {...(await call(showRepository))} />;
    },
  }),

  ...["/tree/*", "/blob/*"].map((path) => repositoryPage({ path, ability: "repository:read", render: renderContents })),

  repositoryPage({
    path: "/raw/*",
    ability: "repository:read",
    render: async (context) => downloadResponse(await context.call(downloadFile, await refAndPathOf(context))),
  }),

  repositoryPage({
    path: "/archive/*",
    ability: "repository:read",
    render: async ({ forward, rest }) => {
      const [, ref, format] = /^(.+)\.(tar\.gz|zip)$/.exec(rest) ?? [];
      if (!ref) refuse("not_found", "An archive is named by a branch, tag or commit, and then .tar.gz or .zip.");
      return downloadResponse(await forward(downloadArchive, { ref, format }));
    },
  }),
];
