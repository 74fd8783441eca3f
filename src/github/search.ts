import { encodePath } from "../common/links.ts";
import type { Repository } from "../forge/repositories.ts";
import { apiUrl, githubRepository, webUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";

type MatchingLine = { text: string; marks: { start: number; end: number }[] };

/** `lines` are for a client that has asked for text matches. */
export type CodeMatch = { commit: string; path: string; sha: string; lines?: MatchingLine[] };

export function githubCodeMatch(
  url: string,
  repository: Repository,
  match: CodeMatch,
): Rest<"code-search-result-item"> {
  const { commit, path, sha, lines } = match;
  const api = apiUrl(url, repository, `contents/${encodePath(path)}?ref=${commit}`);
  return {
    name: path.slice(path.lastIndexOf("/") + 1),
    path,
    sha,
    url: api,
    git_url: apiUrl(url, repository, `git/blobs/${sha}`),
    html_url: webUrl(url, repository, `blob/${commit}/${encodePath(path)}`),
    repository: githubRepository(url, repository),
    text_matches: lines?.map(({ text, marks }) => ({
      object_url: api,
      object_type: "FileContent",
      property: "content",
      fragment: text,
      matches: marks.map(({ start, end }) => ({ text: text.slice(start, end), indices: [start, end] })),
    })),
  };
}
