import type { Repository } from "../forge/repositories.ts";
import type { TreeListing } from "../git/raw-objects.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";

export function githubShortBlob(url: string, repository: Repository, sha: string): Rest<"short-blob"> {
  return { sha, url: apiUrl(url, repository, `git/blobs/${sha}`) };
}

export function githubBlob(url: string, repository: Repository, sha: string, content: Buffer): Rest<"blob"> {
  return {
    ...githubShortBlob(url, repository, sha),
    node_id: nodeId("Blob", repository.id, sha),
    size: content.length,
    content: content.toString("base64"),
    encoding: "base64",
  };
}

export function githubTree(url: string, repository: Repository, listing: TreeListing): Rest<"git-tree"> {
  const addressOf = (type: string, sha: string): string => apiUrl(url, repository, `git/${type}s/${sha}`);
  return {
    sha: listing.sha,
    url: addressOf("tree", listing.sha),
    tree: listing.entries.map(({ path, mode, type, sha, size }) => {
      return {
        path,
        mode,
        type,
        sha,
        size: type === "blob" ? size : undefined,
        url: type === "commit" ? undefined : addressOf(type, sha),
      };
    }),
    truncated: listing.isCut,
  };
}
