import type { Repository } from "../forge/repositories.ts";
import type { CheckSummary } from "../operations/pulls/check-shapes.ts";
import type { Annotation } from "../protocol/messages.ts";
import { isFinished } from "../protocol/states.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import { githubProgress } from "./states.ts";
import type { Rest } from "./types.ts";

export function githubCheckRun(url: string, repository: Repository, check: CheckSummary): Rest<"check-run"> {
  const { id, name, sha, state, description, summary } = check;
  const api = apiUrl(url, repository, `check-runs/${id}`);
  const { status, conclusion } = githubProgress(state);
  return {
    id,
    name,
    url: api,
    status,
    conclusion,
    head_sha: sha,
    completed_at: isFinished(state) ? check.updated_at : null,
    output: { title: description, summary, annotations_url: `${api}/annotations` },
    details_url: check.url,
    html_url: webUrl(url, repository, `commit/${sha}`),
  };
}

export function githubAnnotation({
  path,
  line,
  end_line = line,
  level,
  title,
  message,
}: Annotation): Rest<"check-annotation"> {
  return { path, start_line: line, end_line, annotation_level: level.replace("error", "failure"), title, message };
}

export function githubStatus(check: CheckSummary): Rest<"status"> {
  const { id, name, description, url, updated_at } = check;
  return { id, context: name, state: stateOf(check), description, target_url: url, created_at: updated_at, updated_at };
}

export function githubCombinedStatus(
  url: string,
  repository: Repository,
  sha: string,
  statuses: CheckSummary[],
): Rest<"combined-commit-status"> {
  const states = statuses.map(stateOf);
  return {
    sha,
    state: ["failure", "pending", "success"].find((state) => states.includes(state)) ?? "pending",
    total_count: statuses.length,
    statuses: statuses.map(githubStatus),
    url: apiUrl(url, repository, `commits/${sha}/status`),
  };
}

function stateOf({ state }: CheckSummary): string {
  if (state === "queued" || state === "running") return "pending";
  return state === "succeeded" || state === "skipped" ? "success" : "failure";
}
