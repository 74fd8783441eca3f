// Changing issues, and the part of a pull request that is an issue.
import type { Repository } from "../../../forge/repositories.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { lockIssue, openIssue, unlockIssue, updateIssue } from "../../../operations/issues/issues.ts";
import { RECORD } from "../../../operations/records.ts";
import { queryIssueTemplates } from "../../../operations/repositories/repository-batches.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, mutation } from "../definitions.ts";
import { unprocessable, unresolved } from "../errors.ts";
import { requireNode, requireOwnNodes } from "../lookup.ts";
import { type AccountNode, type IssueNode, issueNode } from "../nodes.ts";
import { LOCK_REASONS } from "./issues.ts";
import type { LabelNode } from "./labels.ts";
import type { MilestoneNode } from "./milestones.ts";

// A duplicate is marked as it was on GitHub before it had a reason for that: not planned, with a comment.
const CLOSE_REASONS = { COMPLETED: "completed", NOT_PLANNED: "not_planned", DUPLICATE: "not_planned" } as const;

export const TRIAGE_INPUT = "assigneeIds: [ID!], labelIds: [ID!], milestoneId: ID, projectIds: [ID!]";

export type TriageInput = {
  assigneeIds?: string[];
  labelIds?: string[];
  milestoneId?: string | null;
  projectIds?: string[];
  projectV2Ids?: string[];
};

type Triage = { labels?: string[]; assignees?: string[]; milestone?: number | null };
type Edits = Omit<Parameters<typeof updateIssue.call>[2], "owner" | "repo" | "number">;

export async function loginsOf(context: GraphQLContext, ids: string[]): Promise<string[]> {
  const users = await Promise.all(ids.map((id) => requireNode<AccountNode>(context, id, "User")));
  return users.map(({ name }) => name);
}

async function labelNames(context: GraphQLContext, repository: Repository, ids: string[]): Promise<string[]> {
  return (await requireOwnNodes<LabelNode>(context, repository, ids, "Label")).map(({ name }) => name);
}

/** From ids to the names and numbers that operations take. What was left out stays so. */
export async function triageFrom(context: GraphQLContext, repository: Repository, input: TriageInput): Promise<Triage> {
  const { assigneeIds, labelIds, milestoneId } = input;
  if (input.projectIds?.length || input.projectV2Ids?.length) unprocessable("This server has no projects.");
  const [milestone] = await requireOwnNodes<MilestoneNode>(
    context,
    repository,
    milestoneId ? [milestoneId] : [],
    "Milestone",
  );
  return {
    labels: labelIds && (await labelNames(context, repository, labelIds)),
    assignees: assigneeIds && (await loginsOf(context, assigneeIds)),
    milestone: milestoneId === undefined ? undefined : (milestone?.number ?? null),
  };
}

function requireEither(context: GraphQLContext, id: string): Promise<IssueNode> {
  return requireNode(context, id, "Issue", "PullRequest");
}

async function edit(context: GraphQLContext, { repository, number }: IssueNode, edits: Edits): Promise<IssueNode> {
  return issueNode(repository, (await context.call(updateIssue, repository, { number, ...edits }))[RECORD]);
}

async function templateFile(context: GraphQLContext, repository: Repository, name: string): Promise<string> {
  const templates = (await context.load(queryIssueTemplates, repository, WHOLE))?.templates;
  return templates?.find((each) => each.name === name)?.file ?? unresolved(`an issue template named '${name}'`);
}

function labelling(name: string, idsType: string, field: "add_labels" | "remove_labels"): Definition[] {
  return mutation(name, {
    input: `labelableId: ID!, labelIds: ${idsType}`,
    payload: "labelable: Labelable",
    run: async (context, { labelableId, labelIds = [] }: { labelableId: string; labelIds?: string[] }) => {
      const issue = await requireEither(context, labelableId);
      return {
        labelable: await edit(context, issue, { [field]: await labelNames(context, issue.repository, labelIds) }),
      };
    },
  });
}

type Assigning = { assignableId: string; assigneeIds?: string[]; actorIds?: string[]; actorLogins?: string[] };

function assigning(
  name: string,
  people: string,
  field: "add_assignees" | "remove_assignees" | "assignees",
): Definition[] {
  return mutation(name, {
    input: `assignableId: ID!, ${people}`,
    payload: "assignable: Assignable",
    run: async (context, { assignableId, actorIds = [], assigneeIds = actorIds, actorLogins = [] }: Assigning) => {
      const issue = await requireEither(context, assignableId);
      const logins = [...(await loginsOf(context, assigneeIds)), ...actorLogins];
      return { assignable: await edit(context, issue, { [field]: logins }) };
    },
  });
}

type NewIssue = TriageInput & { repositoryId: string; title: string; body?: string; issueTemplate?: string };
type Closing = { issueId: string; stateReason?: keyof typeof CLOSE_REASONS; duplicateIssueId?: string };
type IssueChanges = TriageInput & { id: string; title?: string; body?: string; state?: "OPEN" | "CLOSED" };

export const ISSUE_MUTATIONS: Definition[] = [
  mutation("createIssue", {
    input: `repositoryId: ID!, title: String!, body: String, issueTemplate: String, projectV2Ids: [ID!], ${TRIAGE_INPUT}`,
    payload: "issue: Issue",
    run: async (context, { repositoryId, title, body, issueTemplate, ...wanted }: NewIssue) => {
      const repository = await requireNode<Repository>(context, repositoryId, "Repository");
      const { labels, assignees, milestone } = await triageFrom(context, repository, wanted);
      const opened = await context.call(openIssue, repository, {
        title,
        body,
        milestone,
        // gh sends empty lists, which would take the place of a template's.
        labels: labels?.length ? labels : undefined,
        assignees: assignees?.length ? assignees : undefined,
        template: issueTemplate ? await templateFile(context, repository, issueTemplate) : undefined,
      });
      return { issue: issueNode(repository, opened[RECORD]) };
    },
  }),
  mutation("updateIssue", {
    input: `id: ID!, title: String, body: String, state: IssueState, ${TRIAGE_INPUT}`,
    payload: "issue: Issue",
    run: async (context, { id, title, body, state, ...wanted }: IssueChanges) => {
      const issue = await requireNode<IssueNode>(context, id, "Issue");
      const triage = await triageFrom(context, issue.repository, wanted);
      const changes: Edits = { title, body, state: state && (state === "OPEN" ? "open" : "closed"), ...triage };
      return { issue: await edit(context, issue, changes) };
    },
  }),
  enumType("IssueClosedStateReason", CLOSE_REASONS),
  mutation("closeIssue", {
    input: "issueId: ID!, stateReason: IssueClosedStateReason, duplicateIssueId: ID",
    payload: "issue: Issue",
    run: async (context, { issueId, stateReason, duplicateIssueId }: Closing) => {
      const issue = await requireNode<IssueNode>(context, issueId, "Issue");
      const original = duplicateIssueId ? await requireNode<IssueNode>(context, duplicateIssueId, "Issue") : undefined;
      const reason = stateReason ?? (original && "DUPLICATE");
      const place = original?.repositoryId === issue.repositoryId ? "" : original?.repository.fullName;
      const comment = original && `Duplicate of ${place}#${original.number}`;
      return {
        issue: await edit(context, issue, { state: "closed", state_reason: reason && CLOSE_REASONS[reason], comment }),
      };
    },
  }),
  mutation("reopenIssue", {
    input: "issueId: ID!",
    payload: "issue: Issue",
    run: async (context, { issueId }: { issueId: string }) => {
      return { issue: await edit(context, await requireNode(context, issueId, "Issue"), { state: "open" }) };
    },
  }),

  labelling("addLabelsToLabelable", "[ID!]", "add_labels"),
  labelling("removeLabelsFromLabelable", "[ID!]!", "remove_labels"),
  mutation("clearLabelsFromLabelable", {
    input: "labelableId: ID!",
    payload: "labelable: Labelable",
    run: async (context, { labelableId }: { labelableId: string }) => {
      return { labelable: await edit(context, await requireEither(context, labelableId), { labels: [] }) };
    },
  }),
  assigning("addAssigneesToAssignable", "assigneeIds: [ID!]", "add_assignees"),
  assigning("removeAssigneesFromAssignable", "assigneeIds: [ID!]!", "remove_assignees"),
  assigning("replaceActorsForAssignable", "actorIds: [ID!], actorLogins: [String!]", "assignees"),

  mutation("lockLockable", {
    input: "lockableId: ID!, lockReason: LockReason",
    payload: "lockedRecord: Lockable",
    run: async (
      context,
      { lockableId, lockReason }: { lockableId: string; lockReason?: keyof typeof LOCK_REASONS },
    ) => {
      const { repository, number } = await requireEither(context, lockableId);
      const locked = await context.call(lockIssue, repository, {
        number,
        reason: lockReason && LOCK_REASONS[lockReason],
      });
      return { lockedRecord: issueNode(repository, locked[RECORD]) };
    },
  }),
  mutation("unlockLockable", {
    input: "lockableId: ID!",
    payload: "unlockedRecord: Lockable",
    run: async (context, { lockableId }: { lockableId: string }) => {
      const { repository, number } = await requireEither(context, lockableId);
      return {
        unlockedRecord: issueNode(repository, (await context.call(unlockIssue, repository, { number }))[RECORD]),
      };
    },
  }),
].flat();
