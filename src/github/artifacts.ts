import type { Repository } from "../forge/repositories.ts";
import type { ArtifactSummary } from "../operations/artifacts/artifacts.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

export function githubArtifact(url: string, repository: Repository, artifact: ArtifactSummary): Rest<"artifact"> {
  const { id, name, expired, created_at, expires_at, run_id, branch, sha } = artifact;
  const api = apiUrl(url, repository, `actions/artifacts/${id}`);
  return {
    id,
    node_id: nodeId("Artifact", repository.id, id),
    name,
    url: api,
    expired,
    created_at: githubTime(created_at),
    expires_at: githubTime(expires_at),
    size_in_bytes: artifact.size,
    // Clients check it against the zip, which for a plain file is made as it is sent.
    digest: artifact.packed ? `sha256:${artifact.sha256}` : null,
    updated_at: githubTime(created_at),
    archive_download_url: `${api}/zip`,
    workflow_run: { id: run_id, repository_id: repository.id, head_branch: branch ?? undefined, head_sha: sha },
  };
}
