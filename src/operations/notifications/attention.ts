import * as v from "valibot";
import { issuePath } from "../../common/links.ts";
import { isoTime } from "../../common/time.ts";
import { can } from "../../forge/access.ts";
import { combinedState } from "../../forge/checks.ts";
import { checksOfPull } from "../../forge/own-checks.ts";
import { obstaclesTo } from "../../forge/pulls/obstacles.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import { bindingReviews } from "../../forge/pulls/reviews.ts";
import { type Repository, SELECT_REPOSITORIES } from "../../forge/repositories.ts";
import { gatesNeeding, MOST_IN_A_LIST, pullsNeeding } from "../../notifications/attention.ts";
import { loadMany } from "../../store/query.ts";
import { Nothing, Time } from "../fields.ts";
import { type UserContext, userOperation } from "../operation.ts";
import { ChecksState } from "../repositories/history-shapes.ts";

const ITEM = { repository: v.string(), title: v.string(), url: v.string(), updated_at: Time };
const PullItem = v.object({ ...ITEM, number: v.number(), author: v.string(), draft: v.boolean() });

const OwnPull = v.object({
  ...PullItem.entries,
  checks: ChecksState,
  review: v.pipe(
    v.nullable(v.picklist(["approved", "changes_requested"])),
    v.description("The worst verdict that counts."),
  ),
  obstacles: v.array(v.string()),
});

export const showAttention = userOperation({
  route: "GET /api/user/attention",
  summary: `List what needs the caller: reviews asked of them, their open pull requests and waiting gates, ${MOST_IN_A_LIST} of each`,
  scope: "account:read",
  input: Nothing,
  output: v.object({ reviews: v.array(PullItem), pulls: v.array(OwnPull), gates: v.array(v.object(ITEM)) }),
  read: (context) => {
    const { app, actor, user } = context;
    const [asked, own] = [pullsNeeding(app.db, actor, user, "reviewer"), pullsNeeding(app.db, actor, user, "author")];
    const gates = gatesNeeding(app.db, actor, user);
    const ids = [...asked, ...own, ...gates].map(({ repositoryId }) => repositoryId);
    const repositories = loadMany<Repository>(app.db, SELECT_REPOSITORIES, "repositories.id", ids);
    const homeOf = ({ repositoryId }: { repositoryId: number }): Repository =>
      repositories.get(repositoryId) as Repository;
    return {
      reviews: asked.map((pull) => pullItem(context, homeOf(pull), pull)),
      pulls: own.map((pull) => ownPull(context, homeOf(pull), pull)),
      gates: gates.map((gate) => {
        const { fullName } = homeOf(gate);
        const url = `${app.url}/${fullName}${gate.path}`;
        return { repository: fullName, title: gate.title, url, updated_at: isoTime(gate.createdAt) };
      }),
    };
  },
});

function pullItem({ app }: UserContext, repository: Repository, pull: Pull): v.InferOutput<typeof PullItem> {
  const { number, title, author, isDraft, updatedAt } = pull;
  const url = app.url + issuePath(repository, pull);
  return {
    repository: repository.fullName,
    number,
    title,
    author,
    url,
    draft: isDraft === 1,
    updated_at: isoTime(updatedAt),
  };
}

function ownPull(context: UserContext, repository: Repository, pull: Pull): v.InferOutput<typeof OwnPull> {
  const { db } = context.app;
  const verdicts = bindingReviews(db, repository, pull).map(({ verdict }) => verdict);
  const checks = can(db, context.actor, repository, "check:read") ? checksOfPull(db, pull) : [];
  return {
    ...pullItem(context, repository, pull),
    checks: combinedState(checks) ?? null,
    review: (["changes_requested", "approved"] as const).find((verdict) => verdicts.includes(verdict)) ?? null,
    obstacles: obstaclesTo(db, repository, pull),
  };
}
