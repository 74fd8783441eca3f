import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { findComment } from "../../forge/issues/comments.ts";
import * as reactions from "../../forge/issues/reactions.ts";
import { Nothing, omittable } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { issueFor, issueOrPull } from "./access.ts";
import { ReactionContent } from "./fields.ts";
import { ReactionSummary, summariseReaction } from "./shapes.ts";

export const addReaction = repositoryOperation({
  route: "POST /api/repos/issues/reactions",
  summary: "React to an issue or pull request, or to one of its comments",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "reaction.added",
  input: v.object({ number: Positive, comment: omittable(Positive), content: ReactionContent }),
  output: v.object({ reaction: ReactionSummary, ...recordField<reactions.Reaction>() }),
  commit: (context, { number, comment: commentId = null, content }) => {
    const issue = issueFor(context, number, "take-part");
    if (commentId && findComment(context.app.db, context.repository, commentId).issueId !== issue.id) {
      refuse("not_found", `#${number} has no comment ${commentId}.`);
    }
    const reaction = reactions.addReaction(context, issue, { commentId, content });
    return { reaction: summariseReaction(reaction), [RECORD]: reaction };
  },
});

export const removeReaction = repositoryOperation({
  route: "POST /api/repos/issues/reactions/delete",
  summary: "Take back a reaction of one's own",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "reaction.removed",
  input: v.object({ number: Positive, reaction: Positive }),
  output: Nothing,
  commit: (context, { number, reaction }) => {
    reactions.removeReaction(context, issueFor(context, number, "take-part"), reaction);
    return {};
  },
});
