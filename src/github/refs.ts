import { encodePath } from "../common/links.ts";
import type { Repository } from "../forge/repositories.ts";
import { shortName, TAGS } from "../git/refs.ts";
import type { DescribedRef } from "../operations/repositories/ref-queries.ts";
import type { TagObject } from "../operations/repositories/refs.ts";
import { githubPerson, UNVERIFIED } from "./commits.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";

export function githubRef(url: string, repository: Repository, { ref, sha, type }: DescribedRef): Rest<"git-ref"> {
  return {
    ref,
    node_id: nodeId("Ref", repository.id, ref),
    url: apiUrl(url, repository, `git/${encodePath(ref)}`),
    object: githubObject(url, repository, type, sha),
  };
}

export function githubTagObject(url: string, repository: Repository, details: TagObject): Rest<"git-tag"> {
  const { sha, tag, message, type, object } = details;
  const api = apiUrl(url, repository, `git/tags/${sha}`);
  return {
    sha,
    node_id: nodeId("Tag", repository.id, sha),
    tag,
    message,
    tagger: githubPerson(details.tagger),
    verification: UNVERIFIED,
    url: api,
    object: githubObject(url, repository, type, object),
  };
}

function githubObject(url: string, repository: Repository, type: string, sha: string): Rest<"git-ref">["object"] {
  return { type, sha, url: apiUrl(url, repository, `git/${type}s/${sha}`) };
}

export function githubTag(
  url: string,
  repository: Repository,
  { name, sha }: { name: string; sha: string },
): Rest<"tag"> {
  return {
    name,
    node_id: nodeId("Ref", repository.id, TAGS + name),
    commit: { sha, url: apiUrl(url, repository, `commits/${sha}`) },
    tarball_url: apiUrl(url, repository, `tarball/refs/tags/${encodePath(name)}`),
    zipball_url: apiUrl(url, repository, `zipball/refs/tags/${encodePath(name)}`),
  };
}

/** A list of branches gives only the address of each one's commit. */
export function githubBranch(
  url: string,
  repository: Repository,
  branch: DescribedRef,
  commit?: Rest<"commit">,
): Rest<"branch-with-protection"> {
  const { ref, sha, isProtected } = branch;
  const path = encodePath(shortName(ref));
  const api = apiUrl(url, repository, `branches/${path}`);
  return {
    name: shortName(ref),
    commit: commit ?? { sha, url: apiUrl(url, repository, `commits/${sha}`) },
    protected: isProtected,
    protection: { enabled: isProtected },
    protection_url: `${api}/protection`,
    _links: { self: api, html: webUrl(url, repository, `tree/${path}`) },
  };
}
