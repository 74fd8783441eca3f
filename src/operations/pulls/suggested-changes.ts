import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { prepareSuggestions } from "../../forge/pulls/suggested-changes.ts";
import { chosenFixes } from "../../results/fixes/applying.ts";
import { MOST_FIXES } from "../../results/fixes/edits.ts";
import { markApplied } from "../../results/fixes/reports.ts";
import { Moment, omittable, Sha } from "../fields.ts";
import { Body } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

const MOST_APPLIED = 100;

export const applySuggestions = repositoryOperation({
  route: "POST /api/repos/pulls/suggestions/apply",
  summary:
    "Commit what these comments and fixes suggest to the head branch, as one commit, and resolve the comments' threads",
  ability: "pull:take-part",
  requires: "pull:take-part, and repository:push where the head branch is",
  audit: "suggestions.applied",
  input: v.object({
    number: Positive,
    comments: v.optional(v.pipe(v.array(Positive), v.maxLength(MOST_APPLIED)), []),
    fixes: v.optional(v.pipe(v.array(Positive), v.maxLength(MOST_FIXES)), []),
    message: omittable(Body),
    as_of: v.pipe(omittable(Moment), v.description("Refuse if one of the comments was edited after this time.")),
  }),
  output: v.object({ commit: Sha }),
  prepare: async (context, { number, comments: commentIds, fixes: fixIds, message, as_of: asOf }) => {
    if (commentIds.length + fixIds.length === 0) refuse("invalid", "comments: must name a comment, or fixes a fix");
    const pull = findPull(context.app.db, context.repository, number);
    const fixes = await chosenFixes(context, pull, fixIds);
    return prepareSuggestions(context, pull, { commentIds, fixes, message, asOf });
  },
  commit: ({ app }, { fixes }, apply) => {
    const { sha, headRepositoryId } = apply();
    markApplied(app.db, fixes, sha);
    // The pull request follows its branch by the events of the head's repository, which can be a fork.
    return new FollowUp(async () => {
      await app.outbox.deliver(headRepositoryId);
      return { commit: sha };
    });
  },
});
