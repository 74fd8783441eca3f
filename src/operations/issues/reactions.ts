import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { findComment } from "../../forge/issues/comments.ts";
import * as reactions from "../../forge/issues/reactions.ts";
import { Nothing, omittable } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { acting, issueFor, needing } from "./access.ts";
import { ReactionContent, ReactionSummary, summariseReaction } from "./shapes.ts";

export const addReaction = needing(
  "take-part",
  repositoryOperation({
    route: "POST /api/repos/issues/reactions",
    summary: "React to an issue or pull request, or to one of its comments",
    ability: "repository:see",
    audit: "reaction.added",
    input: v.object({ number: Positive, comment: omittable(Positive), content: ReactionContent }),
    output: v.object({ reaction: ReactionSummary }),
    perform: async (context, { number, comment: commentId = null, content }) => {
      const issue = issueFor(context, number, "take-part");
      if (commentId && findComment(context.app.db, context.repository, commentId).issueId !== issue.id) {
        refuse("not_found", `#${number} has no comment ${commentId}.`);
      }
      const reaction = await acting(context, (act) => reactions.addReaction(act, issue, { commentId, content }));
      return { reaction: summariseReaction(reaction) };
    },
  }),
);

export const removeReaction = needing(
  "take-part",
  repositoryOperation({
    route: "POST /api/repos/issues/reactions/delete",
    summary: "Take back a reaction of one's own",
    ability: "repository:see",
    audit: "reaction.removed",
    input: v.object({ number: Positive, reaction: Positive }),
    output: Nothing,
    perform: async (context, { number, reaction }) => {
      await acting(context, (act) => reactions.removeReaction(act, issueFor(context, number, "take-part"), reaction));
      return {};
    },
  }),
);
