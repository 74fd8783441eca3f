import { encodePath } from "../common/links.ts";
import type { CheckRun, CheckSuite } from "../engine/reading/check-runs.ts";
import type { Check, Reported } from "../forge/checks.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Commit } from "../git/commits.ts";
import type { Annotation } from "../protocol/messages.ts";
import { isFinished } from "../protocol/states.ts";
import { githubCheckApp } from "./check-apps.ts";
import { githubSimpleCommit } from "./commits.ts";
import { nodeId } from "./node-ids.ts";
import { githubPullPointer } from "./pulls.ts";
import { apiUrl, githubRepository, webUrl } from "./repositories.ts";
import { githubProgress } from "./states.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

export function githubCheckRun(url: string, repository: Repository, check: CheckRun): Rest<"check-run"> {
  const { id, name, sha, state, summary } = check;
  const api = apiUrl(url, repository, `check-runs/${id}`);
  const { status, conclusion } = githubProgress(state);
  // A job's address is a path on this server.
  const details = check.url?.startsWith("/") ? url + check.url : check.url;
  const page = check.jobId && details ? details : webUrl(url, repository, `commit/${sha}`);
  return {
    id,
    node_id: nodeId("CheckRun", repository.id, id),
    name,
    head_sha: sha,
    external_id: check.externalId ?? "",
    status,
    conclusion: conclusion && ((check.word as Rest<"check-run">["conclusion"]) ?? conclusion),
    started_at: githubTime(check.startedAt),
    completed_at: isFinished(state) ? githubTime(check.completedAt ?? check.updatedAt) : null,
    output: {
      title: check.description,
      summary,
      text: check.text ?? null,
      annotations_count: check.annotations,
      annotations_url: `${api}/annotations`,
    },
    check_suite: { id: check.suiteId },
    app: githubCheckApp(url, repository, check.by),
    pull_requests: check.pulls.map((pull) => githubPullPointer(url, repository, pull)),
    url: api,
    html_url: page,
    details_url: details ?? page,
  };
}

export function githubCheckSuite(
  url: string,
  repository: Repository,
  suite: CheckSuite,
  commit?: Commit,
): Rest<"check-suite"> {
  const { id, sha } = suite;
  const api = apiUrl(url, repository, `check-suites/${id}`);
  return {
    id,
    node_id: nodeId("CheckSuite", repository.id, id),
    head_branch: suite.branch,
    head_sha: sha,
    before: commit?.parents[0] ?? null,
    after: sha,
    ...githubProgress(suite.state),
    head_commit: commit && githubSimpleCommit(commit),
    app: githubCheckApp(url, repository, suite.by),
    pull_requests: suite.pulls.map((pull) => githubPullPointer(url, repository, pull)),
    repository: githubRepository(url, repository),
    latest_check_runs_count: suite.checkRuns.length,
    created_at: githubTime(suite.createdAt),
    updated_at: githubTime(suite.updatedAt),
    url: api,
    check_runs_url: `${api}/check-runs`,
  };
}

export function githubAnnotation(
  url: string,
  repository: Repository,
  sha: string,
  found: Annotation,
): Rest<"check-annotation"> {
  // GitHub puts here what is about no file.
  const { path = ".github", line = 1, end_line = line } = found;
  return {
    path,
    blob_href: webUrl(url, repository, `blob/${sha}/${encodePath(path)}`),
    start_line: line,
    end_line,
    start_column: found.column ?? null,
    end_column: found.end_column ?? null,
    annotation_level: found.level.replace("error", "failure"),
    title: found.title ?? "",
    message: found.message,
    raw_details: "",
  };
}

export function githubStatus(url: string, repository: Repository, check: Check): Rest<"status"> {
  const { id, name, description } = check;
  const { by, word }: Reported = JSON.parse(check.reported ?? "{}");
  const creator = by ? githubUser(url, by) : null;
  const time = githubTime(check.updatedAt);
  return {
    id,
    node_id: nodeId("StatusContext", repository.id, id),
    context: name,
    state: word === "error" ? word : stateOf(check),
    description,
    target_url: check.url,
    creator,
    avatar_url: creator?.avatar_url ?? null,
    created_at: time,
    updated_at: time,
    url: apiUrl(url, repository, `statuses/${check.sha}`),
  };
}

export function githubCombinedStatus(
  url: string,
  repository: Repository,
  sha: string,
  statuses: Check[],
): Rest<"combined-commit-status"> {
  const states = statuses.map(stateOf);
  return {
    sha,
    state: ["failure", "pending", "success"].find((state) => states.includes(state)) ?? "pending",
    total_count: statuses.length,
    statuses: statuses.map((status) => githubStatus(url, repository, status)),
    repository: githubRepository(url, repository),
    commit_url: apiUrl(url, repository, `commits/${sha}`),
    url: apiUrl(url, repository, `commits/${sha}/status`),
  };
}

function stateOf({ state }: Check): string {
  if (state === "queued" || state === "running") return "pending";
  return state === "succeeded" || state === "skipped" ? "success" : "failure";
}
