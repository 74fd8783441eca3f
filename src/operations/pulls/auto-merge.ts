import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import * as switching from "../../forge/auto-merge/switching.ts";
import { lockRepository } from "../../forge/change-context.ts";
import { detailedPull } from "../../forge/issues/details.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { Name, Nothing, omittable, Sha } from "../fields.ts";
import { partFor, requirePart } from "../issues/access.ts";
import { Method, Remark } from "../issues/fields.ts";
import { PullSummary, summarisePull } from "../issues/shapes.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

export const enableAutoMerge = repositoryOperation({
  route: "POST /api/repos/pulls/auto-merge",
  summary: "Have a pull request merged, or queued, as soon as its requirements are met, which may be at once",
  ability: "pull:merge",
  audit: "pull.auto_merge_enabled",
  input: v.object({
    number: Positive,
    method: Method,
    sha: omittable(Sha),
    base: omittable(Name),
    message: omittable(Remark),
  }),
  output: v.object({ pull: PullSummary }),
  prepare: (context, { number, ...request }) => {
    return switching.prepareAutoMerge(context, findPull(context.app.db, context.repository, number), request);
  },
  commit: (context, { number }, enable) => {
    const { app, repository } = context;
    enable();
    return new FollowUp(async () => {
      await app.outbox.deliver(repository.id);
      return { pull: summarisePull(context, detailedPull(app.db, repository, findPull(app.db, repository, number))) };
    });
  },
});

export const disableAutoMerge = repositoryOperation({
  route: "POST /api/repos/pulls/auto-merge/disable",
  summary: "Turn auto-merge off, as the pull request's author or with write access",
  ability: "pull:take-part",
  audit: "pull.auto_merge_disabled",
  input: v.object({ number: Positive }),
  output: Nothing,
  prepare: lockRepository,
  commit: (context, { number }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, partFor(context, pull));
    switching.disableAutoMerge(context, pull);
    return {};
  },
});
