// Release notes, written from the pull requests that have been merged since the release before.

import { listCommits } from "../../git/commits.ts";
import { isAncestor } from "../../git/refs.ts";
import type { ChangeContext } from "../change-context.ts";
import { gitDirectory } from "../repositories.ts";
import { requireCommit } from "../revisions.ts";
import { taggedCommit } from "./publishing.ts";
import { listReleases } from "./releases.ts";

const MOST_COMMITS_READ = 5000;
const MOST_RELEASES_TRIED = 30;

export type NotesRequest = { tag: string; target?: string; previous?: string };

type Merged = { number: number; title: string; author: string };

export async function generateNotes(context: ChangeContext, request: NotesRequest): Promise<string> {
  const { app, repository } = context;
  const { tag, target = repository.defaultBranch } = request;
  const head = (await taggedCommit(context, tag)) ?? (await requireCommit(app, repository, target));
  const previous = request.previous ?? (await previousTag(context, tag, head));
  const not = previous ? [await requireCommit(app, repository, previous)] : [];
  const commits = await listCommits(gitDirectory(app, repository), { from: head, not, limit: MOST_COMMITS_READ });

  const merged = app.db.all<Merged>(
    `SELECT number, title, author FROM pulls JOIN issues ON issues.id = issueId
     WHERE repositoryId = $id AND mergedAt IS NOT NULL AND mergeSha IN (SELECT value FROM json_each($shas))
     ORDER BY mergedAt`,
    { id: repository.id, shas: JSON.stringify(commits.map(({ sha }) => sha)) },
  );
  const lines = merged.map(({ number, title, author }) => `* ${title} by @${author} in #${number}`);
  const changes = lines.length > 0 ? `## What's changed\n\n${lines.join("\n")}\n\n` : "";
  const history = previous ? `compare/${previous}...${tag}` : `commits/${tag}`;
  return `${changes}**Full changelog**: ${app.url}/${repository.fullName}/${encodeURI(history)}`;
}

/** The newest full release that the commit descends from. */
async function previousTag(context: ChangeContext, tag: string, head: string): Promise<string | undefined> {
  const { app, repository } = context;
  const { rows } = listReleases(app.db, repository, { withDrafts: false, limit: MOST_RELEASES_TRIED });
  for (const release of rows) {
    const sha = release.tag === tag || release.isPrerelease ? undefined : await taggedCommit(context, release.tag);
    if (sha && (await isAncestor(gitDirectory(app, repository), sha, head))) return release.tag;
  }
  return undefined;
}
