// Searches of commits and of code. There is no index of either, so each reads one repository's default branch.

import { refuse } from "../../../common/refusal.ts";
import { isoTime } from "../../../common/time.ts";
import { quote } from "../../../common/words.ts";
import { authorisedRepository } from "../../../forge/access.ts";
import { parseRange, readTime } from "../../../forge/issues/search/ranges.ts";
import { gitDirectory, type Repository } from "../../../forge/repositories.ts";
import { listTree } from "../../../git/trees.ts";
import { githubCommit } from "../../../github/commits.ts";
import { githubRepository } from "../../../github/repositories.ts";
import { githubCodeMatch } from "../../../github/search.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { searchCode } from "../../../operations/repositories/code-search.ts";
import { listCommits } from "../../../operations/repositories/history.ts";
import { offsetOf } from "../../../store/query.ts";
import { accepts, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { pageOf } from "../pagination.ts";
import { onlyValue, piecesOf, readSearch, searchResponse } from "./query.ts";

// GitHub's limit.
const MOST_FILES = 1000;
const FILES_AT_ONCE = 100;

export const GIT_SEARCH_ENDPOINTS: TopLevelEndpoints = {
  "GET /search/commits": refusing({ sort: ["committer-date"], order: ["desc"] }, async (context) => {
    const { app, call } = context;
    const { repository, pieces } = scopeOf(context);
    const { words, qualifiers } = readSearch(pieces, [
      "author-name",
      "author-email",
      "committer-name",
      "committer-email",
      "committer-date",
    ]);
    const [author, committer] = (["author", "committer"] as const).map((role) => {
      return onlyValue(`${role}-name: or ${role}-email`, [
        ...qualifiers[`${role}-name`],
        ...qualifiers[`${role}-email`],
      ]);
    });
    const dates = datesOf(onlyValue("committer-date", qualifiers["committer-date"]));
    const found = await call(listCommits, {
      ...nameOf(repository),
      words,
      author,
      committer,
      ...dates,
      ...pageOf(context),
    });
    const place = { repository: githubRepository(app.url, repository) };
    return searchResponse(
      context,
      found,
      found.commits.map((commit) => ({ ...githubCommit(app.url, repository, commit), ...place })),
    );
  }),

  "GET /search/code": refusing({ sort: [], order: ["desc"] }, async (context) => {
    const { app } = context;
    const { repository, pieces } = scopeOf(context);
    const q = pieces
      .map((piece) => piece.replace(/^(-?)extension:\.?/, "$1path:*."))
      .filter((piece) => piece !== "in:file");
    // Our own search would take these for text.
    const unknown = q.find((piece) => /^-?(filename|size|in|fork):/.test(piece));
    if (unknown) refuse("invalid", `q: code search has no ${quote(unknown)}. It has "repo", "path" and "extension".`);
    const request = pageOf(context);
    const end = offsetOf(request) + request.limit;
    if (end - request.limit >= MOST_FILES) refuse("invalid", "Only the first 1000 search results are available.");

    const { files, commit, isIncomplete } = await findFiles(context, repository, q.join(" "), end + 1);
    const shown = files.slice(end - request.limit, end);
    const entries =
      shown.length > 0
        ? await listTree(
            gitDirectory(app, repository),
            commit,
            shown.map(({ path }) => path),
          )
        : [];
    const items = shown.map(({ path, lines }) => {
      const sha = entries.find((entry) => entry.path === path)?.sha ?? "";
      return githubCodeMatch(app.url, repository, {
        commit,
        path,
        sha,
        lines: accepts(context, /text-match/) ? lines : undefined,
      });
    });
    return searchResponse(context, { total: files.length }, items, isIncomplete);
  }),
};

function nameOf({ owner, name }: Repository): { owner: string; repo: string } {
  return { owner, repo: name };
}

/** The repository that `repo:` names, and the rest of the search. */
function scopeOf(context: TopLevelContext): { repository: Repository; pieces: string[] } {
  const { true: named = [], false: pieces = [] } = Object.groupBy(piecesOf(context), (piece) =>
    String(piece.startsWith("repo:")),
  );
  const [, owner, name] = /^repo:"?([^/]+)\/([^"]+)"?$/.exec(named[0] ?? "") ?? [];
  if (!owner || !name || named.length > 1) refuse("invalid", "q: must name one repository, with repo:owner/name.");
  return { repository: authorisedRepository(context.app.db, context.actor, owner, name, "repository:read"), pieces };
}

function datesOf(text: string | undefined): { since?: string; until?: string } {
  if (text === undefined) return {};
  const { least, beyond } =
    parseRange(text, readTime) ?? refuse("invalid", "q: committer-date: must be like >=2030-01-31.");
  const isTime = (time: number): boolean => !Number.isNaN(new Date(time).getTime());
  return { since: isTime(least) ? isoTime(least) : undefined, until: isTime(beyond) ? isoTime(beyond - 1) : undefined };
}

type Found = Pick<OutputOf<typeof searchCode>, "files" | "commit"> & { isIncomplete: boolean };

/** It stops once it has as many as are wanted, and then the count is not of them all. */
async function findFiles(
  { forward }: TopLevelContext,
  repository: Repository,
  q: string,
  wanted: number,
): Promise<Found> {
  const files: Found["files"] = [];
  let from: { ref?: string; cursor?: string } = {};
  for (;;) {
    const page = await forward(searchCode, { ...nameOf(repository), q, ...from, limit: FILES_AT_ONCE });
    files.push(...page.files);
    if (page.next === null || page.out_of_time || files.length >= wanted) {
      return { files, commit: page.commit, isIncomplete: page.next !== null || page.truncated };
    }
    from = { ref: page.commit, cursor: page.next };
  }
}
