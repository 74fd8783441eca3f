// Listing, searching and showing issues.
import { count } from "../../common/words.ts";
import type { readConversation } from "../../operations/issues/comments.ts";
import type { IssueSummary, PullSummary } from "../../operations/issues/shapes.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { ApiClient, RepositoryClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { harmless, paint, table } from "../terminal.ts";

export const ISSUES = "/api/repos/issues";

/** "#12" will do for 12. */
export function numberIn(given = ""): string {
  return given.replace(/^#/, "");
}

export async function fetchIssue(client: RepositoryClient, given?: string): Promise<IssueSummary> {
  return (await client.get<{ issue: IssueSummary }>(`${ISSUES}/show`, { number: numberIn(given) })).issue;
}

/** The names in an option, with the caller's in place of `@me`. */
export async function withOwnName(client: ApiClient, option: unknown): Promise<string[] | undefined> {
  if (option === undefined) return undefined;
  const names = [option].flat() as string[];
  if (!names.includes("@me")) return names;
  const { user } = await client.get<{ user: { name: string } }>("/api/user");
  return names.map((name) => (name === "@me" ? user.name : name));
}

function standingOf(issue: IssueSummary | PullSummary): string {
  if (issue.state === "open") return paint("green", "open");
  if (issue.state_reason === "not_planned") return paint("gray", "not planned");
  return paint("magenta", "merged_at" in issue && issue.merged_at ? "merged" : "closed");
}

function rowOf(issue: IssueSummary & { repository?: string }): string[] {
  const { repository = "", number, title, labels, author } = issue;
  const words = [title.slice(0, 60), labels.map(({ name }) => name).join(", "), author];
  return [`${repository}#${number}`, standingOf(issue), ...words.map(harmless)];
}

export const list: Action = async (client, { search: q, state, label: labels, milestone, limit, ...people }) => {
  const [author, assignee] = [await withOwnName(client, people.author), await withOwnName(client, people.assignee)];
  const filter = { q, state, author, assignee, labels, milestone };
  const issues = await client.list<IssueSummary>(ISSUES, "issues", filter, Number(limit));
  return { data: { issues }, text: table(issues.map(rowOf)) || "No issue matches." };
};

export const search: Action<ApiClient> = async (client, { limit }, ...words) => {
  const issues = await client.list<IssueSummary>("/api/search/issues", "issues", { q: words.join(" ") }, Number(limit));
  return { data: { issues }, text: table(issues.map(rowOf)) || "Nothing matches." };
};

type Conversation = OutputOf<typeof readConversation>;

export const view: Action = async (client, { comments: withComments }, given) => {
  const issue = await fetchIssue(client, given);
  const { number, author, labels, assignees, milestone } = issue;
  const conversation = withComments ? await client.get<Conversation>(`${ISSUES}/comments`, { number }) : undefined;
  const details = [
    `Opened by ${author}, with ${count(issue.comments, "comment")}.${issue.locked ? " Locked." : ""}`,
    labels.length > 0 && `Labels: ${labels.map(({ name }) => name).join(", ")}`,
    assignees.length > 0 && `Assignees: ${assignees.join(", ")}`,
    milestone && `Milestone: ${milestone.title}`,
    issue.body.trim() && `\n${issue.body.trim()}\n`,
    ...(conversation ? timelineOf(conversation) : []),
    issue.url,
  ];
  const heading = `${standingOf(issue)}  ${harmless(`#${number} ${issue.title}`)}`;
  return { data: { issue, ...conversation }, text: `${heading}\n${harmless(details.filter(Boolean).join("\n"))}` };
};

function timelineOf({ comments, notes, references }: Conversation): string[] {
  const moments = [
    ...comments.map((each) => {
      const what = each.hidden_as ? `, hidden as ${each.hidden_as}` : `:\n${each.body.trim().replace(/^/gm, "    ")}`;
      return { ...each, text: `commented${what}` };
    }),
    ...notes.map((each) => ({ ...each, text: each.body })),
    ...references.map((each) => ({ ...each, text: `mentioned this in ${each.name}: ${each.title}` })),
  ];
  moments.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  return moments.map(({ created_at, author, text }) => `${created_at.slice(0, 10)}  ${author} ${text}`);
}
