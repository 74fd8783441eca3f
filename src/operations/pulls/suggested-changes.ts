import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { prepareSuggestions } from "../../forge/pulls/suggested-changes.ts";
import { Moment, omittable } from "../fields.ts";
import { Body, Sha } from "../issues/shapes.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

const MOST_APPLIED = 100;

export const applySuggestions = repositoryOperation({
  route: "POST /api/repos/pulls/suggestions/apply",
  summary:
    "Commit the changes that these comments suggest to the head branch, as one commit, and resolve their threads",
  ability: "pull:take-part",
  requires: "pull:take-part, and repository:push where the head branch is",
  audit: "suggestions.applied",
  input: v.object({
    number: Positive,
    comments: v.pipe(v.array(Positive), v.minLength(1, "must name a comment"), v.maxLength(MOST_APPLIED)),
    message: omittable(Body),
    as_of: v.pipe(omittable(Moment), v.description("Refuse if one of the comments was edited after this time.")),
  }),
  output: v.object({ commit: Sha }),
  prepare: (context, { number, comments: commentIds, message, as_of: asOf }) => {
    const pull = findPull(context.app.db, context.repository, number);
    return prepareSuggestions(context, pull, { commentIds, message, asOf });
  },
  commit: ({ app }, _input, apply) => {
    const { sha, headRepositoryId } = apply();
    // The pull request follows its branch by the events of the head's repository, which can be a fork.
    return new FollowUp(async () => {
      await app.outbox.deliver(headRepositoryId);
      return { commit: sha };
    });
  },
});
