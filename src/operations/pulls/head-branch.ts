// What is done to a pull request's own branch.
import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { prepareHeadDeletion, prepareHeadRestoration } from "../../forge/pulls/head-branch.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { allowUpdates, prepareBranchUpdate, UPDATE_METHODS } from "../../forge/pulls/update-branch.ts";
import { Nothing, omittable, Sha } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

export const updateHeadBranch = repositoryOperation({
  route: "POST /api/repos/pulls/update-branch",
  summary:
    "Merge the base into a pull request's branch, or rebase the branch on it. With sha, only if that is its head",
  ability: "repository:see",
  requires: "repository:push, where its branch is or, if a fork allows that, where its base is",
  audit: "pull.branch_updated",
  input: v.object({ number: Positive, method: v.optional(v.picklist(UPDATE_METHODS), "merge"), sha: omittable(Sha) }),
  output: v.object({ head_sha: v.string() }),
  prepare: (context, { number, ...request }) => {
    return prepareBranchUpdate(context, findPull(context.app.db, context.repository, number), request);
  },
  commit: ({ app, repository }, { number }, update) => {
    const source = update();
    return new FollowUp(async () => {
      await app.outbox.deliver(source.id);
      return { head_sha: findPull(app.db, repository, number).headSha };
    });
  },
});

export const allowBranchUpdates = repositoryOperation({
  route: "POST /api/repos/pulls/allow-updates",
  summary: "Let those who can write here update the branch of a fork's pull request, or take that back",
  ability: "pull:take-part",
  requires: "pull:take-part, and repository:push on the fork",
  audit: "pull.updates_allowed",
  input: v.object({ number: Positive, allow: v.optional(YesOrNo, true) }),
  output: Nothing,
  commit: (context, { number, allow }) => {
    allowUpdates(context, findPull(context.app.db, context.repository, number), allow);
    return {};
  },
});

export const deleteHeadBranch = repositoryOperation({
  route: "POST /api/repos/pulls/delete-branch",
  summary: "Delete the branch of a closed pull request. Its commits stay under refs/pull",
  ability: "repository:push",
  audit: "pull.branch_deleted",
  input: v.object({ number: Positive }),
  output: Nothing,
  prepare: (context, { number }) => {
    return prepareHeadDeletion(context, findPull(context.app.db, context.repository, number));
  },
  commit: (_context, _input, recordDeletion) => {
    recordDeletion();
    return {};
  },
});

export const restoreHeadBranch = repositoryOperation({
  route: "POST /api/repos/pulls/restore-branch",
  summary: "Bring back the deleted branch of a closed pull request, at its last head",
  ability: "repository:push",
  audit: "pull.branch_restored",
  input: v.object({ number: Positive }),
  output: Nothing,
  prepare: (context, { number }) => {
    return prepareHeadRestoration(context, findPull(context.app.db, context.repository, number));
  },
  commit: (_context, _input, recordRestoration) => {
    recordRestoration();
    return {};
  },
});
