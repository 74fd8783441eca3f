import type { JsonObject } from "../common/json.ts";
import { issuePath } from "../common/links.ts";
import type { Associated } from "../forge/issues/associations.ts";
import type { DetailedIssue } from "../forge/issues/details.ts";
import type { Authored } from "../forge/issues/issues.ts";
import type { LabelActivity } from "../forge/issues/label-changes.ts";
import type { Label } from "../forge/issues/labels.ts";
import type { ReactionCounts } from "../forge/issues/reaction-counts.ts";
import type { Repository } from "../forge/repositories.ts";
import { githubMilestone } from "./milestones.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

type AuthorFields = Pick<Rest<"issue-comment">, "author_association"> & { user: Rest<"simple-user"> };

export function authorFields(url: string, { authorId, author, association }: Associated<Authored>): AuthorFields {
  return { user: githubUser(url, { id: authorId, name: author }), author_association: association };
}

export function githubLabel(url: string, repository: Repository, label: Label): Rest<"label"> {
  const { id, name, colour, description } = label;
  const address = apiUrl(url, repository, `labels/${encodeURIComponent(name.toWellFormed())}`);
  return {
    id,
    node_id: nodeId("Label", repository.id, id),
    name,
    color: colour,
    // GitHub's description of a list of pull requests allows no null here.
    description,
    default: false,
    archived_at: null,
    archived_by: null,
    url: address,
  };
}

/** `address` is that of what was reacted to. */
export function githubReactions(address: string, counts: ReactionCounts = {}): Rest<"reaction-rollup"> {
  const none = { "+1": 0, "-1": 0, laugh: 0, confused: 0, heart: 0, hooray: 0, eyes: 0, rocket: 0 };
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  return { url: `${address}/reactions`, total_count: total, ...none, ...counts };
}

export function githubLabelEvent(
  url: string,
  repository: Repository,
  { action, label, before }: LabelActivity,
): JsonObject & { action: string } {
  const from = (key: "name" | "colour" | "description"): { from: string } | undefined => {
    return before && before[key] !== label[key] ? { from: before[key] } : undefined;
  };
  const changes = before && { name: from("name"), color: from("colour"), description: from("description") };
  return { action, label: githubLabel(url, repository, label), changes };
}

type SharedName = keyof Rest<"issue"> & keyof Rest<"pull-request">;

/** What an issue and a pull request have in common. */
export function sharedFields(
  url: string,
  repository: Repository,
  issue: DetailedIssue,
): Pick<Rest<"pull-request">, SharedName> {
  const assignees = issue.assignees.map((user) => githubUser(url, user));
  return {
    id: issue.id,
    node_id: nodeId(issue.kind === "pull" ? "PullRequest" : "Issue", repository.id, issue.id),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    locked: issue.isLocked === 1,
    active_lock_reason: issue.lockReason,
    ...authorFields(url, issue),
    labels: issue.labels.map((label) => githubLabel(url, repository, label)),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: issue.milestone && githubMilestone(url, repository, issue.milestone),
    comments: issue.comments.inConversation,
    created_at: githubTime(issue.createdAt),
    updated_at: githubTime(issue.updatedAt),
    closed_at: githubTime(issue.closedAt),
    html_url: url + issuePath(repository, issue),
    comments_url: apiUrl(url, repository, `issues/${issue.number}/comments`),
  };
}

/** Also takes a pull request, which it describes as an issue with a `pull_request` key. */
export function githubIssue(url: string, repository: Repository, issue: DetailedIssue): Rest<"issue"> {
  const described: Rest<"issue"> = {
    ...sharedFields(url, repository, issue),
    state_reason: issue.stateReason,
    url: apiUrl(url, repository, `issues/${issue.number}`),
    labels_url: apiUrl(url, repository, `issues/${issue.number}/labels{/name}`),
    events_url: apiUrl(url, repository, `issues/${issue.number}/events`),
    timeline_url: apiUrl(url, repository, `issues/${issue.number}/timeline`),
    reactions: githubReactions(apiUrl(url, repository, `issues/${issue.number}`), issue.reactions),
    repository_url: `${url}/api/v3/repos/${repository.fullName}`,
  };
  if (issue.kind === "issue") return described;
  return {
    ...described,
    draft: issue.isDraft === 1,
    pull_request: {
      url: apiUrl(url, repository, `pulls/${issue.number}`),
      html_url: described.html_url,
      diff_url: `${described.html_url}.diff`,
      patch_url: `${described.html_url}.patch`,
      merged_at: githubTime(issue.mergedAt),
    },
  };
}
