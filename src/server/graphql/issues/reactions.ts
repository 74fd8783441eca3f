import { refuse } from "../../../common/refusal.ts";
import type { Reaction } from "../../../forge/issues/reactions.ts";
import { batchReactionsOfIssues } from "../../../operations/issues/issue-batches.ts";
import { addReaction, removeReaction } from "../../../operations/issues/reactions.ts";
import { RECORD } from "../../../operations/records.ts";
import { connectionType, listConnection, type Paging } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import {
  type Definition,
  enumType,
  enumValue,
  type Fields,
  interfaceType,
  mutation,
  objectType,
} from "../definitions.ts";
import { issueOf, requireNode } from "../lookup.ts";
import * as nodes from "../nodes.ts";
import { isViewers } from "./writing.ts";

const CONTENTS = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  HOORAY: "hooray",
  CONFUSED: "confused",
  HEART: "heart",
  ROCKET: "rocket",
  EYES: "eyes",
} as const;

type Content = keyof typeof CONTENTS;
type Subject = nodes.IssueNode | nodes.CommentNode | nodes.ReviewNode;
type Group = { content: string; reactions: Reaction[] };

async function reactionsOn(subject: Subject, context: GraphQLContext, content?: Content): Promise<Reaction[]> {
  // Nobody can react to a review here, and gh asks all the same.
  if ("verdict" in subject) return [];
  const [issueId, commentId] = "issueId" in subject ? [subject.issueId, subject.id] : [subject.id, null];
  const all = (await context.load(batchReactionsOfIssues, subject.repository, issueId)) ?? [];
  return all.filter((each) => each.commentId === commentId && (!content || each.content === CONTENTS[content]));
}

/** Only those that somebody has chosen. GitHub adds an empty group for each of the others. */
async function groupsOn(subject: Subject, context: GraphQLContext): Promise<Group[]> {
  const byContent = Map.groupBy(await reactionsOn(subject, context), ({ content }) => content);
  return Object.entries(CONTENTS).flatMap(([content, ours]) => {
    const reactions = byContent.get(ours);
    return reactions ? { content, reactions } : [];
  });
}

export const REACTABLE: Fields<Subject> = {
  ...nodes.ID,
  ...nodes.DATABASE_ID,
  "reactionGroups: [ReactionGroup!]": groupsOn,
  "reactions(content: ReactionContent): ReactionConnection!": async (
    subject,
    context,
    search: Paging & { content?: Content },
  ) => {
    const reactions = await reactionsOn(subject, context, search.content);
    return listConnection(reactions, search, (reaction) => nodes.held("Reaction", subject.repository, reaction));
  },
};

type Reacting = { subjectId: string; content: Content };

async function subjectOf(context: GraphQLContext, id: string) {
  const types = ["Issue", "PullRequest", "IssueComment", "PullRequestReviewComment"] as const;
  const subject = await requireNode<nodes.IssueNode | nodes.CommentNode>(context, id, ...types);
  const isComment = "issueId" in subject;
  const { number } = isComment ? await issueOf(context, subject) : subject;
  return { subject, number, comment: isComment ? subject.id : undefined };
}

function payloadOf(context: GraphQLContext, subject: Subject, reaction?: Reaction): object {
  const node = reaction && nodes.held("Reaction", subject.repository, reaction);
  return { subject, reaction: node, reactionGroups: () => groupsOn(subject, context) };
}

const REACTING = {
  input: "subjectId: ID!, content: ReactionContent!",
  payload: "subject: Reactable, reaction: Reaction, reactionGroups: [ReactionGroup!]",
};

export const REACTIONS: Definition[] = [
  interfaceType("Reactable", REACTABLE),
  enumType("ReactionContent", CONTENTS),
  objectType<nodes.Held<Reaction>>("Reaction implements Node", {
    ...nodes.ID,
    ...nodes.DATABASE_ID,
    "content: ReactionContent!": ({ content }) => enumValue(CONTENTS, content),
    "user: User": (reaction) => nodes.asUser(nodes.authorNode(reaction)),
    "createdAt: DateTime!": ({ createdAt }) => createdAt,
  }),
  objectType<Group>("ReactionGroup", {
    "content: ReactionContent!": ({ content }) => content,
    "viewerHasReacted: Boolean!": ({ reactions }, context) => reactions.some((each) => isViewers(each, context)),
    "users: ReactingUserConnection!": ({ reactions }, _, paging: Paging) => {
      return listConnection(reactions, paging, (each) => nodes.asUser(nodes.authorNode(each)));
    },
    "reactors: ReactorConnection!": ({ reactions }, _, paging: Paging) =>
      listConnection(reactions, paging, nodes.authorNode),
  }),
  "union Reactor = User | Bot",
  connectionType("Reaction"),
  connectionType("Reactor", { isNodeRequired: true }),
  connectionType("User", { name: "ReactingUser", isNodeRequired: true }),

  mutation("addReaction", {
    ...REACTING,
    run: async (context, { subjectId, content }: Reacting) => {
      const { subject, ...address } = await subjectOf(context, subjectId);
      const added = await context.call(addReaction, subject.repository, { ...address, content: CONTENTS[content] });
      return payloadOf(context, subject, added[RECORD]);
    },
  }),
  mutation("removeReaction", {
    ...REACTING,
    run: async (context, { subjectId, content }: Reacting) => {
      const { subject, number } = await subjectOf(context, subjectId);
      const own = (await reactionsOn(subject, context, content)).find((each) => isViewers(each, context));
      if (!own) refuse("not_found", `You have not reacted to it with ${content}.`);
      await context.call(removeReaction, subject.repository, { number, reaction: own.id });
      return payloadOf(context, subject, own);
    },
  }),
].flat();
