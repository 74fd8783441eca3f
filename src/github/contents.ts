import { encodePath } from "../common/links.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Entry } from "../operations/repositories/contents.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";

type DirectoryEntry = Rest<"content-directory">[number];
type Content = DirectoryEntry & Pick<Rest<"content-file">, "encoding">;

export function githubEntry(url: string, repository: Repository, entry: Entry, ref: string): DirectoryEntry {
  const { type, name, path, sha, size } = entry;
  const page = (view: string): string => webUrl(url, repository, `${view}/${encodePath(`${ref}/${path}`)}`);
  const links = {
    self: apiUrl(url, repository, `contents/${encodePath(path)}?${new URLSearchParams({ ref })}`),
    git: type === "submodule" ? null : apiUrl(url, repository, `git/${type === "dir" ? "trees" : "blobs"}/${sha}`),
    html: page(type === "dir" ? "tree" : "blob"),
  };
  return {
    type,
    name,
    path,
    sha,
    size,
    url: links.self,
    git_url: links.git,
    html_url: links.html,
    _links: links,
    download_url: type === "file" ? page("raw") : null,
  };
}

/** Without `bytes` for a file that has to be asked for raw. */
export function githubContent(url: string, repository: Repository, entry: Entry, ref: string, bytes?: Buffer): Content {
  const content = bytes?.toString("base64") ?? "";
  return { ...githubEntry(url, repository, entry, ref), encoding: bytes ? "base64" : "none", content };
}
