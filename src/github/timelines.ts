// What has happened to an issue or pull request, as GitHub's events and timeline give it.

import type { JsonObject } from "../common/json.ts";
import type { DetailedEntry } from "../forge/issues/across-issues.ts";
import type { Authored } from "../forge/issues/issues.ts";
import type { Repository } from "../forge/repositories.ts";
import type { TimelineItem } from "../operations/issues/timeline-queries.ts";
import { githubTeam } from "./accounts.ts";
import { githubComment } from "./comments.ts";
import { githubIssue } from "./issues.ts";
import { nodeId } from "./node-ids.ts";
import { githubReview } from "./pulls.ts";
import { apiUrl, githubRepository } from "./repositories.ts";
import { githubTime } from "./time.ts";
import { EVENT_NAMES } from "./timeline-names.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

// GitHub's colour for a label that was given none. Here it is for one that has since been deleted or renamed.
const PLAIN_COLOUR = "ededed";

function actorOf(url: string, { authorId, author }: Authored): Rest<"simple-user"> {
  return githubUser(url, { id: authorId, name: author });
}

export function githubIssueEvent(url: string, repository: Repository, entry: DetailedEntry): Rest<"issue-event"> {
  const { id, kind, fields } = entry;
  const commit = (fields.sha ?? fields.after)?.toString();
  return {
    id,
    node_id: nodeId("IssueEvent", repository.id, id),
    url: apiUrl(url, repository, `issues/events/${id}`),
    event: EVENT_NAMES[kind] ?? kind,
    actor: actorOf(url, entry),
    commit_id: commit ?? null,
    commit_url: commit ? apiUrl(url, repository, `commits/${commit}`) : null,
    created_at: githubTime(entry.createdAt),
    performed_via_github_app: null,
    // GitHub's description of an issue's events has no shape for a plain one, such as `closed`. With this they fit `locked`'s.
    lock_reason: kind === "locked" ? (fields.reason?.toString() ?? null) : null,
    ...detailsOf(url, repository, entry),
  };
}

function detailsOf(
  url: string,
  { owner }: Repository,
  entry: DetailedEntry,
): Rest<"issue-event"> & { state_reason?: string } {
  const text = (name: string): string => String(entry.fields[name]);
  const person = (name: string): Rest<"simple-user"> => githubUser(url, { id: entry.personId ?? 0, name: text(name) });
  switch (entry.kind) {
    case "renamed":
      return { rename: { from: text("old_title"), to: entry.newTitle ?? "" } };
    case "closed":
      return { state_reason: text("reason") };
    case "labeled":
    case "unlabeled":
      return { label: { name: text("label"), color: entry.labelColour ?? PLAIN_COLOUR } };
    case "assigned":
    case "unassigned":
      return { assignee: person("assignee"), assigner: actorOf(url, entry) };
    case "milestoned":
    case "demilestoned":
      return { milestone: { title: text("milestone") } };
    case "review_requested":
    case "review_request_removed": {
      const [, name] = text("reviewer").split("/");
      const team = name === undefined ? undefined : githubTeam(url, owner, { id: entry.teamId ?? 0, name });
      return {
        review_requester: actorOf(url, entry),
        requested_team: team,
        requested_reviewer: team ? undefined : person("reviewer"),
      };
    }
    case "review_dismissed":
      return {
        dismissed_review: {
          state: entry.verdict ?? "approved",
          review_id: entry.reviewId ?? 0,
          dismissal_message: text("reason"),
        },
      };
    default:
      return {};
  }
}

export function githubTimelineItem(url: string, repository: Repository, item: TimelineItem): JsonObject {
  const { event } = item;
  if ("entry" in item) return githubIssueEvent(url, repository, item.entry);
  if ("comment" in item)
    return { ...githubComment(url, repository, item.comment), event, actor: actorOf(url, item.comment) };
  if ("review" in item) return { ...githubReview(url, repository, item.review), event };

  const { reference, source } = item;
  const mention = { event, actor: actorOf(url, reference), created_at: githubTime(reference.createdAt) };
  if (reference.kind === "commit") {
    const commit_url = apiUrl(url, reference.repository, `commits/${reference.sha}`);
    const ids = { id: reference.id, node_id: nodeId("IssueEvent", repository.id, `reference/${reference.id}`) };
    return {
      ...mention,
      ...ids,
      url: commit_url,
      commit_id: reference.sha,
      commit_url,
      performed_via_github_app: null,
    };
  }
  const issue = source && {
    ...githubIssue(url, reference.repository, source),
    repository: githubRepository(url, reference.repository),
  };
  return { ...mention, updated_at: mention.created_at, source: { type: "issue", issue } };
}
